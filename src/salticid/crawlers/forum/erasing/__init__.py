"""Taking a member or a post out of forums: out of their pages, and out of their tables."""
