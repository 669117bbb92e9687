"""The `add` command: importing pages from WARC files and folders."""
