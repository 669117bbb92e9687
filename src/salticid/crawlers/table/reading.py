"""What a worker reads from each page of a table's site: its list, its item, and its links."""

import re
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, field

from salticid.crawlers.fields import item_of
from salticid.page.items.cells import ItemPage
from salticid.page.listing.model import Listing, ListTemplate
from salticid.page.listing.reader import read_listing
from salticid.page.page import ParsedPage

_FEWEST_ROWS = 3
_MOST_LINKS = 300
_DIGIT = re.compile(r"\d")


class Known(Struct, frozen=True):
    """What the crawl has learned that a worker can use."""

    is_item: bool = False
    """The page is surely an item, so no list is looked for."""
    lists: ListTemplate = ListTemplate()
    may_be_short: bool = False
    """Pages like it have been lists, so it may be a last page with a row or two."""
    places: frozenset[str] | None = None
    """All that need be read of a page that is surely an item."""


class TablePage(Struct):
    item: ItemPage
    listing: Listing = field(default_factory=Listing)
    list_share: float = 0.0
    """How much of the page's text is in the rows of its list."""
    links: list[str] = []

    @property
    def is_paged(self) -> bool:
        return self.listing.next_url is not None


def read_table_page(page: ParsedPage, known: Known) -> TablePage:
    if known.is_item or page.document is None:
        return TablePage(item_of(page, known.places))
    listing = read_listing(page.document, known.lists)
    if len(listing.records) < _FEWEST_ROWS and not known.may_be_short:
        listing.records = []
    in_rows = sum(len(row.text) for row in listing.records)
    shown = sum(len(block.text) for block in page.document.layout.blocks)
    # A breadcrumb or a menu leads to the lists; a link in the text rarely does.
    links = sorted(
        (link for link in page.links if not link.nofollow), key=lambda link: link.in_main
    )
    urls = [link.url for link in links[:_MOST_LINKS]]
    return TablePage(item_of(page), listing, in_rows / max(shown, 1), urls)


def shape_of(url: str) -> str:
    """What the URLs of one kind of page share: `/book/7/emma` and `/book/9/kim` have one shape."""
    parts = urlsplit(url)
    steps = parts.path.strip("/").split("/")
    names = sorted({name for name, _ in parse_qsl(parts.query, keep_blank_values=True)})
    fixed = steps[: len(steps) if names else -1][:1]
    first = "*" if fixed and _DIGIT.search(fixed[0]) else "".join(fixed)
    return f"{parts.netloc}/{first} {len(steps) if steps[0] else 0} {'&'.join(names)}"
