"""Plain typed records, URLs and limits, shared by every other package."""
