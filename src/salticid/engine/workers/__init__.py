"""Fetches one URL and reads it. Workers keep no state."""
