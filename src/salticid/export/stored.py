"""A stored page's Markdown. It is read from the archive: storing it would double the database."""

from salticid.core.errors import SalticidError
from salticid.export.base import escaped
from salticid.page.page import ParsedPage, parse
from salticid.store.folder import Store
from salticid.store.pages import PageRow


def stored_markdown(store: Store, page: PageRow) -> str:
    """If the archive is missing or damaged, the stored text serves."""
    try:
        return _parsed(store, page).markdown
    except SalticidError:
        return "\n\n".join(map(escaped, page.text.splitlines()))


def stored_section(store: Store, page: PageRow, anchor: str) -> str | None:
    """The Markdown of the part that an anchor names. None if the page has no such part."""
    try:
        return _parsed(store, page).section(anchor)
    except SalticidError:
        return None


def _parsed(store: Store, page: PageRow) -> ParsedPage:
    return parse(store.archive.read(page.response), ParsedPage)
