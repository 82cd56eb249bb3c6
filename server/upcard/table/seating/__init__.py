"""Who is at a table: their seats and names, their absences and breaks, and who is host."""
