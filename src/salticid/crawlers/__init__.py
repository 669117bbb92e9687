"""The built-in crawlers, one folder for each kind of crawl."""
