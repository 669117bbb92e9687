"""`crawl --topic`: a best-first crawl toward a topic."""
