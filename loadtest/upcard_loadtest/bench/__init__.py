"""Benchmarks: Upcard beside a bare echo and a peer, as ratios from one run."""
