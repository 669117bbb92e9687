"""The collection folder: SQLite and WARC."""
