"""Seats, deadlines and views of a table, and the actor that drives them."""
