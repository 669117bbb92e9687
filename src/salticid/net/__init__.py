"""The network: HTTP, robots.txt, sitemaps, politeness, search providers and the browser."""
