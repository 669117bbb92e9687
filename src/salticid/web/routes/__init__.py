"""Each module has two routers: `pages` for HTML, and `api` for the JSON under `/api`.

To add a page, write such a module, list it here, and give it an entry in `navigation`.
"""

from salticid.web.routes import (
    crawl,
    databases,
    entrance,
    export,
    forums,
    history,
    live,
    profile,
    reference,
    search,
    site_reports,
    stored,
    text_reports,
)

FOR_VISITORS = (
    search,
    live,
    history,
    stored,
    forums,
    databases,
    export,
    crawl,
    site_reports,
    text_reports,
    profile,
)
FOR_ANYONE = (entrance, reference)
"""These need no account, even where accounts are required."""
