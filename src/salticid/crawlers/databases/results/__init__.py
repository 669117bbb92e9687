"""Splitting a page of search results into records, with no code for its site."""

from salticid.crawlers.databases.results.reader import read_results

__all__ = ["read_results"]
