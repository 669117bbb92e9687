"""Questions in threads, and their best answers."""
