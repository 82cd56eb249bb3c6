"""What `upcard serve` adds to the application: workers, the tuned transport and logging."""
