"""`salticid serve`: the web pages and the JSON API."""
