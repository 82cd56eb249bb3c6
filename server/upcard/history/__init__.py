"""Finished rounds: the log, statistics, exports, replay and verify."""
