"""The caps on what one site can make a crawl do. docs/crawling.md lists them for users."""

MEGABYTE = 1_000_000

PAGE_BYTES = 10 * MEGABYTE
DOCUMENT_BYTES = 50 * MEGABYTE  # a PDF or a sitemap, for which the protocol allows this much
ROBOTS_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB; the rest is ignored

CONNECT_SECONDS = 15.0
SILENCE_SECONDS = 30.0
RESPONSE_SECONDS = 60.0

URL_LENGTH = 2048
REDIRECTS = 10
ATTEMPTS = 3
SITEMAP_URLS = 50_000
SITEMAPS_PER_RUN = 1_000
QUERY_LENGTH = 1_000
