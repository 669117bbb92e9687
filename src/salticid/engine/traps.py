"""Crawler traps: calendars, facets, variants of one page, and paths that grow for ever.

A page is *barren* if it brings no new text and no new item. Each URL belongs to a few *series*,
such as "URLs with `sort=price` added". Once a host has wasted enough requests, a series whose
latest pages were all barren is skipped. docs/methods/traps.md gives the reasons.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from salticid.core.completeness import RETRY
from salticid.core.crawl import Candidate
from salticid.core.fetch import TRAP
from salticid.core.limits import URL_LENGTH
from salticid.core.page import PageContent
from salticid.core.text import counted
from salticid.core.url import host_of, origin_of, url_key
from salticid.engine.novelty import Novelty, telling_words
from salticid.store.urls import Urls

_MOST_PARAMETERS = 24
_MOST_REPEATS = 3
_REMEMBERED = 100_000
_SERIES_NAMED = 3

# A host may waste this many requests, and one more for every few useful pages.
_FREE_WASTE = 25
_USEFUL_PER_WASTED = 4
# How many barren pages in a row end a series that has never been useful.
_PART_PATIENCE = 3
_PATIENCE = 8
_TITLED_PATIENCE = 40
_PATIENCE_PER_USEFUL = 10
_MOST_PATIENCE = 200
# An ended series still gets a try now and then, ever more seldom.
_TRIES_AT = frozenset(4**power for power in range(2, 12))
# After so many useful pages in a row, a host's pages are only sampled.
_TRUSTED_RUN = 40
_SAMPLE_EVERY = 16
_SAMPLE_SELDOM = 64
_WELL_TRUSTED_RUN = 80

_NUMBERED = re.compile(r"(?<=/)[^/\d]*\d[^/]*")
_AFTER_PREFIX = re.compile(r"(/[^/_:=,-]+[_:=,-])[^/]+/?$")
_NUMERIC_PART = re.compile(r"(?:[^=]*=)?[\d.-]+")


def is_endless(url: str) -> bool:
    """Whether the URL alone shows that it was made by a loop."""
    if len(url) > URL_LENGTH:
        return True
    path, _, query = url.partition("?")
    if query.count("&") >= _MOST_PARAMETERS:
        return True
    if path.count("/") < 3 + _MOST_REPEATS:
        return False
    words = Counter(part for part in path.split("/")[3:] if len(part) > 1 and not part.isdigit())
    return any(count > _MOST_REPEATS for count in words.values())


def url_pattern(url: str) -> str:
    """The URL without what varies among pages that one script makes."""
    path, _, query = url.removeprefix(origin_of(url)).partition("?")
    path = _AFTER_PREFIX.sub(r"\1*", _NUMBERED.sub("*", path))
    names = sorted({f"{pair.partition('=')[0]}=*" for pair in query.split("&") if pair})
    return f"{host_of(url)}{path}?{'&'.join(names)}".removesuffix("?")


class _Parts(NamedTuple):
    """A URL as its folders and its query's pairs."""

    origin: str
    folders: list[str]
    pairs: list[str]

    @classmethod
    def of(cls, url: str) -> "_Parts":
        origin = origin_of(url)
        path, _, query = url.removeprefix(origin).partition("?")
        return cls(origin, [*filter(None, path.split("/"))], [*filter(None, query.split("&"))])

    @property
    def all(self) -> list[str]:
        return self.folders + self.pairs

    def keys_with(self, index: int, replacement: str | None) -> Iterator[int]:
        """The keys that the URL may have when one part is replaced, or left out."""
        parts = self.all
        parts[index] = replacement or ""
        path = "/".join([self.origin, *filter(None, parts[: len(self.folders)])])
        query = "&".join(filter(None, parts[len(self.folders) :]))
        return (url_key(f"{path}{slash}?{query}") for slash in ("", "/"))


@dataclass(slots=True)
class _Tally:
    useful: int = 0
    barren: int = 0
    run: int = 0
    """For a series, its latest barren pages in a row. For a host, its useful ones."""
    skipped: int = 0


class _BarrenPage(NamedTuple):
    added: list[str]
    """The parts that make its URL a variant of another."""
    series: list[str]


