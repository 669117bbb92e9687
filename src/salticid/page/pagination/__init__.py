"""Finding the links that lead to the other pages of a list."""
