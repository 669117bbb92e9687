"""The user's logins in one run: where they apply, what they may open, and what to say of them."""

import sqlite3
from collections import Counter

from salticid.core.blocking import (
    FORBIDDEN,
    LAPSED,
    LOGIN,
    LOGIN_WANTED,
    MISSING,
    TO_HOME,
    BlockPage,
)
from salticid.core.crawl import Candidate
from salticid.core.fetch import Response
from salticid.core.log import notify
from salticid.core.text import counted
from salticid.core.url import host_of, url_key
from salticid.engine.run import Run
from salticid.page.blocking.addresses import redirects_to_home

_PAGES_RECALLED = 5_000
_REFUSAL = BlockPage(FORBIDDEN, "")


def refused_urls(db: sqlite3.Connection, command: str) -> list[tuple[int, str]]:
    """The key and URL of each failed page that a login may open."""
    return db.execute(
        "SELECT key, url FROM urls WHERE state != 'queued' AND state = 'failed'"
        " AND reason IN (?, ?) AND +command = ? AND source != 'query'",
        (LOGIN, FORBIDDEN, command),
    ).fetchall()


def stored_urls(db: sqlite3.Connection, host: str) -> list[str]:
    """The URLs of a host's latest pages."""
    query = "SELECT url FROM pages WHERE instr(url, ?) IN (5, 6) ORDER BY id DESC LIMIT ?"
    return [url for (url,) in db.execute(query, (f"://{host}/", _PAGES_RECALLED))]


class LoginTracker:
    """Knows on which hosts the user is logged in, and counts the pages that stayed closed."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.detects_logout = run.crawler.policy.detects_logout
        suspensions = run.store.hosts.suspensions()
        self._paused = {host for host, why in suspensions.items() if why in (LAPSED, LOGIN_WANTED)}
        self._retried: set[int] = set()
        self._closed: Counter[bool] = Counter()
        """The URLs behind a login, by whether the user has one there."""
        if problem := run.cookies.login_problem(run.scope.sites):
            notify(f"{problem[0].upper()}{problem[1:]}.")
        if run.settings.http_settings.cookies and self.detects_logout:
            self._retry_refused()

    def covers(self, host: str) -> bool:
        """Whether a block page on this host may mean that a login has lapsed."""
        return self.detects_logout and (host in self._paused or self._run.cookies.has_login(host))

    def sign_of_logout(self, candidate: Candidate, response: Response) -> BlockPage | None:
        """Some sites answer a lapsed login with a 403 or the home page, and no login form."""
        if not self.covers(host_of(candidate.url)):
            return None
        if response.status == 403:
            return _REFUSAL
        target = response.redirect_target()
        if target and candidate.source != "query" and redirects_to_home(candidate.url, target):
            home = self._run.urls.get(url_key(target))
            return TO_HOME if home and home.state == "fetched" else None
        return None

    def may_be_logout(self, candidate: Candidate, block_page: BlockPage) -> bool:
        is_evidence = block_page.reason != MISSING or block_page == TO_HOME
        is_first_try = candidate.key not in self._retried
        return is_evidence and is_first_try and self.covers(host_of(candidate.url))

    def cause(self, host: str) -> str:
        return LAPSED if self._run.cookies.has_login(host) else LOGIN_WANTED

    def count(self, candidate: Candidate, block_page: BlockPage, number: int) -> None:
        if self.detects_logout and block_page.reason in (LOGIN, FORBIDDEN):
            self._closed[self._run.cookies.has_login(host_of(candidate.url))] += number

    def notes(self) -> list[str]:
        notes = []
        if closed := self._closed[True]:
            notes.append(
                f"Your login did not open {counted(closed, 'URL')}; "
                "if it has lapsed, run the same command with fresh --cookies."
            )
        if closed := self._closed[False]:
            notes.append(f"Behind a login: {counted(closed, 'URL')}. Members can pass --cookies.")
        return notes

    def _retry_refused(self) -> None:
        run = self._run
        refused = refused_urls(run.store.db, run.urls.command)
        keys = [key for key, url in refused if run.cookies.has_login(host_of(url))]
        self._retried.update(keys)
        run.frontier.add([entry.candidate for entry in run.urls.find(keys)])
