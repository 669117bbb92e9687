"""`table`: one row for each item that a site lists, with no code for the site."""
