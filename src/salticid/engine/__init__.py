"""The crawl loop. It knows no kind of crawl: those are `Crawler`s (crawler.py).

A request goes from the enqueuer to the frontier, through the scheduler and the dispatcher to a
worker. Its outcome comes back through responses.py, which stores the page and calls `on_page`.
"""
