"""Admitting URLs to the queue: links, the entries of sitemaps and the targets of redirects."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from salticid.core.crawl import FIRST, GIVEN, Candidate, Request, Source
from salticid.core.limits import REDIRECTS, URL_LENGTH
from salticid.core.page import Link
from salticid.core.url import url_key
from salticid.engine.frontier import Frontier
from salticid.engine.scope import TOO_DEEP, TRAP, Scope
from salticid.engine.scorer import Scorer
from salticid.engine.stats import RunStats
from salticid.engine.traps import Traps, family
from salticid.store.urls import UrlEntry, Urls

_REMEMBERED = 200_000
_ANCHOR_LENGTH = 200
# A link from elsewhere might lift these refusals.
_BY_PATH = (TOO_DEEP, TRAP)


@dataclass
class OutLinks:
    """The links of one page that are worth showing to the strategy."""

    pairs: list[tuple[Link, Candidate]] = field(default_factory=list)
    new: list[Candidate] = field(default_factory=list)
    known: list[Candidate] = field(default_factory=list)


class Enqueuer:
    def __init__(
        self,
        urls: Urls,
        frontier: Frontier,
        scope: Scope,
        strategy: Scorer,
        tally: RunStats,
        run: int,
    ) -> None:
        self._urls = urls
        self._frontier = frontier
        self._scope = scope
        self._strategy = strategy
        self._tally = tally
        self._run = run
        # Spares the database the navigation links that every page repeats.
        self._settled: set[int] = set()
        self.traps = Traps()

    def gather(
        self, page: Candidate, links: Sequence[Link], keys: Sequence[int], source: Source = "link"
    ) -> OutLinks:
        """Sort a page's links into new and known. Those out of scope are recorded at once."""
        by_key = {
            key: link for key, link in zip(keys, links, strict=True) if key not in self._settled
        }
        queued = self._still_queued(by_key)
        depth = 1 if source == "sitemap" else page.depth + 1
        in_trap = family(page.url) if self.traps.suspects(page.url) else None
        leads = OutLinks()
        refused: dict[str, list[Candidate]] = defaultdict(list)
        for key, link in by_key.items():
            if key in queued:
                self._meet_again(link, queued[key], page, depth, leads)
            elif key not in self._settled:
                url, anchor = link.url[: 2 * URL_LENGTH], link.text[:_ANCHOR_LENGTH]
                candidate = Candidate(key, url, depth, page.key, source, anchor)
                is_trap = in_trap is not None and family(url) == in_trap
                if refusal := self._scope.refusal(candidate) or (TRAP if is_trap else None):
                    refused[refusal].append(candidate)
                else:
                    leads.pairs.append((link, candidate))
                    leads.new.append(candidate)
        for refusal, candidates in refused.items():
            self._urls.put(candidates, "skipped", refusal, run=self._run)
            self._tally.skipped += len(candidates)
            if refusal not in _BY_PATH:
                self._settled.update(candidate.key for candidate in candidates)
        return leads

    def admit(self, leads: OutLinks) -> None:
        """Queue the leads, once the strategy has scored them."""
        self._frontier.add(leads.new)
        self._frontier.update(leads.known)

    def add_listed(self, sitemap: Candidate, urls: Sequence[str], source: Source) -> None:
        links = [Link(url, "") for url in urls]
        leads = self.gather(sitemap, links, [url_key(url) for url in urls], source)
        self._strategy.appraise([candidate for _, candidate in leads.pairs])
        self.admit(leads)

    def add_sitemaps(self, urls: Iterable[str]) -> None:
        for url in urls:
            if self._urls.get(url_key(url)) is None:
                sitemap = Candidate(url_key(url), url, depth=1, source="sitemap file", score=FIRST)
                self._frontier.add([sitemap])

    def heed_strategy(self) -> None:
        self.add_wanted(self._strategy.wants())

    def add_wanted(self, wants: Iterable[Request]) -> None:
        """The scope is checked when their turn comes."""
        for want in wants:
            key = url_key(want.url, want.form_data)
            candidate = Candidate(key, want.url, want.depth, want.parent, want.source)
            candidate.anchor, candidate.form_data = want.anchor[:_ANCHOR_LENGTH], want.form_data
            known = self._urls.get(key)
            if known and known.state == "queued":
                candidate = self._frontier.loaded(key) or known.candidate
                if candidate.score < FIRST and not self._frontier.is_taken(key):
                    candidate.score, candidate.evidence = want.score, want.evidence
                    self._frontier.update([candidate])
            elif known is None or want.again:
                candidate.score, candidate.evidence = want.score, want.evidence
                self._frontier.add([candidate])

    def is_trapped(self, candidate: Candidate) -> bool:
        if not self.traps.suspects(candidate.url):
            return False
        parent_url = self.parent_url(candidate)
        return parent_url is not None and family(parent_url) == family(candidate.url)

    def parent_url(self, candidate: Candidate) -> str | None:
        return None if candidate.parent is None else self._urls.url_of(candidate.parent)

    def redirect(self, candidate: Candidate, url: str, keeps_method: bool) -> None:
        """Put a redirect's target at the head of the queue, unless it was dealt with before."""
        form_data = candidate.form_data if keeps_method else None
        target = replace(
            candidate,
            key=url_key(url, form_data),
            form_data=form_data,
            url=url,
            score=max(FIRST, candidate.score),
            memo=None,
            attempts=0,
            hops=candidate.hops + 1,
            via=candidate.key,
        )
        if target.source in ("seed", "example"):
            self._scope.add_site(url)
        self._frontier.settle(candidate, "redirected", detail=url)
        known = self._urls.get(target.key)
        if known and known.state == "queued":
            if not self._frontier.is_taken(target.key):
                self._frontier.update([target])
        elif known and known.state == "redirected" and self._is_in_chain(candidate, known):
            self._frontier.add([replace(target, via=known.candidate.via)])
        elif known is None or known.state == "skipped" or _is_second_try(known, target):
            self._frontier.add([target])

    def _is_in_chain(self, candidate: Candidate, known: UrlEntry) -> bool:
        """Whether these redirects have passed `known` before, as they do to set a cookie."""
        key = known.candidate.key
        if candidate.hops and known.candidate.via == candidate.key:
            return True
        step: Candidate | None = candidate
        for _ in range(REDIRECTS + 1):
            if step is None or step.key == key:
                break
            entry = None if step.via is None else self._urls.get(step.via)
            step = entry.candidate if entry else None
        return step is not None and step.key == key

    def _still_queued(self, keys: Iterable[int]) -> dict[int, Candidate]:
        """The keys that are in the queue. Those that left it for good are remembered."""
        if len(self._settled) > _REMEMBERED:
            self._settled.clear()
        queued: dict[int, Candidate] = {}
        unloaded = []
        for key in keys:
            if candidate := self._frontier.loaded(key):
                queued[key] = candidate
            else:
                unloaded.append(key)
        for entry in self._urls.find(unloaded):
            if entry.state == "queued":
                queued[entry.candidate.key] = entry.candidate
            elif entry.reason not in _BY_PATH:
                self._settled.add(entry.candidate.key)
        return queued

    def _meet_again(
        self, link: Link, candidate: Candidate, page: Candidate, depth: int, leads: OutLinks
    ) -> None:
        if candidate.score >= FIRST or self._frontier.is_taken(candidate.key):
            return
        # A link says more about a page than the sitemap that listed it.
        is_first_link = candidate.source == "sitemap" and page.source != "sitemap file"
        is_nearer = depth < candidate.depth
        if is_first_link or is_nearer:
            candidate.depth = min(depth, candidate.depth)
            if page.source != "sitemap file" and candidate.source != "sitemap file":
                candidate.parent, candidate.source = page.key, "link"
                candidate.anchor = link.text[:_ANCHOR_LENGTH]
        if is_first_link or is_nearer or self._strategy.selective:
            leads.pairs.append((link, candidate))
            leads.known.append(candidate)


def _is_second_try(known: UrlEntry, target: Candidate) -> bool:
    """Whether a seed leads to a URL that gave no page before."""
    return target.source in GIVEN and known.state in ("failed", "redirected")
