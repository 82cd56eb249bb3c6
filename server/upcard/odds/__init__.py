"""Strategy charts, exact analysis and simulation."""
