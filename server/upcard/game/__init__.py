"""Rule sets and one round of blackjack, with no clock, socket, store or randomness."""
