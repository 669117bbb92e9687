"""Whether a page says anything that its host's other pages have not said."""

import re
from urllib.parse import unquote

from salticid.core.page import PageContent
from salticid.core.url import host_of
from salticid.ml.simhash import shingles

_NEW_SHINGLES = 4
_NEW_FIGURES = 6
_NEW_ANCHORS = 4
_EXCERPT = 1500
_MOST_ANCHORS = 200
_REMEMBERED = 300_000
# As long as a shingle, so that none spans two lines: sorting a list makes nothing new.
_LINE_END = f" {'_' * 16} "

# A long run outside ASCII is a sentence in a script without spaces, which may hold a number.
_TOKEN = re.compile(r"[^\x00-\x7f\s\d]{8,}|[^\s/&=?,;:|()\[\]+_.-]+")
_DIGIT = re.compile(r"\d")
# Measurements and prices, as opposed to the numbers in a date or a time.
# It opens with a digit, and only then looks back, since that is quicker to search for.
_FIGURE = re.compile(r"\d(?<![\d.,:/-]\d)(?:\d*[.,]\d+|\d{2}|\d{4,6})(?![\d:/-]|[.,]\d)")


def telling_words(line: str, url: str) -> list[str]:
    """The words of a line, less those of the URL and those that may belong to a date or a count.

    In any language, the names of days and months stand next to numbers.
    """
    return _words_apart_from(line, _words_of(unquote(url)))


def _words_of(text: str) -> set[str]:
    return set(_TOKEN.findall(text.lower()))


def _words_apart_from(line: str, ignored: set[str]) -> list[str]:
    words = _TOKEN.findall(line.lower())
    if _DIGIT.search(line):
        numbers = [place for place, word in enumerate(words) if _DIGIT.search(word)]
        near = {place + step for place in numbers for step in (-2, -1, 0, 1)}
        words = [word for place, word in enumerate(words) if place not in near]
    return [word for word in words if word not in ignored]


class Novelty:
    """Remembers hashes of the phrases, figures and link texts that each host has shown."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def is_new(self, content: PageContent, new_anchors: list[str]) -> bool:
        """`new_anchors` are the texts of the page's links to URLs that were not known."""
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        salt, text = hash(host_of(content.url)), content.text
        if len(text) > 2 * _EXCERPT:
            text = f"{text[:_EXCERPT]}\n{text[-_EXCERPT:]}"
        anchors = [link.text for link in content.links[:_MOST_ANCHORS]]
        in_url = _words_of(unquote(content.url))
        # A filtered list's headings only repeat its URL and its links.
        echoed = in_url | _words_of(" ".join(anchors))
        lines = [content.title, *text.split("\n")]
        phrases = _LINE_END.join(" ".join(_words_apart_from(line, echoed)) for line in lines)

        new_anchors = new_anchors[:_MOST_ANCHORS]
        titles = {
            each: " ".join(_words_apart_from(each, in_url)) for each in {*anchors, *new_anchors}
        }

        def count_titles(texts: list[str]) -> int:
            return self._count_new([hash(titles[each]) for each in texts if titles[each]], salt)

        # A list, since all four must be remembered whatever the first one says.
        signs = [
            self._count_new(shingles(phrases).tolist(), salt) >= _NEW_SHINGLES,
            self._count_new([*map(hash, _FIGURE.findall(text))], salt) >= _NEW_FIGURES,
            count_titles(new_anchors) > 0,
            count_titles(anchors) >= _NEW_ANCHORS,
        ]
        return any(signs)

    def _count_new(self, hashes: list[int], salt: int) -> int:
        new = {each ^ salt for each in hashes} - self._seen
        self._seen |= new
        return len(new)
