"""The Python interface. Import its names from `salticid` itself."""
