"""Taking in what was read: the strategy sees it, the store keeps it, its links are queued."""

from salticid.engine.intake import Leads
from salticid.engine.mission import Mission
from salticid.model.crawl import Candidate, Visit
from salticid.model.fetch import Outcome, Sitemap
from salticid.store.pages import Placement
from salticid.store.urls import NOINDEX


class Keeper:
    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        self._parts = mission.parts

    def keep_page(self, candidate: Candidate, outcome: Outcome, response: int) -> None:
        parts, reading = self._parts, outcome.reading
        assert reading is not None and outcome.response is not None
        pages, intake = parts.store.pages, parts.intake
        parent_url = intake.parent_url(candidate)
        original = pages.near_duplicate(candidate.key, outcome.fingerprint)
        is_dead_end = reading.nofollow or candidate.source == "counterexample"
        links, targets = ([], []) if is_dead_end else (reading.links, outcome.targets)
        leads = Leads()
        if parts.strategy.follows_links:
            intake.traps.observe(reading, parent_url)
            leads = intake.gather(candidate, links, targets)
        visit = Visit(
            candidate,
            reading,
            leads.pairs,
            targets,
            duplicate=original is not None,
            fetched_at=outcome.response.fetched_at,
            fingerprint=outcome.fingerprint,
            findings=outcome.findings,
        )
        verdict = parts.strategy.observe(visit)
        intake.admit(leads)
        self._mission.before_page(visit, response)
        if discard := verdict.discard or (NOINDEX if reading.noindex else None):
            parts.frontier.settle(candidate, "skipped", discard)
            parts.tally.skipped += 1
        else:
            place = Placement(
                candidate.key, response, candidate.depth, parent_url, outcome.fingerprint, original
            )
            pages.put(reading, place, verdict)
            parts.frontier.settle(candidate, "fetched")
            parts.tally.count_page(reading, verdict.relevance, visit.duplicate)
        self._mission.after_page(visit, response)

    def keep_file(self, candidate: Candidate, response: int) -> None:
        self._parts.frontier.settle(candidate, "fetched")
        self._mission.after_file(candidate, response)

    def keep_sitemap(self, candidate: Candidate, sitemap: Sitemap) -> None:
        self._parts.intake.add_listed(candidate, sitemap.pages, "sitemap")
        self._parts.intake.add_listed(candidate, sitemap.sitemaps, "sitemap file")
        self._parts.frontier.settle(candidate, "read")
        self._mission.after_sitemap(sitemap)
