"""Running a casino: mounted in a host's application, or by `upcard serve` on its own port."""
