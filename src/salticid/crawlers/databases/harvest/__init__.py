"""Drawing the records out of a database, through its form."""
