"""Recognising block pages: the challenges, login pages and soft 404s served in place of a page."""
