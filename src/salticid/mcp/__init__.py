"""`salticid mcp`: a collection as tools for an assistant."""
