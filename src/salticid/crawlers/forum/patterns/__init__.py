"""What a site's URLs have in common, learned from examples."""
