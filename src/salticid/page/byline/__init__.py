"""A page's headline, authors and date, from its markup and from what a reader sees."""
