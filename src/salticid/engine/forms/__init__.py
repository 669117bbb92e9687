"""The mission of `forms`."""
