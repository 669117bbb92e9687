"""A user's list of hosts to keep away from."""

import re
from collections.abc import Iterable
from pathlib import Path

from salticid.model.errors import UsageError
from salticid.model.files import read_user_text
from salticid.model.url import host_name, web_url

# What the first column of a hosts file points its names at.
_SINKS = re.compile(r"0|[\d.]+|[\da-f]*:[\da-f:]*(?:%\w+)?", re.IGNORECASE)
_HOUSEKEEPING = re.compile(r"localhost(?:\.localdomain)?|local|broadcasthost|ip6-.*|0\.0\.0\.0")
_PLAIN_NAME = re.compile(r"(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]*")
_COMMENT = re.compile(r"(?:^|\s)[#!].*")


class Blocklist:
    """A listed host also blocks the hosts under it."""

    def __init__(self, hosts: Iterable[str] = ()) -> None:
        self.hosts = frozenset(hosts)

    def match(self, url: str) -> str | None:
        """The entry that blocks the URL, if one does."""
        name = host_name(url).rstrip(".") if self.hosts else ""
        while name and name not in self.hosts:
            name = name.partition(".")[2]
        return name or None


def read_blocklist(path: Path) -> Blocklist:
    """The hosts format, or a host or URL on each line. Lines above the first host are a title."""
    hosts: set[str] = set()
    for number, line in enumerate(read_user_text(path).splitlines(), 1):
        words = _COMMENT.sub("", line).strip(' \t,;"').split()
        if len(words) > 1 and _SINKS.fullmatch(words[0]):
            words = [word for word in words[1:] if not _HOUSEKEEPING.fullmatch(word)]
        names = [_host(word) for word in words]
        if all(names):
            hosts.update(filter(None, names))
        elif hosts or any(names):
            raise UsageError(f"{path}, line {number}: {line[:80]!r} is no host; mend or remove it")
    if not hosts:
        raise UsageError(f"{path} holds no hosts; put a host or a URL on each line")
    return Blocklist(hosts)


def _host(word: str) -> str | None:
    word = word.removeprefix("||").removesuffix("^").removeprefix("*").removeprefix(".")
    if _PLAIN_NAME.fullmatch(word):
        return word
    url = web_url("http://unused/", word if "://" in word else f"http://{word}")
    name = host_name(url).rstrip(".") if url else ""
    return name if "." in name or ":" in name else None
