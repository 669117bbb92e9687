"""Writing a collection's records in each format."""
