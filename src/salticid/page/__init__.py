"""From bytes to a page: text, links and metadata."""
