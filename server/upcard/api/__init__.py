"""The ASGI application: a connection's life, its handlers and limits, and the static files."""
