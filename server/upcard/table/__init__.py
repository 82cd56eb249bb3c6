"""The rules of a table, with no socket, store, clock or randomness of their own.

`core.apply` takes a table, a batch of messages, the time and a source of entropy, and gives the
effects. `runtime` does the rest: it loads the table, commits it, and carries the effects out.
"""
