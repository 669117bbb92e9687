"""What to fetch next. Nothing here does I/O."""
