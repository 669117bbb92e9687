"""The `forum` crawl: every post of a forum, on any forum software.

    crawler        the Crawler: finds the entry, runs one pass over the forum, and sums it up
    entry_finder   which page is the forum's entry
    collector      one pass: routes each page to boards or threads, and handles failures
    boards         reads a list of boards or threads, and queues those that are new or changed
    threads        reads a page of a thread, and stores its posts
    identify       whether a page is a board or a thread, its title and its breadcrumbs
    paging         which link leads to the next page
    page_queue     orders the requests, asks for each page once, and holds the readers' state
    url_patterns   learns what the URLs of boards and threads look like
    site           what has been learned of one forum
    selection      the boards and days that were asked for
    shortfalls     what is missing, by the forum's own counts
    attachments    fetches the posts' images and files
    kind           the entry in the registry, with status and export
    extraction/    reads posts, rows, dates and page kinds from HTML, in a worker
    qa/            questions and their best answers
    replies        who answers whom
    pseudonyms/    replaces members' names in exports
    store/         the tables

The *entry* is the page that lists the forum's boards. A *round* is one pass over the forum, and is
numbered by the run in which it began. A page's *role* is "index" (a list) or "thread".
"""
