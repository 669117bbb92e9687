"""What is known of one site: its link tree, the paths taken in it, and when to leave it."""

import re
from collections import Counter

from msgspec import Struct

from salticid.core.crawl import RELEVANT
from salticid.core.url import host_of
from salticid.engine.request import TypedMeta

OFF_TOPIC = "site is off the topic"
NO_MORE_FORMS = "site gives no more forms"
BRANCH_DONE = "folder gives no forms"
DEPTH_DONE = "enough seen at this depth"
ANOTHER_VIEW = "another view of a known page"
REASONS = (OFF_TOPIC, NO_MORE_FORMS, BRANCH_DONE, DEPTH_DONE, ANOTHER_VIEW)

DEEPEST = 3
_PATIENCE = 25
_PATIENCE_IF_GIVEN = 100
_PATIENCE_AFTER_A_FIND = 12
_BARREN_PER_BRANCH = 8
_BARREN_PER_DEPTH = 60
_FORMS_PER_DEPTH = 100
_NUMBER = re.compile(r"(?<=/)\d+(?=/)")
_TURNS_PAGE = re.compile(r"\W*(?:\d+|next)\W*$", re.IGNORECASE)


class Clue(TypedMeta, frozen=True, array_like=True):
    """What a link says of its target."""

    anchor: str = ""
    context: str = ""
    parent: int | None = None
    depth: int = 0
    """In links from where its site was entered."""
    in_main: bool = True
    crowd: int = 1
    """How many links of its page lead into the same folder."""
    leads_down: bool = False
    """Whether it leads into the folder of the page that it is on."""


class Step(Struct, array_like=True):
    """A page that was fetched."""

    url: str
    clue: Clue
    led_to_form: bool = False
    led_to_sites: bool = False


class Site(Struct, omit_defaults=True):
    name: str
    entry: str
    """The URL by which it is entered."""
    clue: Clue
    given: bool = False
    referrers: list[str] = []
    chance: float | None = None
    """That it is on the topic. None until its first page is in."""
    nearness: float = 0.0
    """Of its first page's best passages to the topic."""
    stems: list[str] = []
    """The words of its first page."""
    steps: dict[int, Step] = {}
    met: dict[int, int] = {}
    """The depth of each of its pages that was queued."""
    databases: int = 0
    other_databases: int = 0
    """Those on other topics."""
    barren: int = 0
    """The pages since its last database."""
    is_centre: bool = False
    """Whether it lists other sites."""
    cites: int = 0
    """How many sites with a database it links to."""
    reverse_searched: bool = False

    @property
    def on_topic(self) -> bool:
        return bool(self.given or self.databases or (self.chance or 0.0) >= RELEVANT)

    def closed(self) -> str | None:
        """Why no more of it is to be fetched."""
        if not self.on_topic:
            return OFF_TOPIC
        patience = _PATIENCE_IF_GIVEN if self.given else _PATIENCE
        is_spent = self.barren >= (_PATIENCE_AFTER_A_FIND if self.databases else patience)
        return NO_MORE_FORMS if is_spent else None

    def path_to(self, key: int) -> list[Step]:
        """The steps that led to a page, from that page backward."""
        path: dict[int, Step] = {}
        at: int | None = key
        while at is not None and at in self.steps and at not in path:
            path[at] = self.steps[at]
            at = path[at].clue.parent
        return list(path.values())


class LinkTree:
    """How a site's pages so far are spread over its folders and depths."""

    def __init__(self, site: Site) -> None:
        steps = site.steps.values()
        self._fetched = {step.url for step in steps}
        self._barren = Counter(branch_of(step.url) for step in steps if not step.led_to_form)
        self._fruitful = Counter(branch_of(step.url) for step in steps if step.led_to_form)
        self._barren_depths = Counter(step.clue.depth for step in steps if not step.led_to_form)
        self._fruitful_depths = Counter(step.clue.depth for step in steps if step.led_to_form)

    def share(self, url: str) -> float:
        """From 1 down: a folder that has had its turns gives way to the others."""
        branch = branch_of(url)
        weight = 0.05 if _is_root(branch) else 0.4
        return 1 / (1 + weight * self._barren[branch] / (1 + self._fruitful[branch]))

    def refusal(self, url: str, clue: Clue) -> str | None:
        branch, depth = branch_of(url), clue.depth
        # Beside a database, these are mostly its own rows in other orders and formats.
        is_view = "?" in url and url.partition("?")[0] in self._fetched and not _is_root(branch)
        if is_view and self._fruitful and not _TURNS_PAGE.match(clue.anchor):
            return ANOTHER_VIEW
        most = _BARREN_PER_BRANCH * (1 + self._fruitful[branch])
        if not _is_root(branch) and self._barren[branch] >= most:
            return BRANCH_DONE
        is_full = self._fruitful_depths[depth] >= _FORMS_PER_DEPTH
        return DEPTH_DONE if is_full or self._barren_depths[depth] >= _BARREN_PER_DEPTH else None


def name_of(url: str) -> str:
    """The name of a URL's site."""
    return host_of(url).removeprefix("www.")


def branch_of(url: str) -> str:
    """The folder that holds a page; for a script, the script with the names of its parameters."""
    path, _, query = url[url.index("/", 8) :].partition("?")
    if query:
        return f"{path}?{query.partition('=')[0]}"
    return _NUMBER.sub("0", path.rstrip("/").rpartition("/")[0] + "/")


def _is_root(branch: str) -> bool:
    """Small sites keep all their pages in one folder, or behind one script."""
    return branch == "/" or branch.startswith(("/?", "/index."))
