"""The rules of a table, with no socket, store, clock or randomness of their own.

Start at `core.apply`. `state.py` has what is stored, `seating/` a person's life at a table,
`rounds.py` a round's, and `modes/` what differs between private, cash and tournament tables.
"""
