"""Signing in through the host site: its JWTs, its public keys, and its users' accounts."""
