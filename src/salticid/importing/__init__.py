"""`add`: pages from WARC files and folders."""
