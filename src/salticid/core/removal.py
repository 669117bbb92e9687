"""What `remove` has erased, in a form that keeps it out and does not spell it.

Names, sites and passages are known by digests. Only a glob is kept as it was typed.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import TypedDict

from msgspec import Struct

from salticid.core.patterns import glob_pattern, matches_glob
from salticid.core.text import HANGUL, UNSPACED, counted
from salticid.core.url import host_name, host_of, url_key

ERASED = "[erased]"
"""It stands where a name or a passage stood."""
REMOVED = "removed"
"""The reason for skipping a URL that is kept out."""
OPENING_WORDS = 6
"""A paragraph is known by its first words, since lists and previews cut the rest off."""

WORD = re.compile(f"[{UNSPACED}{HANGUL}]|[^\\W_{UNSPACED}{HANGUL}]+")


def digest(text: str) -> int:
    packed = text.encode(errors="replace")
    return int.from_bytes(blake2b(packed, digest_size=8).digest()) >> 1


def words_of(text: str) -> list[str]:
    return [word.casefold() for word in WORD.findall(text)]


def digest_of_words(words: Sequence[str]) -> int:
    return digest(" ".join(words))


def digest_of_name(name: str) -> int:
    """The same for two spellings that differ only in case, spaces or a leading @."""
    plain = unicodedata.normalize("NFC", name).casefold().strip().removeprefix("@")
    return digest(" ".join(plain.split()))


def openings_of(text: str) -> set[int]:
    """One for each paragraph that is long enough to be told from other people's."""
    paragraphs = (words_of(line)[:OPENING_WORDS] for line in text.splitlines())
    return {digest_of_words(words) for words in paragraphs if len(words) == OPENING_WORDS}


class Erased(TypedDict):
    """How much `remove` erases. `mentions` are the other pages and posts that lose the name."""

    pages: int
    posts: int
    forms: int
    records: int
    mentions: int


class Spelling(Struct, frozen=True, array_like=True):
    """A name as a run of words, whatever stands between them."""

    first: int
    length: int
    whole: int


class Namesake(Struct, frozen=True, array_like=True):
    """Another person's name that holds the erased one's words, as "Ann Lee" holds "Ann"."""

    words_before: int
    length: int
    words: int
    name: int


class Name(Struct, omit_defaults=True):
    """An author."""

    whole: int
    spellings: list[Spelling]
    namesakes: set[Namesake] = set()
    is_word: bool = False
    """In lower case it is an ordinary word, such as "will", and stays."""

    @staticmethod
    def of(name: str) -> "Name":
        runs = {tuple(words) for words in map(words_of, written_forms(name)) if words}
        spellings = [Spelling(digest(run[0]), len(run), digest_of_words(run)) for run in runs]
        return Name(digest_of_name(name), spellings)

    def is_of(self, author: object) -> bool:
        return isinstance(author, str) and digest_of_name(author) == self.whole

    def namesakes_among(self, authors: Iterable[str]) -> set[Namesake]:
        found = set()
        for author in (each for each in authors if not self.is_of(each)):
            words = words_of(author)
            for start in range(len(words)):
                runs = ((words[start : start + each.length], each) for each in self.spellings)
                if any(digest_of_words(run) == each.whole for run, each in runs):
                    digests = digest_of_words(words), digest_of_name(author)
                    found.add(Namesake(start, len(words), *digests))
        return found


def written_forms(name: str) -> set[str]:
    """With its accents joined or apart, and if it is Latin, without them, as in an address."""
    joined, apart = (unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
    bare = "".join(letter for letter in apart if not unicodedata.combining(letter))
    return {joined, apart, bare if bare.isascii() else joined}


class Removal(Struct, dict=True, omit_defaults=True):
    """One entry of the list. With a name, its site and its glob only say where that is erased."""

    site: int | None = None
    glob: str | None = None
    key: int | None = None
    """Of the glob, if that is a URL."""
    name: Name | None = None
    urls: set[int] = set()
    """The keys of what went with it, such as a member's profile or a thread's later pages."""
    shown_on: set[int] = set()
    """The keys of the pages that stay, but showed a post that was erased."""
    openings: set[int] = set()

    @property
    def identity(self) -> int:
        return digest(repr((self.site, self.glob, self.name and self.name.whole)))

    @property
    def edits_pages(self) -> bool:
        return bool(self.name or self.shown_on)

    def covers(self, url: str) -> bool:
        """Whether the URL is on its site, and fits its glob."""
        if self.site is None and self.glob is None:
            return True
        if url.count("/") < 3:
            return False
        if self.site is not None and self.site not in _sites_of(host_of(url), host_name(url)):
            return False
        if self._pattern is None or matches_glob(self._pattern, url):
            return True
        return self.key is not None and self.key == url_key(url)

    def erases(self, url: str) -> bool:
        """Whether all that is at the URL goes."""
        if self.name is None and self.covers(url):
            return True
        return bool(self.urls) and url_key(url) in self.urls

    def shows_posts(self, url: str) -> bool:
        return url_key(url) in self.shown_on

    def erases_work(self, author: object, url: str) -> bool:
        """Whether something by this author at this URL goes."""
        return self.covers(url) and (self.name is None or self.name.is_of(author))

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        return glob_pattern([self.glob] if self.glob else [])


@lru_cache(maxsize=4096)
def _sites_of(*hosts: str) -> frozenset[int]:
    """The digests of the hosts, and of all that they lie under."""
    labels = (host.split(".") for host in hosts)
    return frozenset(digest(".".join(each[at:])) for each in labels for at in range(len(each)))


def erased_in_words(erased: Erased) -> str:
    """Such as "2 pages, 14 posts, the name from 3 more"."""
    counts = {"page": erased["pages"], "post": erased["posts"]}
    counts |= {"form": erased["forms"], "record": erased["records"]}
    parts = [counted(number, noun) for noun, number in counts.items() if number]
    if mentions := erased["mentions"]:
        parts.append(f"the name from {mentions:,} more")
    return ", ".join(parts) or "what an unfinished removal has left"
