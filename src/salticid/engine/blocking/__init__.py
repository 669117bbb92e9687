"""Handling challenges, login pages and soft 404s that a site serves in place of a page."""
