"""Finished rounds in PostgreSQL. docs/archive.md describes it, and `jobs/drain.py` fills it."""
