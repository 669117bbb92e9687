"""`FieldLearner`: from the item pages of one site to rows, for any kind of crawl.

The first pages wait until there are enough to compare. After that each is read at once, unless it
does not fit: then it waits for others like it, from which one more layout is learned.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from salticid.core.errors import SalticidError
from salticid.core.text import counted, one_line
from salticid.core.url import url_key
from salticid.crawlers.wanted import Wanted
from salticid.page.items.cells import ItemPage, read_item
from salticid.page.items.learning import learn_template, relearn_template, same_layout
from salticid.page.items.template import Reading, Template
from salticid.page.page import ParsedPage, parse
from salticid.store.folder import Store

LEARNING_PAGES = 10
_MOST_WAITING = 30
_FEWEST_TO_COMPARE = 3
_MOST_LAYOUTS = 25
_MOST_SAMPLE_TRIES = 5
_ROWS_PREVIEWED = 3
_COLUMNS_NAMED = 40
_BASES = {"sample": "your sample", "meaning": "by meaning", "look": "by its look alone"}


class _Layout(msgspec.Struct):
    template: Template
    urls: list[str]
    """The pages that it was learned from."""


class _State(msgspec.Struct):
    wanted: Wanted = Wanted()
    layouts: list[_Layout] = []
    waiting: list[str] = []
    is_outdated: bool = False
    is_settled: bool = False
    """Whether the site had no more pages to learn from."""
    sample_tries: int = 0


class FieldLearner:
    """Its state is stored under `name`, and goes on from there in the next run.

    `earlier` gives the fields that an item had at the last visit. With them, a field is found
    again after a redesign, and values that have changed places are noticed.
    """

    def __init__(
        self,
        store: Store,
        name: str,
        wanted: Wanted,
        earlier: Callable[[str], Mapping[str, Any] | None] = lambda url: None,
    ) -> None:
        self._store = store
        self._name = name
        self._earlier = earlier
        self._state = state = msgspec.convert(store.facts.get(name, {}), _State)
        self._is_saved = state.wanted == wanted
        if state.wanted != wanted:
            state = self._state = _State(wanted, [], state.waiting, bool(state.layouts))
        self._waiting = list(self._archived(state.waiting))
        self._unfit: list[str] = []
        self._lost: dict[str, None] = {}
        self.preview: list[str] = []
        """The first rows and each column's origin, once they have been learned in this run."""

    @property
    def template(self) -> Template | None:
        """That of the first layout."""
        return self._state.layouts[0].template if self._state.layouts else None

    @property
    def is_outdated(self) -> bool:
        """Whether the rows so far were read with other columns. If so, call `read_again`."""
        return self._state.is_outdated

    @property
    def places(self) -> frozenset[str] | None:
        """All of an item's page that need be read. None while any page may teach more."""
        layouts = self._state.layouts
        first = layouts[0] if layouts else None
        if not first or len(first.urls) < LEARNING_PAGES or first.template.unseen_samples:
            return None
        return frozenset(place for layout in layouts for place in layout.template.places())

    def add(self, page: ItemPage) -> list[Reading]:
        """The rows that can be given now: none, the page's own, or those that waited too."""
        if page.only is not None:
            if page.only == self.places and (reading := self._read(page)):
                return [reading]
            page = next(self._archived([page.url]), page)
        self._reopen_for(page)
        if reading := self._read(page):
            return [reading]
        self._waiting = [*(each for each in self._waiting if each.url != page.url), page]
        self._is_saved = False
        if len(self._waiting) < LEARNING_PAGES:
            return []
        group = same_layout(self._waiting)
        is_enough = len(group) >= LEARNING_PAGES or len(self._waiting) >= _MOST_WAITING
        return self._learn(group) if is_enough else []

    def flush(self, is_last: bool = True) -> list[Reading]:
        """The rows of all the pages that wait. Unless `is_last`, a later run brings more."""
        self._state.is_settled |= is_last and bool(self._waiting or self.template)
        self._is_saved = False
        readings = []
        while self._waiting:
            readings += self._learn(same_layout(self._waiting))
        return readings

    def read_again(self, urls: Iterable[str]) -> Iterator[Reading]:
        """Add these items' pages from the archive. It costs no request."""
        self._state.is_outdated = self._is_saved = False
        for page in self._archived(urls):
            yield from self.add(page)

    def save(self) -> None:
        """To be called before each commit."""
        if not self._is_saved:
            self._state.waiting = [page.url for page in self._waiting]
            self._store.facts.put(self._name, self._state)
            self._is_saved = True

    def notes(self) -> list[str]:
        """What the user should know at the end of a run."""
        if (template := self.template) is None:
            return []
        notes = list(self._mismatches(template))
        if self._unfit:
            lost = f" On some of them nothing was found for {_listed(self._lost)}."
            notes.append(
                f"Pages of another layout, such as {self._unfit[0]}, were learned apart."
                + (lost if self._lost else "")
            )
        return notes

    def _mismatches(self, template: Template) -> Iterator[str]:
        for name, sample in template.unseen_samples.items():
            yield f'The sample for "{name}", "{sample}", is on none of the pages that were read.'
        if template.unmatched:
            yield (
                f"No column matches {_listed(template.unmatched)}. The columns are "
                f"{_listed(template.columns) or 'none'}. Name one of these, or give a --sample."
            )

    def _read(self, page: ItemPage) -> Reading | None:
        for template in (layout.template for layout in self._state.layouts):
            if template.has_layout_of(page):
                reading = template.read(page)
                if template.is_whole(reading) and not self._has_moved(reading):
                    return reading
        return None

    def _has_moved(self, reading: Reading) -> bool:
        """Whether a field now holds what another held, and that other one has changed too."""
        before, now = self._earlier(reading.url) or {}, reading.fields
        changed = [name for name in now if before.get(name) and before[name] != now[name]]
        return any(
            now[one] == before[other] and now[one] != now[other]
            for one in changed
            for other in changed
        )

    def _reopen_for(self, page: ItemPage) -> None:
        """Learn the first layout anew, if it came of too few pages or this one has a sample."""
        state = self._state
        if not state.layouts or any(page.url in layout.urls for layout in state.layouts):
            return
        first = state.layouts[0]
        enough = _FEWEST_TO_COMPARE if state.is_settled else LEARNING_PAGES
        is_early = len(first.urls) < enough and not self._unfit
        may_try = state.sample_tries < _MOST_SAMPLE_TRIES
        has_sample = may_try and first.template.shows_unseen_sample(page)
        if (is_early or has_sample) and first.template.has_layout_of(page):
            pages = list(self._archived(first.urls))
            if all(map(first.template.has_layout_of, pages)):
                state.sample_tries += has_sample
                state.is_outdated = has_sample or len(state.layouts) > 1
                state.layouts, self._waiting = [], [*pages, *self._waiting]

    def _learn(self, group: list[ItemPage]) -> list[Reading]:
        state, urls = self._state, [page.url for page in group]
        self._waiting = [page for page in self._waiting if page.url not in urls]
        self._is_saved = False
        if (known := self.template) is None:
            template = learn_template(group, state.wanted.fields, state.wanted.samples)
            state.layouts.append(_Layout(template, urls))
            readings = [template.read(page) for page in group]
            self.preview = [*preview_of(template, readings), *self._mismatches(template)]
        else:
            readings = self._read_apart(group, known)
        others, self._waiting = self._waiting, []
        for page in others:
            if reading := self._read(page):
                readings.append(reading)
            else:
                self._waiting.append(page)
        return readings

    def _read_apart(self, group: list[ItemPage], known: Template) -> list[Reading]:
        is_variant = all(map(known.has_layout_of, group))
        if is_variant and len(group) < _FEWEST_TO_COMPARE:
            return [known.read(page) for page in group]
        earlier = [self._earlier(page.url) or {} for page in group]
        template = relearn_template(group, known, earlier)
        if len(group) >= _FEWEST_TO_COMPARE and len(self._state.layouts) < _MOST_LAYOUTS:
            self._state.layouts.append(_Layout(template, [page.url for page in group]))
        readings = [template.read(page) for page in group]
        found = {name for each in readings for name, value in each.fields.items() if value}
        usual = (field.name for field in known.fields if field.is_usual)
        self._lost |= dict.fromkeys(name for name in usual if name not in found)
        self._unfit = self._unfit or [group[0].url]
        return readings

    def _archived(self, urls: Iterable[str]) -> Iterator[ItemPage]:
        for url in urls:
            if page := archived_page(self._store, url):
                yield item_of(page)


