class BadInput(Exception):
    """A file, setting or argument is wrong. The message names the cause, for whoever wrote it."""
