"""One user's searches of a collection, for the command line, the web server and MCP."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar, Unpack

import msgspec

from salticid.api.options import Base, CrawlOptions
from salticid.core.errors import SalticidError, UsageError, notify
from salticid.search import suggestions
from salticid.search.documents import KINDS, number_of
from salticid.search.engine import cache_key, engine_for
from salticid.search.hits import HitList
from salticid.search.paging import results_page
from salticid.search.query import clean_query
from salticid.search.results import Results, SearchRequest
from salticid.search.searcher import Searcher
from salticid.search.subjects import Subject
from salticid.store.folder import DATABASE as COLLECTION_DATABASE
from salticid.store.history import DATABASE, LOCAL_USER, PastSearch, SearchLog, accounts_db
from salticid.store.read_only import is_read_only

_READING_SECONDS = 3600
_RECENT_CLICKS = 50
_RECENT_QUERIES = 200
_RELATED = 6
_RELATED_PAST = 2
_PROFESSION_LENGTH = 200

Result = TypeVar("Result")


class UserSearch:
    """Searches with one user's profession, history and clicks, which no other user sees.

    `user` is an account's id, from 1; the default is the local user, who needs no account. An
    instance is cheap to make and any thread may call it, since the loaded index is shared.
    Searching, suggesting and completing raise SalticidError if there is no collection yet.
    """

    def __init__(self, collection: Base, user: int = LOCAL_USER) -> None:
        self._folder = collection.path
        self._engine = engine_for(collection.path)
        self._user = user

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        profession: str | None = None,
        personal: bool = True,
        source: str | None = None,
        subject: str | None = None,
        exact: bool = False,
        remember: bool = True,
        resume: bool = False,
        has_groups: bool = True,
    ) -> Results:
        """Search, and add the query to the history. Any text is a valid query.

        `profession` stands in for the saved one. `personal=False` leaves out the
        profession and what was opened. `source` and `subject` take a Group's label, and keep
        only its hits. `exact` turns spelling correction off. With `remember=False`, nothing is
        written to the log.

        With `resume`, an offset or a filter, the user goes on reading the last answer. That is no
        new search, and neither what they opened nor what was crawled meanwhile changes it.
        """
        request = self._request(query, limit, profession, personal)
        request = replace(request, offset=offset, source=source, subject=subject, exact=exact)
        request = replace(request, has_groups=has_groups)
        return self._engine.with_searcher(partial(self._results, request, remember, resume))

    def live(
        self,
        query: str,
        on_update: Callable[[Results], None] | None = None,
        *,
        limit: int = 10,
        profession: str | None = None,
        personal: bool = True,
        source: str | None = None,
        subject: str | None = None,
        provider: str | None = None,
        **options: Unpack[CrawlOptions],
    ) -> Results:
        """Search, and crawl for the query too. Blocks until the budget is spent.

        `on_update` gets the first list at once, with known links that are not fetched yet as hits
        of the kind `link`, and then each list that differs, from any thread. The last list is
        returned. The options are a crawl's, such as `max_pages` and `max_time` (20 and 30 seconds
        if neither is given), `proxy` and `stop`. A provider is asked if it is named, or if
        neither a stored page nor a known link fits.
        While another process writes to the collection, the answer comes from what is stored, and
        its `notes` say so.
        """
        from salticid.api.live import LiveSearch

        request = self._request(query, limit, profession, personal)
        request = replace(request, source=source, subject=subject)
        search = LiveSearch(self._folder, request, on_update, self._subjects_with(request))
        results = search.run(provider, options)

        def write(log: SearchLog) -> None:
            log.add_search(request.text, search.found.total)
            log.cache_hits(request.text, "".join(search.key), msgspec.json.encode(search.found))

        self._try_write(write)
        return results

    def suggest(self, limit: int = 8) -> list[str]:
        """Queries for an empty box, from the history and the profession."""
        profession = self._try_read(SearchLog.profession)
        past = self._try_read(_successful_queries) or []

        def work(searcher: Searcher) -> list[str]:
            if not profession:
                return suggestions.distinct(past)
            field = self._engine.profession(profession, searcher).top_documents[: 2 * limit]
            return suggestions.initial_suggestions(past, profession, field, searcher)

        return self._engine.with_searcher(work)[:limit]

    def complete(self, typed: str, limit: int = 8) -> list[str]:
        """Whole queries that go on from what was typed. For an empty box, `suggest`."""
        start = clean_query(typed)
        if not start:
            return self.suggest(limit)
        start += " " if typed[-1].isspace() else ""
        past = self._try_read(_successful_queries) or []
        return self._engine.with_searcher(partial(suggestions.completions, start, past))[:limit]

    def add_click(self, query: str, kind: str, hit_id: int) -> None:
        """Record that the user opened the hit of this `kind` and `id`."""
        if kind not in KINDS or not 0 <= hit_id < 2**59:
            raise UsageError(f"there is no {kind!r} with the id {hit_id}")
        with self._log() as log:
            log.add_click(clean_query(query), number_of(kind, hit_id))

    def profession(self) -> str | None:
        return self._if_logged(SearchLog.profession)

    def set_profession(self, profession: str | None) -> None:
        """Save a profession, in any words. None or a blank removes it."""
        with self._log() as log:
            log.set_profession(_clean_profession(profession))

    def history(self, limit: int | None = None) -> list[PastSearch]:
        """Each distinct query, the newest first."""
        return self._if_logged(lambda log: log.searches(limit)) or []

    def forget(self, query: str | None = None) -> int:
        """Delete a query, or all, with what was opened from it. Returns how many queries went."""
        return self._if_logged(lambda log: log.forget(query and clean_query(query))) or 0

    def _request(
        self, query: str, limit: int, profession: str | None, personal: bool
    ) -> SearchRequest:
        request = SearchRequest(text=clean_query(query), limit=limit, personal=personal)
        if not personal:
            return request
        recalled = self._try_read(lambda log: (log.profession(), log.clicks(_RECENT_CLICKS)))
        saved, clicks = recalled or (None, [])
        profession = saved if profession is None else profession
        return replace(request, profession=_clean_profession(profession), clicks=tuple(clicks))

    def _results(
        self, request: SearchRequest, remember: bool, resume: bool, searcher: Searcher
    ) -> Results:
        text, (options, state) = request.text, cache_key(request, searcher)
        goes_on = resume or bool(request.offset or request.source or request.subject)
        cached = self._cached(text, options if goes_on else options + state)
        if cached and goes_on and time.time() - cached.made_at > _READING_SECONDS:
            cached = self._cached(text, options + state)
        subjects = self._subjects_with(request)
        if cached and subjects and request.subject not in cached.labels():
            cached = None
        found = cached or self._engine.find(request, searcher, subjects)
        results = results_page(request, found, searcher)
        past = suggestions.related_past(text, self._try_read(_successful_queries) or [], searcher)
        related = suggestions.distinct([*past[:_RELATED_PAST], *results.related], without=text)

        def write(log: SearchLog) -> None:
            # A mistyped query counts as having no hits, so that it is never suggested.
            if not goes_on:
                log.add_search(text, 0 if found.is_corrected else found.total)
            # Nothing is kept of a query that the user has deleted.
            if not goes_on or (not cached and log.has_search(text)):
                found.made_at = time.time()
                log.cache_hits(text, options + state, msgspec.json.encode(found))

        if remember and text:
            self._try_write(write)
        return replace(results, related=tuple(related[:_RELATED]), from_log=bool(cached))

    def _cached(self, query: str, key: str = "") -> HitList | None:
        encoded = self._try_read(lambda log: log.cached_hits(query, key))
        with suppress(msgspec.DecodeError):  # none, or one of an earlier release
            return msgspec.json.decode(encoded or b"", type=HitList)
        return None

    def _subjects_with(self, request: SearchRequest) -> list[Subject]:
        """The subjects from which the user chose. They stay when the hits are ranked anew."""
        last = self._cached(request.text) if request.subject else None
        return last.subjects if last and request.subject in last.labels() else []

    def _if_logged(self, read: Callable[[SearchLog], Result]) -> Result | None:
        """None if there is no log yet. This creates no file."""
        if not (self._folder / DATABASE).exists():
            return None
        with self._log() as log:
            return read(log)

    def _try_read(self, read: Callable[[SearchLog], Result]) -> Result | None:
        """A log that cannot be used, as in a read-only folder, never stops a search."""
        with suppress(SalticidError):
            return self._if_logged(read)
        return None

    def _try_write(self, write: Callable[[SearchLog], None]) -> None:
        if is_read_only(self._folder / COLLECTION_DATABASE):
            return
        try:
            with self._log() as log:
                write(log)
        except SalticidError as error:
            notify(f"This search is not in the history: {error}")

    @contextmanager
    def _log(self) -> Iterator[SearchLog]:
        with accounts_db(self._folder) as db:
            yield SearchLog(db, self._user)


def _clean_profession(profession: str | None) -> str | None:
    return clean_query(profession or "")[:_PROFESSION_LENGTH] or None


def _successful_queries(log: SearchLog) -> list[str]:
    return [past.query for past in log.searches(_RECENT_QUERIES) if past.hits]
