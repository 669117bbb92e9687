"""A focused web crawler and private search engine."""
