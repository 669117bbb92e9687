"""Steering a live search: open the links that best fit the query, and go on from the best pages."""

from collections.abc import Callable, Container, Sequence

from salticid.model.crawl import Candidate, Verdict, Visit, Want
from salticid.model.page import Link
from salticid.model.url import url_key
from salticid.strategy.base import Strategy

Fit = Callable[[Sequence[str]], list[float]]
"""How well each text answers the query, from 0 to 1."""

PROMISING = 0.25

_PAGE_LENGTH = 2000
_LINKS_READ = 500
_LINKS_TAKEN = 10
_OWN_SHARE, _CONTEXT_SHARE, _PAGE_SHARE = 0.7, 0.15, 0.15
_AT_ONCE = 4


class LiveStrategy(Strategy):
    follows_links = False

    def __init__(self, fit: Fit, describe: Callable[[Link], str], stored: Container[int]) -> None:
        """`stored` holds the keys of the pages that need no request."""
        self._fit = fit
        self._describe = describe
        self._stored = stored
        self._wants: list[Want] = []
        self._scores: dict[int, float] = {}

    def offer(self, want: Want) -> None:
        """A URL is asked for again only with a better score."""
        key = url_key(want.url)
        if want.score > self._scores.get(key, 0) and key not in self._stored:
            self._scores[key] = want.score
            self._wants.append(want)

    def observe(self, visit: Visit) -> Verdict:
        reading, page = visit.reading, visit.candidate
        links = [] if reading.nofollow else [link for link in reading.links if not link.nofollow]
        links = links[:_LINKS_READ]
        (page_fit,) = self._fit([f"{reading.title}. {reading.text[:_PAGE_LENGTH]}"])
        own_fits = self._fit([self._describe(link) for link in links])
        context_fits = self._fit([link.context for link in links])
        scores = [
            _OWN_SHARE * own + link.in_main * (_CONTEXT_SHARE * around + _PAGE_SHARE * page_fit)
            for link, own, around in zip(links, own_fits, context_fits, strict=True)
        ]
        best = sorted(zip(scores, links, strict=True), key=lambda pair: -pair[0])
        for score, link in best[:_LINKS_TAKEN]:
            if score >= PROMISING:
                self.offer(Want(link.url, score, page.key, page.depth + 1, link.text))
        return Verdict()

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        """Each keeps the score that it was offered with."""

    def wants(self) -> list[Want]:
        wants, self._wants = self._wants, []
        return wants

    def width(self) -> int:
        return _AT_ONCE