def item_of(page: ParsedPage, places: frozenset[str] | None = None) -> ItemPage:
    """What `add` takes. Call it in `extract`. A PDF or a text has only its title."""
    if page.document is None:
        return ItemPage(page.url, {}, page.title)
    return read_item(page.document, places)


def last_response(store: Store, url: str) -> tuple[int, str] | None:
    """The number and the time of the last response that held the page."""
    found: tuple[int, str] | None = store.db.execute(
        "SELECT id, fetched_at FROM responses WHERE key = ? AND status = 200"
        " ORDER BY fetched_at DESC, id DESC",
        (url_key(url),),
    ).fetchone()
    return found


def archived_page(store: Store, url: str) -> ParsedPage | None:
    """The last version of a page. None if it was erased, or cannot be read."""
    found = last_response(store, url)
    try:
        page = parse(store.archive.read(found[0]), ParsedPage) if found else None
        return page if page and page.document else None
    except SalticidError:
        return None


def preview_of(template: Template, readings: Sequence[Reading]) -> Iterator[str]:
    """A line for each column, since a table of many would not fit the screen."""
    yield f"Columns learned from {counted(len(readings), 'item')}, with their first values:"
    for field in template.fields[:_COLUMNS_NAMED]:
        values = (each.fields[field.name] or "-" for each in readings[:_ROWS_PREVIEWED])
        basis = f", {_BASES[field.basis]}" if field.basis in _BASES else ""
        shown = " | ".join(_cut(value, 24) for value in values)
        yield f"- {_cut(field.name, 24)}: {shown} (from {_cut(field.origin, 56)}{basis})"
    if rest := template.fields[_COLUMNS_NAMED:]:
        yield f"- and {counted(len(rest), 'more column')}"


def _cut(text: str, width: int) -> str:
    text = one_line(text)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    shown = ", ".join(f'"{one_line(name)}"' for name in names[:_COLUMNS_NAMED])
    return f"{shown} and {len(names) - _COLUMNS_NAMED} more" if names[_COLUMNS_NAMED:] else shown
