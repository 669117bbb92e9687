"""`--pseudonymize`: replacing members' names and profile links in any export."""
