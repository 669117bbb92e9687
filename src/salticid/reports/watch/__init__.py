"""Following a query over time."""
