"""The store on Redis 7, standalone or Cluster, for any number of server processes.

A call goes `store` -> `router` (which node?) -> `lane` (one batch in flight) -> `link` (a socket).
`operations` turns a batch into commands, most of them the Lua scripts beside it. Notifications come
back through `feed` and `subscriptions`. `start` checks a Redis before any of this begins.

redis-py supplies the connections. Its clients and pools are left out, because they resend a
command whose reply was lost, and a commit must never run twice.
"""
