"""A bot's own account of its play, kept without any of the server's arithmetic."""
