"""Faults of a site: bad URLs, protocols, suspicious links and content."""
