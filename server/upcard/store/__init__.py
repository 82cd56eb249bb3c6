"""One small interface to storage, with Redis and SQLite behind it."""
