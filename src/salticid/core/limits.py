"""The caps on what one site can make a crawl do. docs/limits.md lists them for users."""

MEGABYTE = 1_000_000

PAGE_BYTES = 10 * MEGABYTE
DOCUMENT_BYTES = 50 * MEGABYTE  # a PDF or a sitemap, for which the protocol allows this much
ROBOTS_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB; the rest is ignored
HEADER_BYTES = 64 * 1024  # Content-Security-Policy headers outgrow the usual 8 kB
HEADERS = 256
HEAD_BYTES = 256 * 1024  # all headers together, as in Chromium
PACKINGS = 4  # layers of compression

LARGE_BYTES = MEGABYTE  # from here on a body gets more time, but must wait for room
HELD_BYTES = 60 * MEGABYTE  # the room for large bodies in one worker

LOOKUP_SECONDS = 30.0
CONNECT_SECONDS = 15.0
SILENCE_SECONDS = 30.0
RESPONSE_SECONDS = 60.0
LARGE_RESPONSE_SECONDS = 300.0

PDF_MEMORY_BYTES = 600 * MEGABYTE
PDF_SECONDS = 120.0

BROWSER_REQUESTS = 60  # these four are for one page in the browser
BROWSER_BYTES = 50 * MEGABYTE
SCRIPT_SECONDS = 15.0  # not counting the waits for its requests
RENDER_SECONDS = 180.0
LIST_PARTS = 1_000  # how often one page is asked to load more

URL_LENGTH = 4096
REDIRECTS = 10
ATTEMPTS = 3
SITEMAP_URLS = 50_000
SITEMAPS_PER_RUN = 1_000
QUERY_LENGTH = 1_000
