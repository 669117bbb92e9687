"""Who the members are, and what replaces each under the collection's key."""

import hmac
import html
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from os.path import commonprefix
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from salticid.core.errors import SalticidError, UsageError
from salticid.core.url import origin_of
from salticid.crawlers.forum.pseudonyms.names import NameFinder
from salticid.crawlers.forum.store.reading import ForumReader, Member
from salticid.export.base import Export, MarkdownDocument
from salticid.store.folder import Store

KEY_FILE = "pseudonyms.key"
LIMITS = (
    "Pseudonyms do not make anyone anonymous. A post's URL, or a search for its words, still leads "
    "to its author. Nicknames, misspelled names and other personal details stay as they are."
)
_KEY_BYTES = 32
_DIGITS = 12
_THREADS_OF_A_WORD = 3
_PROFILE = "https://profile.invalid/"
_REST_OF_URL = r"[^\s\"'<>)\]]*+"
_LINK = re.compile(r'<a [^>]*?href="([^"]+)"[^>]*>(?:<\w+>)*@?([^<]{1,40})<')
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+\\-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_HANDLE = re.compile(r"(?<=(?<!\w)[@＠])(?!member-)\w(?:[\w.\\-]{0,38}\w)?")
_ESCAPED_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F])+(?:[\w%+-]*%[89A-F][0-9A-F])?", re.I)
_NAME_FIELDS = ("author", "to_author")
_WITHOUT_NAMES = re.compile(r"date|date_text|published|language|kind|evidence|\w+_at")


class Pseudonyms:
    """The same name gives the same pseudonym in every export of one collection."""

    def __init__(self, store: Store) -> None:
        members = ForumReader(store.db).members()
        if not members:
            raise UsageError(
                f"{store.folder} has no posts with authors, so --pseudonymize knows no names; "
                "collect the forum with `salticid forum`"
            )
        self._key = _key_in(store.folder)
        self._owners = {member.url: member.name for member in members if member.url}
        self._profile = _profile_pattern(members)
        self._finder = NameFinder({*(member.name for member in members), *self._named(store)})
        self._ordinary = self._ordinary_words(store)

    def applied_to(self, export: Export[Any]) -> Export[Any]:
        def documents(*given: Any) -> Iterator[MarkdownDocument]:
            for document in export.documents(*given):
                yield MarkdownDocument._make(map(self._in_text, document))

        return export._replace(
            records=lambda *given: map(self._in_value, export.records(*given)), documents=documents
        )

    def _pseudonym(self, name: str) -> str:
        return f"member-{self._digest(name)[:_DIGITS]}"

    def _digest(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(errors="replace"), "sha256").hex()

    def _in_value(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self._in_value(each, name) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._in_value(each, field) for each in value]
        if not isinstance(value, str) or not value or _WITHOUT_NAMES.fullmatch(field):
            return value
        if field in _NAME_FIELDS:
            return self._pseudonym(value)
        if field in ("author_id", "hash"):  # either would let a guess be checked
            return self._digest(f"{field} {value}")[:16]
        return self._in_text(value)

    def _in_text(self, text: str) -> str:
        text = self._profile.sub(self._in_place_of_profile, text)
        if "@" in text:
            text = _ADDRESS.sub(self._in_place_of_address, text)
        if "%" in text:
            text = _ESCAPED_LETTERS.sub(self._in_place_of_escaped, text)
        text = self._finder.replace(text, self._pseudonym, self._ordinary)
        return _HANDLE.sub(lambda handle: self._pseudonym(handle[0].replace("\\", "")), text)

    def _in_place_of_profile(self, found: re.Match[str]) -> str:
        url = html.unescape(found[0])
        return _PROFILE + self._pseudonym(self._owners.get(url, url))

    def _in_place_of_address(self, found: re.Match[str]) -> str:
        address = found[0].replace("\\", "")
        return self._pseudonym(address if address in self._finder.names else address.lower())

    def _in_place_of_escaped(self, found: re.Match[str]) -> str:
        """Part of a URL in another script."""
        text = unquote(found[0])
        return text if any(self._finder.find(text)) else found[0]

    def _named(self, store: Store) -> Iterator[str]:
        """Members who are quoted or linked to, though no post of theirs was collected."""
        for quotes, body in store.db.execute("SELECT quotes, unpack(html) FROM posts"):
            yield from filter(None, (quote["author"] for quote in msgspec.json.decode(quotes)))
            for url, text in _LINK.findall(body):
                if self._profile.match(url) and "/" not in text:
                    yield html.unescape(text).strip()

    def _ordinary_words(self, store: Store) -> set[str]:
        """The names that are written in small letters in threads where that member is not."""
        threads: dict[str, set[int]] = defaultdict(set)
        query = "SELECT thread, json_group_array(author), group_concat(text, char(10)) FROM posts"
        for thread, authors, text in store.db.execute(f"{query} GROUP BY thread"):
            present = set(msgspec.json.decode(authors))
            for start, end, name in self._finder.find(text):
                is_word = text[start:end].islower() and text[start - 1 : start] != "@"
                if is_word and name not in present and len(threads[name]) < _THREADS_OF_A_WORD:
                    threads[name].add(thread)
        return {name for name, found in threads.items() if len(found) == _THREADS_OF_A_WORD}


def _profile_pattern(members: list[Member]) -> re.Pattern[str]:
    """Matches the link to any profile, by what the authors' links have in common."""
    starts: dict[str, list[str]] = defaultdict(list)
    for _, member_id, url in members:
        if url:
            end = url.rfind(member_id) if member_id and member_id in url else len(url)
            start = url[: max(end, len(origin_of(url)) + 1)]
            starts[re.sub(r"[^/=]*$", "", start)].append(start)
    patterns: set[str] = set()
    for folder, found in starts.items():
        # Profiles such as /user-5.html lie beside the forum's other pages.
        is_root = folder == f"{origin_of(folder)}/"
        shared = commonprefix(found) if is_root else folder  # noqa: RUF071 (by characters)
        is_distinct = shared != f"{origin_of(shared)}/"
        own = (url for _, _, url in members if url and url.startswith(folder))
        patterns.update([shared] if is_distinct else own)
    addresses = (re.escape(each.partition("://")[2]) for each in sorted(patterns))
    either = "|".join(addresses).replace(r"\&", "&(?:amp;)?") or "(?!)"
    return re.compile(rf"https?://(?:{either}){_REST_OF_URL}")


def _key_in(folder: Path) -> bytes:
    path = folder / KEY_FILE
    if not path.exists():
        path.touch(0o600, exist_ok=False)
        path.write_text(secrets.token_hex(_KEY_BYTES))
    key = path.read_bytes().strip()
    if len(key) < _KEY_BYTES:
        raise SalticidError(f"{path} is damaged; restore it, or delete it to get new pseudonyms")
    return key
