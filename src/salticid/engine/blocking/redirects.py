"""Tracing redirects that end at a block page back to the URLs that were asked for."""

import sqlite3
from collections import deque
from itertools import islice

from msgspec.structs import replace

from salticid.core.crawl import Candidate
from salticid.core.fetch import LOGIN, BlockPage
from salticid.core.url import url_key
from salticid.engine.run import Run
from salticid.page.blocking.addresses import is_login_url, without_return_address
from salticid.page.blocking.detection import says_login
from salticid.store.urls import UrlEntry

TO_LOGIN = BlockPage(LOGIN, "it redirects to a login page")
ON_THE_WAY = "reached only by a redirect to a wall"
_REDIRECTS_REMEMBERED = 500
_BLOCK_URLS_REMEMBERED = 50_000


class RedirectTracer:
    """Remembers redirects. One to a login page is followed at first: it may set a session."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._block_urls: dict[str, BlockPage] = {}
        # Several requests are out at once, so others have gone the same way before we know.
        self._latest: deque[tuple[str, int]] = deque(maxlen=_REDIRECTS_REMEMBERED)

    def note_block_url(self, url: str, block_page: BlockPage) -> None:
        """Later redirects to this URL need not be followed."""
        if len(self._block_urls) >= _BLOCK_URLS_REMEMBERED:
            self._block_urls.clear()
        self._block_urls[without_return_address(url)] = (
            TO_LOGIN if block_page.reason == LOGIN else block_page
        )

    def block_page_ahead(self, candidate: Candidate, target: str) -> BlockPage | None:
        """The block page that a redirect leads to, if that is known without following it."""
        address, key = without_return_address(target), url_key(target)
        self._latest.append((address, candidate.key))
        if key == candidate.key:
            return None
        if address in self._block_urls:
            return self._block_urls[address]
        end = self._run.urls.destination(key)
        if end is None or end.state == "skipped":
            is_unseen = is_login_url(target) and not self._may_follow(candidate, target)
            return TO_LOGIN if is_unseen else None
        if end.state == "queued" and (end.candidate.hops or end.candidate.key == candidate.key):
            return None
        if end.reason == LOGIN or is_login_url(end.candidate.url):
            return TO_LOGIN
        return self._block_urls.get(without_return_address(end.candidate.url))

    def seeks_login(self, candidate: Candidate) -> bool:
        """Whether the link that was followed promised a login page."""
        earlier = islice(self._run.urls.redirected_from(candidate), candidate.hops)
        first = [candidate, *earlier][-1]
        return is_login_url(first.url) or says_login(first.anchor)

    def retrace(self, last: Candidate, block_page: BlockPage) -> list[Candidate]:
        """Undo the redirects to `last`. Returns the URLs that they began at, each as taken."""
        frontier = self._run.frontier
        firsts: list[Candidate] = []
        steps, seen = [last], {last.key}
        for step in steps:
            earlier = []
            if step is last or not _is_first(step):
                self.note_block_url(step.url, block_page)
                earlier = self._redirected_to(step)
            if not _is_first(step):
                self._forget(step, is_queued=step is last)
            else:
                firsts.append(step)
                step.hops = 0
                if step is not last:
                    frontier.add([step])
                    frontier.take(step)
            for entry in earlier:
                if entry.candidate.key not in seen:
                    seen.add(entry.candidate.key)
                    steps.append(entry.candidate)
                    self._undo(entry, step)
        return firsts

    def _redirected_to(self, step: Candidate) -> list[UrlEntry]:
        address = without_return_address(step.url)
        keys = {key for each, key in self._latest if each == address}
        if step.hops and step.via is not None:
            keys.add(step.via)
        found = self._run.urls.find(sorted(keys))
        return [entry for entry in found if entry.state == "redirected"]

    def _undo(self, redirect: UrlEntry, step: Candidate) -> None:
        frontier = self._run.frontier
        unmark_gone(self._run.store.db, redirect.candidate.key, redirect.run)
        target = frontier.loaded(url_key(redirect.detail or step.url))
        if target and not (_is_first(target) or frontier.is_taken(target.key)):
            self._forget(target, is_queued=True)

    def _forget(self, step: Candidate, is_queued: bool) -> None:
        """Mark the URL skipped, so that it is fetched again when a redirect leads to it."""
        if is_queued:
            self._run.frontier.settle(step, "skipped", ON_THE_WAY)
        else:
            self._run.urls.put([step], "skipped", ON_THE_WAY, run=self._run.number)

    def _may_follow(self, candidate: Candidate, target: str) -> bool:
        rules = self._run.robots.rules(target)
        onward = replace(candidate, url=target, hops=candidate.hops + 1)
        return not self._run.scope.refusal(onward) and (rules is None or rules.allows(target))


def _is_first(step: Candidate) -> bool:
    return not step.hops or step.via is None


def unmark_gone(db: sqlite3.Connection, key: int, run: int | None) -> None:
    """Undo marking a page gone for a redirect that then led to a block page."""
    query = "DELETE FROM changes WHERE key = ? AND run = ? AND kind = 'gone'"
    if db.execute(query, (key, run)).rowcount:
        db.execute("UPDATE pages SET gone_at = NULL WHERE key = ?", (key,))
