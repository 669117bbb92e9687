"""A small web, served on loopback, for `salticid demo` to crawl."""
