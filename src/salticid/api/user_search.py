"""One person's searches of a collection: what the command line, the server and MCP stand on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar, Unpack

import msgspec

from salticid.api.base import Base
from salticid.core.errors import SalticidError, UsageError
from salticid.core.log import notify
from salticid.search import suggestions
from salticid.search.documents import KINDS, number_of
from salticid.search.engine import cache_key, engine_for
from salticid.search.hits import HitList, results_page
from salticid.search.query import clean_query
from salticid.search.results import Results, SearchRequest
from salticid.search.searcher import Searcher
from salticid.store.history import DATABASE, LOCAL_USER, PastSearch, SearchLog, accounts_db

if TYPE_CHECKING:
    from salticid.api.options import CrawlOptions

_OPENINGS_WEIGHED = 50
_PAST_WEIGHED = 200
_RELATED = 6
_RELATED_PAST = 2
_PROFESSION_LENGTH = 200

Result = TypeVar("Result")


class UserSearch:
    """A profession, a history and the results opened, all apart from every other reader's.

    `number` is an account's id, from 1; the default is the local reader, who needs no account.
    A Reader is cheap to make, and any thread may call it: the loaded index is shared. Searching,
    suggesting and completing raise SalticidError if there is no collection yet.
    """

    def __init__(self, collection: Base, number: int = LOCAL_USER) -> None:
        self._folder = collection.path
        self._engine = engine_for(collection.path)
        self._number = number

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
    ) -> Results:
        """Search, and note the query in the history. Any text is a valid query.

        `profession` stands in for the saved one. `personal=False` is the switch: it leaves out
        the profession and what was opened. `source` and `subject` take a Group's label, and keep
        only its hits; the groups stay those of the whole answer. `exact` turns spelling
        correction off. With `remember=False`, nothing is written to the log.
        """
        request = SearchRequest(
            text=clean_query(query),
            limit=limit,
            offset=offset,
            source=source,
            subject=subject,
            exact=exact,
        )
        if personal:
            request = self._personalised(request, profession)
        return self._engine.with_searcher(
            lambda searcher: self._answer(request, searcher, remember)
        )

    def live(
        self,
        query: str,
        on_update: Callable[[Results], None] | None = None,
        *,
        limit: int = 10,
        profession: str | None = None,
        personal: bool = True,
        provider: str | None = None,
        **options: "Unpack[CrawlOptions]",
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

        request = SearchRequest(text=clean_query(query), limit=limit)
        if personal:
            request = self._personalised(request, profession)
        results = LiveSearch(self._folder, request, on_update).run(provider, options)
        self._note(lambda log: log.add_search(request.text, results.total))
        return results

    def suggest(self, limit: int = 8) -> list[str]:
        """Queries for an empty box, from the history and the profession."""
        profession = self._recall(SearchLog.profession)

        def work(searcher: Searcher) -> list[str]:
            members = self._engine.profession(profession, searcher).members if profession else []
            offers = suggestions.initial_suggestions(
                self._recall(_fruitful) or [], members[: 2 * limit], searcher
            )
            return suggestions.distinct([*offers, *filter(None, [profession])])[:limit]

        return self._engine.with_searcher(work)

    def complete(self, typed: str, limit: int = 8) -> list[str]:
        """Whole queries that go on from what was typed. For an empty box, `suggest`."""
        start = clean_query(typed)
        if not start:
            return self.suggest(limit)
        start += " " if typed[-1].isspace() else ""
        return self._engine.with_searcher(
            lambda searcher: suggestions.completions(
                start, self._recall(_fruitful) or [], searcher
            )[:limit]
        )

    def add_click(self, query: str, kind: str, record: int) -> None:
        """Learn that the reader opened the hit of this `kind` and `id`."""
        if kind not in KINDS or not 0 <= record < 2**59:
            raise UsageError(f"there is no {kind!r} with the id {record}")
        with self._log() as log:
            log.add_click(clean_query(query), number_of(kind, record))

    def profession(self) -> str | None:
        if not self._has_log():
            return None
        with self._log() as log:
            return log.profession()

    def set_profession(self, profession: str | None) -> None:
        """Any text. None or a blank removes it."""
        with self._log() as log:
            log.set_profession(clean_query(profession or "")[:_PROFESSION_LENGTH])

    def history(self, limit: int | None = None) -> list[PastSearch]:
        """Each distinct query, the newest first."""
        if not self._has_log():
            return []
        with self._log() as log:
            return log.searches(limit)

    def forget(self, query: str | None = None) -> int:
        """Delete a query, or all, with what was opened from it. Returns how many queries went."""
        if not self._has_log():
            return 0
        with self._log() as log:
            return log.forget(query and clean_query(query))

    def _personalised(self, request: SearchRequest, profession: str | None) -> SearchRequest:
        if profession is None:
            profession = self._recall(SearchLog.profession)
        return replace(
            request,
            profession=clean_query(profession or "")[:_PROFESSION_LENGTH] or None,
            clicks=tuple(self._recall(lambda log: log.clicks(_OPENINGS_WEIGHED)) or ()),
        )

    def _answer(self, request: SearchRequest, searcher: Searcher, remember: bool) -> Results:
        text, state = request.text, cache_key(request, searcher)
        recalled = self._recall(lambda log: (log.cached_hits(text, state), _fruitful(log)))
        kept, fruitful = recalled or (None, [])
        found = (
            msgspec.json.decode(kept, type=HitList)
            if kept
            else self._engine.find(request, searcher)
        )
        results = results_page(request, found, searcher)
        past = suggestions.related_past(text, fruitful, searcher)
        related = suggestions.distinct([*past[:_RELATED_PAST], *results.related], but=text)

        def write(log: SearchLog) -> None:
            if not kept:
                log.cache_hits(text, state, msgspec.json.encode(found))
            if not (request.offset or request.source or request.subject):
                # A mistyped query counts as fruitless, so that it is never suggested.
                log.add_search(text, 0 if found.is_corrected else found.total)

        if remember and text:
            self._note(write)
        return replace(results, related=tuple(related[:_RELATED]), from_log=bool(kept))

    def _recall(self, read: Callable[[SearchLog], Result]) -> Result | None:
        """A log that cannot be used, as in a read-only folder, never stops a search."""
        if self._has_log():
            with suppress(SalticidError), self._log() as log:
                return read(log)
        return None

    def _note(self, write: Callable[[SearchLog], None]) -> None:
        try:
            with self._log() as log:
                write(log)
        except SalticidError as error:
            notify(f"This search is not in the history: {error}")

    def _has_log(self) -> bool:
        return (self._folder / DATABASE).exists()

    @contextmanager
    def _log(self) -> Iterator[SearchLog]:
        with accounts_db(self._folder) as db:
            yield SearchLog(db, self._number)


def _fruitful(log: SearchLog) -> list[str]:
    return [past.query for past in log.searches(_PAST_WEIGHED) if past.hits]
