"""Looking after a store: the audit, the sweepers, and putting a restored backup to use."""
