"""Splitting a page of search results into records, with no code for its site."""
