"""Features of a URL: its words, and the groups of similar URLs that it belongs to."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from xxhash import xxh32_intdigest

URL_GROUPS = ("host", "section", "parent_folder", "folder", "shape", "file")
GROUP_SLOTS = 1 << 16

_FILE_ENDING = re.compile(r"\.\w{2,5}$")
_INDEX_NAMES = ("", "index", "default", "home")
_WORD = re.compile(r"[^\W\d_]{2,}")
_NUMBER = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d]+(?:[-+]+[^\W\d]+)*")
_LONGEST = 300


class UrlFeatures(NamedTuple):
    """What can be told about a page from its URL alone."""

    words: str
    """The words of the last segment and the query."""
    path_words: str
    """The words of the folders above that."""
    groups: tuple[int, ...]
    """Hashes of its host, folder and so on, in the order of URL_GROUPS."""


def url_features(url: str) -> UrlFeatures:
    location, _, query = url[:_LONGEST].partition("://")[2].partition("?")
    host, _, path = location.partition("/")
    *folders, file = unquote(path).lower().split("/")
    file = _FILE_ENDING.sub("", file)
    is_index = not query and (file in _INDEX_NAMES or [file] == folders[-1:])
    if is_index:
        file = folders.pop() if folders else ""
    kind = f"{is_index} {_LETTERS.sub('a', _NUMBER.sub('0', query))[:12]}"
    groups = (
        f"host {host}",
        f"section {host} {folders[:1]}",
        f"parent {host} {folders[:-1]} {kind}",
        f"folder {host} {folders} {kind}",
        f"shape {len(folders)} {kind} {bool(_NUMBER.search(file))}",
        f"file {_NUMBER.sub('0', file)}",
    )
    slots = tuple(xxh32_intdigest(group.encode(errors="replace")) % GROUP_SLOTS for group in groups)
    words = " ".join(_WORD.findall(f"{file} {unquote(query)}")[:12])
    path_words = " ".join(_WORD.findall(" ".join(folders))[-12:])
    return UrlFeatures(words, path_words, slots)
