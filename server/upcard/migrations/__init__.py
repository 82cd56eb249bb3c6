"""All that knows of the formats that earlier releases stored.

`rows` brings one document or log entry up to date as it is read. `store` makes the few changes that
span documents, once, when a server starts. `sqlite`, `redis` and `archive` change a database's own
layout as it is opened. `tests/data` has a store from each release.
"""
