"""What is learned: the topic, the worth of links, and duplicates."""
