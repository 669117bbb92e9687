"""Adding URLs to the queue: seeds, requests, links, sitemap entries and redirect targets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec.structs import replace

from salticid.core.crawl import FIRST, GIVEN, Candidate, Source
from salticid.core.fetch import BARRED, TOO_DEEP, TRAP
from salticid.core.limits import URL_LENGTH
from salticid.core.page import Link, PageContent
from salticid.core.url import origin_of, url_key
from salticid.engine.request import Request
from salticid.engine.scope import ACTS, FILTERED
from salticid.engine.traps import TrapDetector
from salticid.engine.user_code import user_code
from salticid.store.urls import NOINDEX, UrlEntry

if TYPE_CHECKING:
    from salticid.engine.run import Run

_REMEMBERED = 200_000
_ANCHOR_LENGTH = 200
# A link from elsewhere might lift these refusals.
_BY_PATH = (ACTS, TOO_DEEP, FILTERED)


@dataclass
class OutLinks:
    """The links of one page that are worth showing to the scorer."""

    pairs: list[tuple[Link, Candidate]] = field(default_factory=list)
    new: list[Candidate] = field(default_factory=list)
    known: list[Candidate] = field(default_factory=list)


class Enqueuer:
    """Decides which URLs join the frontier. Each is queued once, unless it is asked for again."""

    def __init__(self, run: "Run") -> None:
        self._urls = run.urls
        self._frontier = run.frontier
        self._scope = run.scope
        self._scorer = run.scorer
        self._run = run
        self._link_filter = run.crawler.policy.link_filter
        # Spares the database the navigation links that every page repeats.
        self._settled: set[int] = set()
        self._traps = TrapDetector(run.urls)

    def sort_links(
        self, page: Candidate, links: Sequence[Link], keys: Sequence[int], source: Source = "link"
    ) -> OutLinks:
        """Sort a page's links into new and known. Those out of scope are recorded at once."""
        by_key = {
            key: link for key, link in zip(keys, links, strict=True) if key not in self._settled
        }
        queued = self._still_queued(by_key)
        depth = 1 if source == "sitemap" else page.depth + 1
        out_links = OutLinks()
        refused: dict[str, list[Candidate]] = defaultdict(list)
        for key, link in by_key.items():
            if key in queued:
                self._meet_again(link, queued[key], page, depth, out_links)
            elif key not in self._settled:
                url, anchor = link.url[: 2 * URL_LENGTH], link.text[:_ANCHOR_LENGTH]
                candidate = Candidate(key, url, depth, page.key, source, anchor)
                refusal = self._scope.refusal(candidate) or (ACTS if link.scripted else None)
                if refusal is None and self._is_filtered_out(link, source):
                    refusal = FILTERED
                if refusal:
                    refused[refusal].append(candidate)
                else:
                    out_links.pairs.append((link, candidate))
                    out_links.new.append(candidate)
        for refusal, candidates in refused.items():
            self._skip(candidates, refusal)
        return out_links

    def add_links(self, out_links: OutLinks) -> None:
        """Queue the links, once the scorer has scored them."""
        self._frontier.add(out_links.new)
        self._frontier.update(out_links.known)

    def add_listed(self, sitemap: Candidate, urls: Sequence[str], source: Source) -> None:
        for url in urls if source == "feed" else ():
            self._scope.share_bounds(url, sitemap.url)
        links = [Link(url, "") for url in urls]
        out_links = self.sort_links(sitemap, links, [url_key(url) for url in urls], source)
        self._scorer.score_all([candidate for _, candidate in out_links.pairs])
        self.add_links(out_links)

    def add_sitemaps(self, urls: Iterable[str]) -> None:
        for url in urls:
            if self._urls.get(url_key(url)) is None:
                sitemap = Candidate(url_key(url), url, depth=1, source="sitemap file", score=FIRST)
                self._frontier.add([sitemap])

    def add_seeds(self, requests: Sequence[Request]) -> None:
        """Put seeds at the head of the queue, unless they were fetched before."""
        seeds: dict[int, tuple[Candidate, bool]] = {}
        for request in requests:
            seed = _candidate_of(request)
            seed.score += FIRST
            # An example may be a seed too, and then goes first.
            if seed.key not in seeds or seed.score > seeds[seed.key][0].score:
                seeds[seed.key] = seed, request.again
        # If all of a kind failed before, giving them again can only mean: try again.
        worked = {seed.source for seed, _ in seeds.values() if self._urls.was_read(seed.key)}
        for seed, again in seeds.values():
            entry, is_retry = self._urls.get(seed.key), again or seed.source not in worked
            is_retry |= entry is not None and entry.state == "read"  # a feed, for its new entries
            if entry and entry.state == "queued":
                if not entry.candidate.hops:
                    self._frontier.update([seed])
            elif not entry or is_retry or (entry.state == "skipped" and entry.reason != NOINDEX):
                if entry and entry.reason == BARRED and is_retry:
                    self._run.store.hosts.forget_robots(origin_of(seed.url))
                self._frontier.add([seed])

    def add_requests(self, requests: Iterable[Request]) -> None:
        """Queue a crawler's requests. The scope is checked when their turn comes."""
        for request in requests:
            wanted = _candidate_of(request)
            known = self._urls.get(wanted.key)
            if known is None or (request.again and known.state != "queued"):
                self._frontier.add([wanted])
            # A scorer may have learned more of a URL since it was queued.
            elif known.state == "queued" and (request.again or self._run.crawler.scorer):
                queued = self._frontier.loaded(wanted.key) or known.candidate
                if queued.score < FIRST and not self._frontier.is_taken(wanted.key):
                    queued.score, queued.evidence = wanted.score, wanted.evidence
                    self._frontier.update([queued])

    def watch_for_traps(
        self, page: Candidate, content: PageContent, canonical: str | None, out_links: OutLinks
    ) -> None:
        """Learn from a page, and queue again what it shows to have been skipped too soon."""
        anchors = [candidate.anchor for candidate in out_links.new]
        for series in self._traps.observe(page, content, canonical, anchors):
            skipped = self._urls.skipped_for(TRAP, series)
            self._run.stats.skipped = max(0, self._run.stats.skipped - len(skipped))
            self._frontier.add(skipped)

    def trap_of(self, candidate: Candidate) -> str | None:
        """The series of worthless pages that a link leads into, if it does."""
        if candidate.source != "link" or candidate.key in self._run.retried_traps:
            return None
        series = self._traps.ended_series(candidate)
        # A refresh revisits every page that is stored.
        return None if series is None or self._run.store.pages.by_key(candidate.key) else series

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
            self._scope.add_site(url, candidate.url)
        self._frontier.settle(candidate, "redirected", detail=url)
        known = self._urls.get(target.key)
        if known and known.state == "queued":
            if not self._frontier.is_taken(target.key):
                self._frontier.update([target])
        elif known and known.state == "redirected" and self._is_in_chain(candidate, known):
            self._frontier.add([replace(target, via=known.candidate.via)])
        elif known is None or known.state == "skipped" or _is_second_try(known, target):
            self._frontier.add([target])

    def _is_filtered_out(self, link: Link, source: Source) -> bool:
        if self._link_filter is None or source == "sitemap file":
            return False
        with user_code("link_filter"):
            return not self._link_filter(link)

    def _skip(self, candidates: list[Candidate], reason: str) -> None:
        if reason in (ACTS, FILTERED):  # a menu's links are met on every page, and count once
            known = {entry.candidate.key for entry in self._urls.find([c.key for c in candidates])}
            candidates = [each for each in candidates if each.key not in known]
        self._urls.put(candidates, "skipped", reason, run=self._run.number)
        self._run.stats.skipped += len(candidates)
        if reason not in _BY_PATH:
            self._settled.update(candidate.key for candidate in candidates)

    def _is_in_chain(self, candidate: Candidate, known: UrlEntry) -> bool:
        """Whether these redirects have passed `known` before, as they do to set a cookie."""
        key = known.candidate.key
        if candidate.hops and known.candidate.via == candidate.key:
            return True
        chain = [candidate, *self._urls.redirected_from(candidate)]
        return any(step.key == key for step in chain)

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
        self, link: Link, candidate: Candidate, page: Candidate, depth: int, out_links: OutLinks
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
        if is_first_link or is_nearer or self._scorer.selective:
            out_links.pairs.append((link, candidate))
            out_links.known.append(candidate)


def _candidate_of(request: Request) -> Candidate:
    return Candidate(
        url_key(request.url, request.form_data),
        request.url,
        request.depth or 0,
        request.parent,
        request.source or "link",
        request.anchor[:_ANCHOR_LENGTH],
        request.priority,
        request.packed_meta(),
        form_data=request.form_data,
    )


def _is_second_try(known: UrlEntry, target: Candidate) -> bool:
    """Whether a seed leads to a URL that gave no page before."""
    return target.source in GIVEN and known.state in ("failed", "redirected")
