"""The crawler of `audit --outside`: ask once for each linked URL that no crawl has asked for."""

from collections.abc import Sequence

from salticid.core.actions import is_action
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.request import Request
from salticid.engine.scope import Scope
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap

COMMAND = "audit"


class LinkCheck(Crawler):
    """Asks for each linked URL, to learn whether it answers. It stores no page."""

    name = COMMAND
    policy = Policy(
        discard="only checked", refresh="own", detects_logout=False, catches_errors=False
    )

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        return Scope(bounds, (), store.facts.get("crawl.hosts", []))

    def on_open(self) -> None:
        db = self.context.store.db
        links = LinkMap(db)
        query = "SELECT key FROM urls WHERE command != ? AND state NOT IN ('queued', 'skipped')"
        met = {key for (key,) in db.execute(query, (COMMAND,))}
        # A check that was cut short goes on; one that ended starts again.
        waiting = {host for host, _, _ in self.context.urls.host_queues()}
        again = waiting <= self.context.store.hosts.suspensions().keys()
        for _, page, found in links.links():
            for url, text in found:
                if links.key(url) not in met and not is_action(url):
                    met.add(links.key(url))
                    request = Request(url, again=again, depth=1, anchor=text, source="check")
                    request.parent = links.key(page)
                    self.context.enqueue(request)

    def on_close(self, reason: StopReason) -> list[str]:
        return []

    def why_failed(self) -> None:
        """Links that fail are what the audit looks for."""
