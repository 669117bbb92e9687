"""What is known of one site: its link tree, the paths taken in it, and when to leave it."""

import re
from collections import Counter

from msgspec import Struct

from salticid.core.crawl import RELEVANT
from salticid.core.url import host_of
from salticid.engine.request import TypedMeta

OFF_TOPIC = "site is off the topic"
NO_MORE_FORMS = "site gives no more forms"
FOLDER_DONE = "folder gives no forms"
DEPTH_DONE = "enough seen at this depth"
ANOTHER_VIEW = "another view of a known page"
SKIP_REASONS = (OFF_TOPIC, NO_MORE_FORMS, FOLDER_DONE, DEPTH_DONE, ANOTHER_VIEW)

_PATIENCE = 25
_PATIENCE_FOR_A_SEED = 100
_PATIENCE_AFTER_A_FIND = 12
_MISSES_PER_FOLDER = 8
_MISSES_PER_DEPTH = 60
_FORMS_PER_DEPTH = 100
_NUMBER = re.compile(r"(?<=/)\d+(?=/)")
_TURNS_PAGE = re.compile(r"\W*(?:\d+|next)\W*$", re.IGNORECASE)


class Inlink(TypedMeta, frozen=True, array_like=True):
    """The link by which a page or a site was found."""

    anchor: str = ""
    context: str = ""
    parent: int | None = None
    depth: int = 0
    """How many links lie between the target and the page by which its site was entered."""
    in_main: bool = True
    folder_links: int = 1
    """How many links of its page lead into the same folder."""
    leads_down: bool = False
    """Whether it leads into the folder of the page that it is on."""


class ExploredPage(Struct, array_like=True):
    """A page that was fetched, and what it led to."""

    url: str
    inlink: Inlink
    led_to_form: bool = False
    led_to_sites: bool = False


_STORED_NAMES = {
    "inlink": "clue",
    "is_seed": "given",
    "probability": "chance",
    "similarity": "nearness",
    "pages": "steps",
    "queued": "met",
    "misses": "barren",
    "is_hub": "is_centre",
}


class SiteState(Struct, omit_defaults=True, rename=_STORED_NAMES):
    """What is known of one site. It is stored as JSON."""

    name: str
    entry: str
    """The URL by which it is entered."""
    inlink: Inlink
    is_seed: bool = False
    referrers: list[str] = []
    probability: float | None = None
    """The probability that it is on the topic. None until its first page is fetched."""
    similarity: float = 0.0
    """The similarity of its first page's best passages to the topic."""
    stems: list[str] = []
    """The words of its first page."""
    pages: dict[int, ExploredPage] = {}
    queued: dict[int, int] = {}
    """The depth of each of its pages that was queued."""
    databases: int = 0
    other_databases: int = 0
    """How many of its databases are on other topics."""
    misses: int = 0
    """How many pages were tried since its last database was found."""
    is_hub: bool = False
    """Whether it lists other sites."""
    cites: int = 0
    """How many sites with a database it links to."""
    reverse_searched: bool = False

    @property
    def on_topic(self) -> bool:
        return bool(self.is_seed or self.databases or (self.probability or 0.0) >= RELEVANT)

    def stop_reason(self) -> str | None:
        """Why no more of the site is to be fetched, if that is so."""
        if not self.on_topic:
            return OFF_TOPIC
        patience = _PATIENCE_FOR_A_SEED if self.is_seed else _PATIENCE
        is_spent = self.misses >= (_PATIENCE_AFTER_A_FIND if self.databases else patience)
        return NO_MORE_FORMS if is_spent else None

    def path_to(self, key: int) -> list[ExploredPage]:
        """The pages that led to a page, from that page backward."""
        path: dict[int, ExploredPage] = {}
        at: int | None = key
        while at is not None and at in self.pages and at not in path:
            path[at] = self.pages[at]
            at = path[at].inlink.parent
        return list(path.values())


class LinkTree:
    """How a site's pages so far are spread over its folders and depths."""

    def __init__(self, site: SiteState) -> None:
        hits = [page for page in site.pages.values() if page.led_to_form]
        misses = [page for page in site.pages.values() if not page.led_to_form]
        self._fetched = {page.url for page in site.pages.values()}
        self._hits = Counter(folder_of(page.url) for page in hits)
        self._misses = Counter(folder_of(page.url) for page in misses)
        self._hits_by_depth = Counter(page.inlink.depth for page in hits)
        self._misses_by_depth = Counter(page.inlink.depth for page in misses)

    def share(self, url: str) -> float:
        """A weight of 1 or less, which falls as the URL's folder gives pages without forms."""
        folder = folder_of(url)
        weight = 0.05 if _is_root(folder) else 0.4
        return 1 / (1 + weight * self._misses[folder] / (1 + self._hits[folder]))

    def skip_reason(self, url: str, inlink: Inlink) -> str | None:
        folder, depth = folder_of(url), inlink.depth
        # Beside a database, these are mostly its own rows in other orders and formats.
        is_view = "?" in url and url.partition("?")[0] in self._fetched and not _is_root(folder)
        if is_view and self._hits and not _TURNS_PAGE.match(inlink.anchor):
            return ANOTHER_VIEW
        most = _MISSES_PER_FOLDER * (1 + self._hits[folder])
        if not _is_root(folder) and self._misses[folder] >= most:
            return FOLDER_DONE
        is_full = self._hits_by_depth[depth] >= _FORMS_PER_DEPTH
        return DEPTH_DONE if is_full or self._misses_by_depth[depth] >= _MISSES_PER_DEPTH else None


def site_name(url: str) -> str:
    """The name of a URL's site."""
    return host_of(url).removeprefix("www.")


def folder_of(url: str) -> str:
    """The folder that holds a page; for a script, the script with the names of its parameters."""
    path, _, query = url[url.index("/", 8) :].partition("?")
    if query:
        return f"{path}?{query.partition('=')[0]}"
    return _NUMBER.sub("0", path.rstrip("/").rpartition("/")[0] + "/")


def _is_root(folder: str) -> bool:
    """Small sites keep all their pages in one folder, or behind one script."""
    return folder == "/" or folder.startswith(("/?", "/index."))
