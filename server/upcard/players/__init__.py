"""Accounts, transfers, game logs and statistics."""
