"""Work on the whole store: the sweeps, and restoring a backup."""
