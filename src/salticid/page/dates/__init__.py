"""Reading the dates on a page."""
