"""Crawler traps: calendars, endless parameters and paths that grow for ever."""

import calendar
import re
from collections import Counter

from salticid.core.limits import URL_LENGTH
from salticid.core.page import PageContent
from salticid.ml.simhash import shingles

PATIENCE = 40
_MOST_PARAMETERS = 24
_MOST_REPEATS = 3
_NEW_SHINGLES = 4
_EXCERPT = 1500
_SAMPLE_EVERY = 16
_REMEMBERED = 300_000

_NUMBERED_SEGMENT = re.compile(r"(?<=/)[^/\d]*\d[^/]*")
_DIGIT = re.compile(r"\d")
# In other languages these count as words, and a calendar lasts until they have all been seen.
_DATE_WORDS = {*calendar.day_name, *calendar.day_abbr, *calendar.month_name, *calendar.month_abbr}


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
    scheme, _, host, rest = url.split("/", 3)
    path = "/" + rest.partition("?")[0]
    return f"{scheme}//{host}{_NUMBERED_SEGMENT.sub('0', path)}"


class TrapDetector:
    """Stops following a URL pattern that leads only to itself and brings no new content.

    Its pages are still fetched where a page of another pattern links to them.
    """

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}
        self._novel: dict[str, int] = {}
        self._seen: set[int] = set()

    def observe(self, content: PageContent, parent_url: str | None) -> None:
        if parent_url is None:
            return
        own, parents = url_pattern(content.url), url_pattern(parent_url)
        if own != parents and parents not in self._repeats:
            return
        if own == parents and self._skips_check(own):
            return
        if self._has_new_content(content, own):
            # A list is worth its pages if what it leads to is new.
            self._repeats.pop(parents, None)
        elif own == parents:
            self._repeats[own] = self._repeats.get(own, 0) + 1
            self._novel.pop(own, None)

    def suspects(self, url: str) -> bool:
        return bool(self._repeats) and self._repeats.get(url_pattern(url), 0) >= PATIENCE

    def _skips_check(self, own: str) -> bool:
        """A pattern that has long brought new content is only sampled, until a sample has none."""
        if len(self._novel) > _REMEMBERED:
            self._novel.clear()
        run = self._novel[own] = self._novel.get(own, 0) + 1
        return run > PATIENCE and run % _SAMPLE_EVERY != 0

    def _has_new_content(self, content: PageContent, own: str) -> bool:
        text = content.text
        if len(text) > 2 * _EXCERPT:
            text = f"{text[:_EXCERPT]} {text[-_EXCERPT:]}"
        anchors = " ".join(link.text for link in content.links[:100] if link.in_main)
        words = f"{content.title} {text} {anchors}".split()
        # Dates, counters and tokens differ on every page without saying anything.
        plain = " ".join(word for word in words if _is_content_word(word))
        salt = hash(own)
        new = {shingle ^ salt for shingle in shingles(plain).tolist()} - self._seen
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        self._seen |= new
        return len(new) >= _NEW_SHINGLES


def _is_content_word(word: str) -> bool:
    if word.strip(",.") in _DATE_WORDS:
        return False
    # A long run outside ASCII is a sentence in a script without spaces.
    is_sentence = len(word) >= 16 and not word.isascii()
    return word.isalpha() or is_sentence or not _DIGIT.search(word)
