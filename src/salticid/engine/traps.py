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


def family(url: str) -> str:
    """The URL without what varies among pages that one script makes."""
    scheme, _, host, rest = url.split("/", 3)
    path = "/" + rest.partition("?")[0]
    return f"{scheme}//{host}{_NUMBERED_SEGMENT.sub('0', path)}"


class Traps:
    """Starves a family of URLs that only leads to itself and has stopped saying anything new.

    Its pages are still fetched where a page outside the family links to them.
    """

    def __init__(self) -> None:
        self._barren: dict[str, int] = {}
        self._fruitful: dict[str, int] = {}
        self._said: set[int] = set()

    def observe(self, reading: PageContent, parent_url: str | None) -> None:
        if parent_url is None:
            return
        own, parents = family(reading.url), family(parent_url)
        if own != parents and parents not in self._barren:
            return
        if own == parents and self._is_spared(own):
            return
        if self._says_something_new(reading, own):
            # A list is worth its pages if what it leads to is new.
            self._barren.pop(parents, None)
        elif own == parents:
            self._barren[own] = self._barren.get(own, 0) + 1
            self._fruitful.pop(own, None)

    def suspects(self, url: str) -> bool:
        return bool(self._barren) and self._barren.get(family(url), 0) >= PATIENCE

    def _is_spared(self, own: str) -> bool:
        """A family that has long said new things is only sampled, until a sample says nothing."""
        if len(self._fruitful) > _REMEMBERED:
            self._fruitful.clear()
        run = self._fruitful[own] = self._fruitful.get(own, 0) + 1
        return run > PATIENCE and run % _SAMPLE_EVERY != 0

    def _says_something_new(self, reading: PageContent, own: str) -> bool:
        text = reading.text
        if len(text) > 2 * _EXCERPT:
            text = f"{text[:_EXCERPT]} {text[-_EXCERPT:]}"
        anchors = " ".join(link.text for link in reading.links[:100] if link.in_main)
        words = f"{reading.title} {text} {anchors}".split()
        # Dates, counters and tokens differ on every page without saying anything.
        plain = " ".join(word for word in words if _says_something(word))
        salt = hash(own)
        new = {shingle ^ salt for shingle in shingles(plain).tolist()} - self._said
        if len(self._said) > _REMEMBERED:
            self._said.clear()
        self._said |= new
        return len(new) >= _NEW_SHINGLES


def _says_something(word: str) -> bool:
    if word.strip(",.") in _DATE_WORDS:
        return False
    # A long run outside ASCII is a sentence in a script without spaces.
    is_sentence = len(word) >= 16 and not word.isascii()
    return word.isalpha() or is_sentence or not _DIGIT.search(word)
