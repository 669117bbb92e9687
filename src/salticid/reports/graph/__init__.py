"""`graph`: rank the pages by their links, and map the site."""
