"""The mission of `audit --outside`: ask once for each linked URL that no crawl has asked for."""

from salticid.core.crawl import Request
from salticid.core.settings import Settings
from salticid.engine.actions import acts
from salticid.engine.crawler import Mission
from salticid.engine.discarding import Discarding
from salticid.engine.run import Run
from salticid.engine.scope import Scope
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap

COMMAND = "audit"


class LinkCheck(Mission):
    def __init__(self, store: Store, settings: Settings) -> None:
        scope = Scope(settings.bounds, (), store.facts.get("crawl.hosts", []))
        super().__init__(Run(store, COMMAND, Discarding("only checked"), settings, scope))

    def begin(self) -> None:
        db = self.parts.store.db
        links = LinkMap(db)
        query = "SELECT key FROM urls WHERE command != ? AND state NOT IN ('queued', 'skipped')"
        met = {key for (key,) in db.execute(query, (COMMAND,))}
        # A check that was cut short goes on; one that ended starts again.
        waiting = {host for host, _, _ in self.parts.urls.lanes()}
        again = waiting <= self.parts.store.hosts.troubles().keys()
        wants = []
        for _, page, found in links.links():
            for url, text in found:
                if links.key(url) not in met and not acts(url):
                    met.add(links.key(url))
                    wants.append(Request(url, 0.0, links.key(page), 1, text, "check", again=again))
        self.parts.intake.add_wanted(wants)
