"""Finding the sites that have a database, and the forms on them."""
