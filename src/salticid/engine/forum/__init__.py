"""The mission of `forum`: joining what is learned of a forum to the queue and the store."""
