"""Upcard, a real-time multiplayer blackjack server."""
