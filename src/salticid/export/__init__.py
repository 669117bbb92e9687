"""The exports that every collection has, and the formats in which any export is written."""
