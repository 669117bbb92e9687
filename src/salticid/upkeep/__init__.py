"""Keeping a collection for years: erasing from it, compacting it, and merging others into it."""
