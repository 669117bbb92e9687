"""`forms`: searchable databases, and the records behind their forms."""
