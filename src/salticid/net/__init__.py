"""HTTP, robots.txt, sitemaps, politeness and the address guard."""
