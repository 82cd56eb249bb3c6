"""The web application, the life of a connection, and limits."""