class TrapDetector:
    """Learns which series of URLs bring nothing. A series is named as the summary shows it."""

    def __init__(self, urls: Urls) -> None:
        self._urls = urls
        self._novelty = Novelty()
        self._hosts: dict[str, _Tally] = defaultdict(_Tally)
        self._series: dict[str, _Tally] = defaultdict(_Tally)
        self._barren: dict[int, _BarrenPage] = {}
        self._substitutes: dict[tuple[str, str], str] = {}

    def observe(
        self, page: Candidate, content: PageContent, canonical: str | None, new_anchors: list[str]
    ) -> list[str]:
        """Learn from a page. Returns the skipped series that have proved useful after all."""
        host = self._hosts[host_of(page.url)]
        every = _SAMPLE_SELDOM if host.run > _WELL_TRUSTED_RUN else _SAMPLE_EVERY
        if host.run > _TRUSTED_RUN and host.useful % every:
            host.useful += 1
            return []
        self._forget_if_full()
        is_copy = self._is_declared_copy(page, canonical)
        added = self._added_parts(page.url)
        series = [*self._series_of(page, added)]
        if is_copy:
            # A site that names one page as every page's canonical must not end a whole pattern.
            series.remove(url_pattern(page.url))
        elif self._novelty.is_new(content, new_anchors):
            host.useful, host.run = host.useful + 1, host.run + 1
            # A list is worth its pages if what it leads to is new.
            parent = self._barren.pop(page.parent, None) if page.parent else None
            series += parent.series if parent else []
            return [name for name in series if self._credit(name)]
        host.barren, host.run = host.barren + 1, 0
        self._barren[page.key] = _BarrenPage(added, series)
        for name in series:
            self._series[name].run += 1
        return []

    def ended_series(self, candidate: Candidate) -> str | None:
        """The series for whose sake the URL should be skipped, if there is one."""
        host = self._hosts.get(host_of(candidate.url))
        if host is None or host.barren < _FREE_WASTE + host.useful // _USEFUL_PER_WASTED:
            return None
        for name, patience in self._series_of(candidate, self._added_parts(candidate.url)).items():
            tally = self._series.get(name)
            if tally and tally.run >= patience + _earned_patience(tally):
                tally.skipped += 1
                return None if tally.skipped in _TRIES_AT else name
        return None

    def _series_of(self, candidate: Candidate, added: list[str]) -> dict[str, int]:
        """The series that a URL belongs to, each with its patience."""
        url, host = candidate.url, host_of(candidate.url)
        # A number is most often a page of a list, which says nothing of other lists.
        series = {
            f"{host} with {part} added": _PART_PATIENCE
            for part in added
            if not _NUMERIC_PART.fullmatch(part)
        }
        parent = self._barren.get(candidate.parent) if candidate.parent else None
        if parent and not set(parent.added).isdisjoint((parts := _Parts.of(url)).all):
            series[f"variants of variants under {host}/{''.join(parts.folders[:1])}"] = _PATIENCE
        has_title = len(telling_words(candidate.anchor, url)) > 1 and not parent
        series[url_pattern(url)] = _TITLED_PATIENCE if has_title else _PATIENCE
        return series

    def _added_parts(self, url: str) -> list[str]:
        """The parts without which, or with whose usual substitute, the URL is another known one."""
        parts, host = _Parts.of(url), host_of(url)
        keys = {
            key: part
            for index, part in enumerate(parts.all)
            for key in parts.keys_with(index, self._substitutes.get((host, part)))
        }
        known = (entry for entry in self._urls.find([*keys]) if entry.state != "failed")
        return sorted({keys[entry.candidate.key] for entry in known})

    def _is_declared_copy(self, page: Candidate, canonical: str | None) -> bool:
        """Whether `rel=canonical` names a known URL of which this one is a plain variant."""
        if canonical is None or url_key(canonical) == page.key:
            return False
        own, other = _Parts.of(page.url), _Parts.of(canonical)
        extra = [part for part in own.all if part not in other.all]
        missing = [part for part in other.all if part not in own.all]
        is_variant = len(set(own.folders) - set(other.folders)) <= 1 and len(missing) <= 1
        # Many sites name a list's first page as the canonical of its later ones.
        if not is_variant or not extra or all(map(_NUMERIC_PART.fullmatch, extra)):
            return False
        if self._urls.get(url_key(canonical)) is None:
            return False
        if missing and len(extra) == 1:
            self._substitutes[host_of(page.url), extra[0]] = missing[0]
        return True

    def _credit(self, name: str) -> bool:
        """Count a useful page. Returns whether URLs of the series had been skipped."""
        tally = self._series[name]
        was_skipped = tally.skipped > 0
        tally.useful += 1
        tally.run = tally.skipped = 0
        return was_skipped

    def _forget_if_full(self) -> None:
        for table in (self._hosts, self._series, self._barren, self._substitutes):
            if len(table) > _REMEMBERED:
                table.clear()


def trap_notes(urls: Urls, run: int) -> list[str]:
    """A sentence on what a run skipped, if it did."""
    series = urls.count_details(TRAP, run)
    if not series:
        return []
    named = [f"{name} ({count:,})" for name, count in islice(series.items(), _SERIES_NAMED)]
    if len(series) > _SERIES_NAMED:
        named.append(f"and {len(series) - _SERIES_NAMED:,} more series")
    return [
        f"Skipped {counted(sum(series.values()), 'URL')} as traps, since pages like them brought "
        f"nothing new: {'; '.join(named)}. To fetch them all the same, {RETRY}."
    ]


def _earned_patience(tally: _Tally) -> int:
    return min(_PATIENCE_PER_USEFUL * tally.useful, _MOST_PATIENCE)
