"""Blocklists: the hosts that a user wants no request sent to."""

import re
from collections.abc import Iterable
from pathlib import Path

from salticid.core.errors import UsageError
from salticid.core.files import read_user_text
from salticid.core.lists import LineError, read_list
from salticid.core.url import host_name, web_url

# A line of a hosts file: the address that it points its names at, the names, and a comment.
_HOSTS_LINE = re.compile(
    r"^[ \t]*+(?:0|0\.0\.0\.0|127\.[\d.]+|255\.[\d.]+|[\da-f]*:[\da-f]*:[\da-f:]*(?:%\w+)?)"
    r"[^\S\n]++([^#\n]*+).*",
    re.IGNORECASE | re.MULTILINE,
)
_LOCAL_NAMES = ("localhost.localdomain", "0.0.0.0")
# An ad blocker's comments and its marks around a host, and wildcards before one.
_FILTER_MARKS = re.compile(
    r'^[ \t]*+!.*|[ \t]!.*|(?<![^\s,;"])(?:\|\||\*?\.)(?=\w)|\^(?![^\s,;"])', re.MULTILINE
)
_PLAIN_NAME = re.compile(r"(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]*")


class Blocklist:
    """A set of blocked hosts. A listed host also blocks the hosts under it."""

    def __init__(self, hosts: Iterable[str] = ()) -> None:
        self.hosts = frozenset(hosts)

    def match(self, url: str) -> str | None:
        """The entry that blocks the URL, if one does."""
        name = host_name(url).rstrip(".") if self.hosts else ""
        while name and name not in self.hosts:
            name = name.partition(".")[2]
        return name or None


def read_blocklist(path: Path) -> Blocklist:
    """Reads the hosts format, an ad blocker's `||host^`, or a list or table of hosts or URLs."""
    text = _FILTER_MARKS.sub("", _HOSTS_LINE.sub(_blocked_names, read_user_text(path)))
    hosts = set()
    for line, address in read_list(text, str(path), of_hosts=True):
        if not (host := _host(address)):
            raise LineError(str(path), line, address, "names no host; mend or remove it")
        hosts.add(host)
    if not hosts:
        raise UsageError(f"{path} holds no hosts; put a host or a URL on each line")
    return Blocklist(hosts)


def _blocked_names(line: re.Match[str]) -> str:
    """The names on a line of a hosts file, without those of the machine itself."""
    return " ".join(name for name in line[1].split() if "." in name and name not in _LOCAL_NAMES)


def _host(address: str) -> str | None:
    if _PLAIN_NAME.fullmatch(address):
        return address
    url = web_url("http://unused/", address if "://" in address else f"http://{address}")
    return host_name(url).rstrip(".") if url else None
