"""The routes. Each module has two routers: `pages` for HTML, and `api` for JSON under `/api`.

To add a page, write such a module, list it here, and add it to `rendering.MENU`.
"""

from salticid.web.routes import (
    crawl,
    databases,
    export,
    forums,
    history,
    login,
    pages,
    profile,
    reference,
    removal,
    reports,
    search,
)

PROTECTED = (search, history, pages, forums, databases, export, crawl, removal, reports, profile)
PUBLIC = (login, reference)
"""These need no account, even where accounts are required."""
