"""Naming URLs by their site or by a glob, as options do."""

import fnmatch
import re
from collections.abc import Container, Iterable
from urllib.parse import unquote

from salticid.core.errors import UsageError
from salticid.core.url import host_name, host_of, typed_url


def site_name(host: str) -> str:
    bare = host.removeprefix("www.")
    return bare if "." in bare else host


def typed_site(text: str) -> str:
    """The site that a person named, by its host or by its front page."""
    url = typed_url(text)
    if url.split("/", 3)[3] or "*" in text:
        raise UsageError(
            f"--site takes a host, such as example.org, and {text!r} is more than that"
        )
    return site_name(host_of(url))


def enclosing_site(host: str, sites: Container[str]) -> str | None:
    """The nearest of the sites that is the host, or that the host lies under."""
    while host and host not in sites:
        host = host.partition(".")[2]
    return host or None


def is_on_site(url: str, sites: Container[str]) -> bool:
    """A site that names no port stands for every port."""
    hosts = (host_of(url), host_name(url)) if "://" in url else ()
    return any(enclosing_site(host, sites) for host in hosts)


def glob_pattern(globs: Iterable[str]) -> re.Pattern[str] | None:
    expression = "|".join(map(fnmatch.translate, globs))
    return re.compile(expression) if expression else None


def matches_glob(globs: re.Pattern[str], url: str) -> bool:
    """A glob may be written for the whole URL, for it without its scheme, or for its path."""
    for spelling in {url, unquote(url)}:
        address = spelling.partition("://")[2]
        if any(map(globs.match, (spelling, address, "/" + address.partition("/")[2]))):
            return True
    return False
