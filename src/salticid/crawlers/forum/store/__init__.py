"""The forum crawler's tables."""
