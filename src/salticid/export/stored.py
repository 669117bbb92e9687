"""A stored page, read again from the archive. Storing its Markdown would double the database."""

from contextlib import suppress

from salticid.core.errors import SalticidError
from salticid.net import media
from salticid.page.page import ParsedPage, parse
from salticid.store.folder import Store
from salticid.store.pages import PageRow


def stored_page(store: Store, page: PageRow) -> ParsedPage:
    """The stored text serves for a PDF, which has no more, and if the archive is damaged."""
    with suppress(SalticidError):
        response = store.archive.read(page.response)
        if not media.is_pdf(media.media_type(response.header("content-type")), response.body):
            parsed = parse(response, ParsedPage, store.keep)
            parsed.title  # noqa: B018 (it raises here if it is going to)
            return parsed
    parsed = ParsedPage(page.text, page.url, {"content-type": "text/plain"})
    parsed.headline = page.title
    return parsed


def stored_markdown(store: Store, page: PageRow) -> str:
    return stored_page(store, page).markdown


def stored_section(store: Store, page: PageRow, anchor: str) -> str | None:
    """The Markdown of the part that an anchor names. None if the page has no such part."""
    return stored_page(store, page).section(anchor)
