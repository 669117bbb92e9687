"""Reports on a collection."""
