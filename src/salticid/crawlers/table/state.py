"""What `table` has learned of each site, and whether its table is whole."""

import msgspec
from msgspec import Struct

from salticid.core.completeness import Completeness, gap
from salticid.crawlers.gaps import queue_completeness
from salticid.page.items.template import Template
from salticid.page.listing.model import ListTemplate
from salticid.store.folder import Store

COMMAND = "table"
_FACT = "table.sites"
_PATIENCE = 3


class Shape(Struct):
    """What the pages of one shape of URL have turned out to be."""

    items: int = 0
    lists: int = 0
    others: int = 0
    is_listed: bool = False
    """The rows of a list lead to such pages."""

    @property
    def is_of_items(self) -> bool:
        return self.items > self.lists

    @property
    def is_hopeless(self) -> bool:
        """Whether to open no more of them in search of a list."""
        return self.others >= _PATIENCE + 2 * self.lists


class Site(Struct):
    shapes: dict[str, Shape] = {}
    lists: ListTemplate = ListTemplate()
    row_template: Template | None = None
    """How to read the rows of its lists, if those show all that was asked."""
    opens_items: bool = False
    explores: bool = True
    """False if the user has named one list, so that no other is wanted."""
    searched: int = 0
    """The requests that were spent on looking for a list since one was last found."""
    has_list: bool = False
    total: int | None = None
    """The most items that one of its lists says that it has."""
    rows: int = 0


def load_sites(store: Store) -> dict[str, Site]:
    return msgspec.convert(store.facts.get(_FACT, {}), dict[str, Site])


def save_sites(store: Store, sites: dict[str, Site]) -> None:
    store.facts.put(_FACT, sites)


def completeness(store: Store) -> Completeness:
    """Only a site's own total shows that no list was overlooked."""
    missing, sites = list(queue_completeness(store, COMMAND).missing), load_sites(store)
    for name, site in sites.items():
        if not missing and site.total and site.rows < site.total:
            why = f"{name} says that it lists {site.total:,}, and {site.rows:,} were found"
            remedy = "give the URLs of its other lists, such as its categories"
            missing.append(gap(site.total - site.rows, "item", why, remedy))
    return Completeness(missing, bool(sites) and all(site.total for site in sites.values()))
