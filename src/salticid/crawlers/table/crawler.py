"""The crawler of `table`: it finds the lists, follows their pagers, and reads each item's row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from salticid.core.crawl import Candidate
from salticid.core.errors import UsageError, notify
from salticid.core.fetch import MISSING
from salticid.core.patterns import site_name
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.core.text import counted, timestamp
from salticid.core.url import host_of, url_key
from salticid.crawlers.fields import FieldLearner, last_response, preview_of
from salticid.crawlers.table.reading import Known, TablePage, read_table_page, shape_of
from salticid.crawlers.table.state import COMMAND, Shape, Site, load_sites, save_sites
from salticid.crawlers.wanted import Wanted, remembered
from salticid.engine.crawler import Crawler, Policy, Scorer
from salticid.engine.request import Request
from salticid.engine.scope import Scope, stored_scope
from salticid.page.items.cells import ItemPage, item_of_fields
from salticid.page.items.learning import learn_template
from salticid.page.items.template import Reading, Template
from salticid.page.listing.model import ListTemplate, Row
from salticid.store.folder import Store
from salticid.store.records import Record

NO_SEEDS = "there is nowhere to start; give the URL of a list, a home page or an item"
_LIST, _ENTRY, _GUESS = "list", "entry", "guess"
"""Why a URL is asked for: it is a list's next page, a row's own link, or it may be a list."""
_PRIORITIES = {_ENTRY: 3, _LIST: 2, _GUESS: 1}
_MOST_SEARCHED = 15
_NO_LIST = "leads to no list"
_MOSTLY_LIST = 0.5
_ONLY_LIST = 0.75
_SURE = 5
_GONE = ("HTTP 404", "HTTP 410", MISSING)


@dataclass(eq=False)
class TableCrawler(Crawler, Scorer):
    name = COMMAND
    policy = Policy(link_context=False, catches_errors=False)

    seeds: list[str]
    wanted: Wanted | None

    def start(self) -> Iterator[Request]:
        return map(Request, self.seeds)

    def on_setup(self, store: Store, settings: Settings) -> None:
        self._sites = load_sites(store)
        if not (self.seeds or self._sites):
            raise UsageError(NO_SEEDS)
        before = remembered(store, COMMAND, None)
        self._wanted = remembered(store, COMMAND, self.wanted) or Wanted()
        self._has_new_columns = bool(self._sites) and self._wanted != (before or Wanted())
        self._learners: dict[str, FieldLearner] = {}
        self._is_refresh = settings.refresh
        self.scorer = self

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        return stored_scope(store, COMMAND, bounds, seeds, same_site=True)

    def on_open(self) -> None:
        self._first_change = self.context.rows.last_change
        for name, site in self._sites.items():
            site.searched = 0
            if self._has_new_columns and site.row_template:
                # The lists may not show the new columns, so they are judged again.
                site.row_template = None
                urls = {url for url in self.context.rows.page_urls() if _site_of(url) == name}
                self.context.enqueue(*(Request(url, meta=_LIST, again=True) for url in urls))
            self._read_again_if_outdated(name)

    def max_concurrency(self) -> int:
        """Until it is known what an item looks like, each answer decides what to ask next."""
        return 1 << 30 if any(site.rows for site in self._sites.values()) else 2

    def skip_reason(self, candidate: Candidate) -> str | None:
        if candidate.score != _PRIORITIES[_GUESS] or candidate.hops:
            return None
        site, shape = self._place(candidate.url)
        if shape.is_listed:
            return None if site.opens_items or not site.row_template else _NO_LIST
        if shape.is_hopeless or site.searched >= _MOST_SEARCHED:
            return _NO_LIST
        site.searched += 1
        return None

    def worker_meta(self, request: Request) -> Known:
        site, shape = self._place(request.url)
        is_item = request.meta == _ENTRY and shape.items >= _SURE and not shape.lists
        if request.meta == _LIST:
            return Known(is_item, site.lists, may_be_short=True)
        places = self._learner(_site_of(request.url)).places if is_item else None
        return Known(is_item, may_be_short=shape.lists > shape.items, places=places)

    @staticmethod
    def extract(page: Any, meta: Known) -> TablePage:
        return read_table_page(page, meta)

    def on_page(self, request: Request, data: TablePage) -> Iterator[Request]:
        site, shape = self._place(request.url)
        if self._is_list(request, data, site, shape):
            shape.lists += 1
            yield from self._on_list(request, data, site)
        elif request.meta == _ENTRY or shape.is_listed:
            shape.items += 1
            name = _site_of(request.url)
            self._put(name, self._learner(name).add(data.item))
            self._read_again_if_outdated(name)
            return
        else:
            shape.others += 1
        if site.explores and (request.meta is None or not site.has_list or data.listing.records):
            yield from self._guesses(request, data)

    def on_failure(self, request: Request, reason: str) -> None:
        if self._is_refresh and reason in _GONE:
            self._mark_gone(request.url)

    def on_commit(self) -> None:
        save_sites(self.context.store, self._sites)
        self.context.stats.found["row"] = sum(site.rows for site in self._sites.values())
        for learner in self._learners.values():
            learner.save()

    def on_close(self, reason: StopReason) -> list[str]:
        notes = []
        for name, site in self._sites.items():
            if reason == "finished" and site.opens_items:
                self._add_starting_items(name)
            if reason != "interrupted":
                self._put(name, self._learner(name).flush(is_last=reason == "finished"))
                self._read_again_if_outdated(name)
            notes += self._learner(name).notes()
            if reason == "finished" and self._is_refresh and site.row_template:
                self.context.rows.unseen_are_gone(self._first_change, _is_on(name))
        self.on_commit()
        return [*notes, *self.context.unfetched_notes()]

    def why_failed(self) -> str | None:
        if cause := self.context.why_nothing_came():
            return cause
        if self.context.queue_size or any(site.has_list for site in self._sites.values()):
            return None
        pages = counted(self.context.stats.pages, "page")
        return f"found no list of items on {pages}; start from the page that lists them"

    def _is_list(self, request: Request, page: TablePage, site: Site, shape: Shape) -> bool:
        rows = page.listing.records
        if request.meta == _LIST or not rows:
            return bool(request.meta == _LIST)
        if request.meta == _ENTRY and shape.is_of_items:
            return page.list_share >= _ONLY_LIST and (shape.items < _SURE or page.is_paged)
        linked = Counter(shape_of(row.url) for row in rows if row.url)
        if not linked:  # Rows that lead nowhere may as well be an item's table of facts.
            return request.meta is None and (page.is_paged or page.list_share >= _MOSTLY_LIST)
        leads_to = linked.most_common(1)[0][0]
        # An item shows others like it, and may have pages of reviews.
        if leads_to == shape_of(request.url):
            return page.list_share >= (_MOSTLY_LIST if page.is_paged else _ONLY_LIST)
        if request.meta == _ENTRY:
            return page.list_share >= _MOSTLY_LIST and 2 * linked[leads_to] > len(rows)
        known = site.shapes.get(leads_to)
        if known and known.is_of_items:
            return True
        is_wanted = request.meta is None or not any(s.items for s in site.shapes.values())
        return is_wanted and (page.is_paged or page.list_share >= _MOSTLY_LIST / 2)

    def _on_list(self, request: Request, page: TablePage, site: Site) -> Iterator[Request]:
        listing = page.listing
        if request.meta is None and not site.has_list and shape_of(request.url).split()[1] != "0":
            site.explores = False
        site.has_list, site.searched = True, 0
        site.total = max(site.total or 0, listing.total or 0) or None
        if listing.next_url:
            if listing.pattern:
                site.lists = ListTemplate(listing.pattern, is_proved=True)
            yield Request(listing.next_url, meta=_LIST, priority=_PRIORITIES[_LIST])
        rows = [(row, _as_item(row, request.url, page.item)) for row in listing.records]
        if rows and not (site.opens_items or site.row_template):
            site.row_template = self._template_of_rows(rows)
        own = [row.url for row in listing.records if row.url]
        for url in own:
            self._place(url)[1].is_listed = True
        if site.row_template:
            self._put_rows(request.url, site, rows)
            return
        site.opens_items |= bool(own)
        for url in own:
            yield Request(url, meta=_ENTRY, priority=_PRIORITIES[_ENTRY])

    def _template_of_rows(self, rows: list[tuple[Row, ItemPage]]) -> Template | None:
        """None unless the rows lead nowhere, or show all that was asked under its own name."""
        has_pages = any(row.url for row, _ in rows)
        if has_pages and not self._wanted.fields:
            return None
        items = [item for _, item in rows]
        template = learn_template(items, self._wanted.fields, self._wanted.samples)
        readings = list(map(template.read, items))
        is_sure = all(
            field.basis in ("name", "sample") and field.is_usual for field in template.fields
        )
        is_cut = any(text.endswith(("…", "...")) for r in readings for text in r.text.split("\n"))
        if has_pages and (template.unmatched or template.unseen_samples or is_cut or not is_sure):
            return None
        for line in preview_of(template, readings):
            notify(line)
        return template

    def _put_rows(self, list_url: str, site: Site, rows: list[tuple[Row, ItemPage]]) -> None:
        assert site.row_template
        seen: Counter[str] = Counter()
        for row, item in rows:
            reading = site.row_template.read(item)
            # A row with no page of its own is known by its first cell.
            seen[first := next(iter(row.fields.values()), row.text)] += 1
            key = url_key(row.url or list_url, None if row.url else f"{first} {seen[first]}")
            self._store_row(site, key, Record(row.url, *_values(reading)), list_url)

    def _guesses(self, request: Request, page: TablePage) -> Iterator[Request]:
        """A few links of each shape at a time, so that one long menu cannot use up the search."""
        entries = {page.listing.next_url, *(row.url for row in page.listing.records)}
        by_shape: Counter[str] = Counter()
        ranked = []
        for url in page.links:
            if _site_of(url) == _site_of(request.url) and url not in entries:
                by_shape[shape := shape_of(url)] += 1
                ranked.append((by_shape[shape], url))
        for _, url in sorted(ranked, key=lambda pair: pair[0]):
            if not self._place(url)[1].is_listed:
                yield Request(url, meta=_GUESS, priority=_PRIORITIES[_GUESS])

    def _add_starting_items(self, name: str) -> None:
        """Pages that were read before it was known that they are items."""
        query = "SELECT url FROM urls WHERE command = ? AND state = 'fetched' AND score != ?"
        rows = self.context.store.db.execute(query, (COMMAND, _PRIORITIES[_ENTRY])).fetchall()
        urls = [url for (url,) in rows if _site_of(url) == name and self._place(url)[1].is_of_items]
        unread = [url for url in urls if self._place(url)[1].others and not self._earlier(url)]
        self._put(name, self._learner(name).read_again(unread))

    def _learner(self, name: str) -> FieldLearner:
        if name not in self._learners:
            store, fact = self.context.store, f"{COMMAND}.fields {name}"
            self._learners[name] = FieldLearner(store, fact, self._wanted, self._earlier)
        return self._learners[name]

    def _earlier(self, url: str) -> Mapping[str, Any] | None:
        row = self.context.rows.get(url_key(url))
        return row and row.fields

    def _read_again_if_outdated(self, name: str) -> None:
        if (learner := self._learner(name)).is_outdated:
            urls = list(filter(_is_on(name), self.context.rows.page_urls()))
            self._put(name, learner.read_again(urls), is_news=False)

    def _put(self, name: str, readings: Iterable[Reading], is_news: bool = True) -> None:
        for reading in readings:
            record = Record(reading.url, *_values(reading))
            self._store_row(self._sites[name], url_key(reading.url), record, reading.url, is_news)
        learner = self._learner(name)
        for line in learner.preview:
            notify(line)
        learner.preview = []

    def _store_row(
        self, site: Site, key: int, record: Record, page_url: str, is_news: bool = True
    ) -> None:
        rows = self.context.rows
        earlier = rows.get(key)
        site.rows += earlier is None or earlier.gone_at is not None
        _, fetched_at = last_response(self.context.store, page_url) or (0, timestamp())
        rows.put(key, record, page_url, fetched_at, is_news)

    def _mark_gone(self, url: str) -> None:
        row = self.context.rows.get(url_key(url))
        if row and not row.gone_at:
            self._place(url)[0].rows -= 1
            self.context.rows.item_is_gone(url_key(url))

    def _place(self, url: str) -> tuple[Site, Shape]:
        site = self._sites.setdefault(_site_of(url), Site())
        return site, site.shapes.setdefault(shape_of(url), Shape())


def _site_of(url: str) -> str:
    return site_name(host_of(url))


def _is_on(name: str) -> Callable[[str], bool]:
    return lambda url: _site_of(url) == name


def _as_item(row: Row, list_url: str, page: ItemPage) -> ItemPage:
    return item_of_fields(row.url or list_url, row.fields, page.language)


def _values(reading: Reading) -> tuple[str, dict[str, Any], dict[str, Any]]:
    return reading.text, reading.fields, reading.normalized
