"""A page's visible elements as a tree of boxes, for finding repeated blocks."""
