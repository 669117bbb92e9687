"""`watch`: follow the mentions of a query over time."""
