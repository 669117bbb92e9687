"""A query's requests, and what is read from its result pages."""
