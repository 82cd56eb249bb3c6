"""Accounts: signing in, the cashier, the ledger and the audit."""
