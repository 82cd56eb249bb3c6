"""Bots, chaos runs and benchmarks: a client like any other."""
