"""The linked URLs that no crawl has asked for: counting them, and `audit --outside`'s crawler."""

from collections import Counter
from collections.abc import Container, Sequence

from salticid.core.actions import is_action
from salticid.core.fetch import BARRED, BY_BOUNDS, TRAP
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds
from salticid.core.url import host_name, site_of
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.request import Request
from salticid.engine.scope import ACTS, Scope
from salticid.net.media import names_other_media
from salticid.reports.audit.pages import site_pages
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap
from salticid.store.urls import NOINDEX

COMMAND = "audit"
_FILES, _OUTSIDE, _UNFETCHED = CHECKABLE = ("files and images", "other sites", "pages not fetched")
"""The kinds of unchecked URL that `LinkCheck` would ask for."""


class LinkCheck(Crawler):
    """Asks for each linked URL, to learn whether it answers. It stores no page."""

    name = COMMAND
    policy = Policy(
        discard="only checked", refresh="own", detects_logout=False, catches_errors=False
    )

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        return Scope(bounds, (), store.facts.get("crawl.hosts", []))

    def on_open(self) -> None:
        store = self.context.store
        links, met = LinkMap(store.db), _asked_by_crawls(store)
        # A check that was cut short goes on; one that ended starts again.
        waiting = {host for host, _, _ in self.context.urls.host_queues()}
        again = waiting <= self.context.store.hosts.suspensions().keys()
        for page in site_pages(store):
            for url, text in (*page.links, *((url, "") for url in page.loaded())):
                # A crawl may have stopped at a redirect, whose target is then what to check.
                if links.key(url) in met and (hops := links.chain(links.key(url))):
                    url = hops[-1].target
                if links.key(url) not in met and not is_action(url):
                    met.add(links.key(url))
                    request = Request(url, again=again, depth=1, anchor=text, source="check")
                    request.parent = links.key(page.url)
                    self.context.enqueue(request)

    def on_close(self, reason: StopReason) -> list[str]:
        return []

    def why_failed(self) -> None:
        """Links that fail are what the audit looks for."""


class Unchecked:
    """Counts the linked URLs of which it is not known whether they answer, by the reason."""

    def __init__(self, store: Store, links: LinkMap, own_sites: Container[str]) -> None:
        self._links = links
        self._own_sites = own_sites
        self._known = _asked_by_crawls(store)
        self._refusals: dict[int, str] = {}
        self.counts: Counter[str] = Counter()
        query = "SELECT key, state, reason FROM urls WHERE command = ? AND state != 'queued'"
        for key, state, reason in store.db.execute(query, (COMMAND,)):
            if state == "skipped" and reason in (*BY_BOUNDS, BARRED, ACTS, TRAP):
                self._refusals[key] = reason
            else:
                self._known.add(key)

    def add(self, url: str, is_loaded: bool) -> None:
        key = self._links.destination(self._links.key(url))
        if key not in self._known:
            self._known.add(key)
            self.counts[self._refusals.get(key) or self._kind(url, is_loaded)] += 1

    def _kind(self, url: str, is_loaded: bool) -> str:
        if is_action(url):
            return ACTS
        if is_loaded or names_other_media(url):
            return _FILES
        return _UNFETCHED if site_of(host_name(url)) in self._own_sites else _OUTSIDE


def _asked_by_crawls(store: Store) -> set[int]:
    query = (
        "SELECT key FROM urls WHERE command != ? AND state != 'queued'"
        " AND (state != 'skipped' OR reason = ?) UNION SELECT key FROM pages"
    )
    return {key for (key,) in store.db.execute(query, (COMMAND, NOINDEX))}
