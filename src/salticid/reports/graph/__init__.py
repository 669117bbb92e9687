"""The link graph: what matters in it, and where its links go."""
