"""Undoing what a run changed in the saved crawl, when none of its seeds gave a page."""

from collections.abc import Container, Sequence

from salticid.core.url import host_of, url_key
from salticid.engine.request import Request
from salticid.store.folder import Store
from salticid.store.scopes import load_scope, save_scope
from salticid.store.urls import NOINDEX, UrlEntry, Urls

FAILED_START = "failed start"


class Start:
    """The seeds of a run, and the crawl that was saved before it."""

    def __init__(self, store: Store, urls: Urls, seeds: Sequence[Request]) -> None:
        self._store = store
        self._urls = urls
        self._keys = [url_key(seed.url) for seed in seeds if seed.source in ("seed", "example")]
        self._saved = load_scope(store.facts, urls.command)
        self.topic = store.topic
        # A site that is down tonight is no typo, and a first crawl has nothing to replace.
        is_known = any(urls.was_read(key) or store.pages.by_key(key) for key in self._keys)
        self._is_trial = bool(self._keys and not is_known and store.pages.last_id())
        self.notes: list[str] = []

    def undo_if_failed(self, suspended_hosts: Container[str]) -> bool:
        """To be called at the end of the run, once the frontier is saved."""
        if not self._is_trial:
            return False
        ends = [end for key in self._keys if (end := self._urls.destination(key))]
        if not all(_has_failed(end, suspended_hosts) for end in ends):
            return False
        self.notes = ["No page came from the URLs that you gave, so the scope stays as it was."]
        save_scope(self._store.facts, self._urls.command, self._saved)
        for end in ends:
            if end.state != "skipped":  # or each later run would try it, and miss it
                self._urls.put([end.candidate], "skipped", FAILED_START, end.reason, end.run)
        return True


def _has_failed(end: UrlEntry, suspended_hosts: Container[str]) -> bool:
    if end.state == "queued":
        return host_of(end.candidate.url) in suspended_hosts
    return end.state in ("failed", "skipped") and end.reason != NOINDEX
