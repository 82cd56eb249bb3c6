"""Play through faults, then compare the bots' books, the logs and the audit."""
