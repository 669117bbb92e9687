"""`crawl`: whole sites, breadth first."""
