"""The mission of `audit --outside`: ask once for each linked URL that no crawl has asked for."""

from salticid.engine.mission import Mission
from salticid.engine.parts import Parts
from salticid.engine.scope import Scope
from salticid.model.crawl import Want
from salticid.model.settings import Settings
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap
from salticid.strategy.actions import acts
from salticid.strategy.discarding import Discarding

COMMAND = "audit"


class LinkCheck(Mission):
    def __init__(self, store: Store, settings: Settings) -> None:
        scope = Scope(settings.bounds, (), store.facts.get("crawl.hosts", []))
        super().__init__(Parts(store, COMMAND, Discarding("only checked"), settings, scope))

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
                    wants.append(Want(url, 0.0, links.key(page), 1, text, "check", again=again))
        self.parts.intake.add_wanted(wants)
