"""`forum`: every post of a forum, on any forum software."""
