"""The path and the options that the calls of `Collection` share."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from pathlib import Path
from threading import Event
from typing import Literal, TypedDict

from salticid.core.blocklist import read_blocklist
from salticid.core.errors import UsageError
from salticid.core.page import Keep
from salticid.core.progress import Progress
from salticid.core.settings import (
    USER_AGENT,
    Bounds,
    Budget,
    HttpSettings,
    Render,
    Secrets,
    Settings,
    parse_duration,
    parse_headers,
    parse_size,
)
from salticid.core.url import Logins
from salticid.engine.workers.cluster import check_cluster
from salticid.net.browser.base import find_chromium
from salticid.net.cookies import Cookies
from salticid.net.proxy import Proxies
from salticid.store import folder
from salticid.store.folder import storage_errors

StrPath = str | os.PathLike[str]


def refuse_others(options: Mapping[str, object], known: Set[str]) -> None:
    """Raise TypeError for an unknown keyword, which Python does not do for `**options`."""
    if unknown := options.keys() - known:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def collection_path(path: StrPath | None) -> Path:
    default = os.environ.get("SALTICID_COLLECTION") or "collection"
    return Path(default) if path is None else Path(path).expanduser()


class Base:
    """Holds the path, and refuses a folder that is no collection."""

    def __init__(self, path: StrPath | None = None) -> None:
        self.path = collection_path(path)
        with storage_errors(self.path):
            folder.check(self.path, must_exist=False)

    def close(self) -> None:
        """Let go of the loaded index. A collection that is not closed loses nothing."""
        if engine := sys.modules.get("salticid.search.engine"):  # importing it would load NumPy
            engine.release(self.path)


class RequestOptions(TypedDict, total=False):
    """The options of every call that makes requests."""

    proxy: str | None
    user_agent: str | None
    contact: str | None
    cookies: StrPath | None
    headers: str | Iterable[str] | Mapping[str, str]
    """Lines like `Name: value`, or a mapping. They go only to the hosts of the given URLs."""
    netrc: bool
    """False to leave the logins in `.netrc` unused."""
    delay: float


class InspectOptions(RequestOptions, total=False):
    """The options of `inspect`."""

    render: Render


class AuditOptions(RequestOptions, total=False):
    """The crawling options that `audit` takes."""

    blocklist: StrPath | None
    max_pages: int | None
    allow_private: bool
    stop: Event | None
    """Set it from another thread to end the run as Ctrl-C would."""
    on_progress: Callable[[Progress], None] | None
    """Called several times a second from the crawl's own thread, and once at the end."""


class TextOptions(TypedDict, total=False):
    """What of a page is its text. The collection remembers it, and a change reads all again."""

    keep: Literal["main", "all"] | None
    select: str | None
    """A CSS selector."""


class CrawlOptions(InspectOptions, AuditOptions, TextOptions, total=False):
    """Each is the command line's option of the same name."""

    max_time: str | float | None
    max_size: str | float | None
    max_depth: int | None
    include: str | Iterable[str]
    exclude: str | Iterable[str]
    same_site: bool
    reset_scope: bool
    retry_failed: bool
    workers: int | None
    ray: str | None
    refresh: bool
    full: bool
    trust_seeds: bool
    """False for seeds that came from a stranger: their hosts may then not be private."""


def paths_of(given: StrPath | Iterable[StrPath]) -> list[Path]:
    named = [given] if isinstance(given, str | os.PathLike) else given
    return [Path(path).expanduser() for path in named]


def several(value: str | Iterable[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _http_settings_from(options: RequestOptions) -> HttpSettings:
    cookies = options.get("cookies")
    http_settings = HttpSettings(
        delay=options.get("delay", 1.0),
        proxy=options.get("proxy"),
        user_agent=options.get("user_agent") or USER_AGENT,
        cookies=Path(cookies) if cookies else None,
        contact=options.get("contact") or None,
    )
    # A mistake in either should be told before a collection is made.
    Proxies(http_settings.proxy)
    Cookies(http_settings.cookies)
    return http_settings


def keep_from(options: TextOptions) -> Keep | None:
    """None if the collection's own choice holds."""
    keep, selector = options.get("keep"), options.get("select")
    if keep not in (None, "main", "all"):
        raise UsageError(f"--keep cannot be {keep!r}; say main or all")
    if selector is None:
        return None if keep is None else Keep(all=keep == "all")
    if keep is not None:
        raise UsageError("give --keep or --select, not both")
    from salticid.page.page import ParsedPage

    ParsedPage("<p>", "http://example.org/").css(selector)  # it refuses a malformed one
    return Keep(selector=selector)


def _checked_blocklist(path: StrPath | None) -> str | None:
    if path is None:
        return None
    read_blocklist(Path(path))
    return str(Path(path).resolve())


def settings_from(options: CrawlOptions, logins: Logins | None = None) -> Settings:
    """`logins` are those that `typed_url` took out of the user's URLs."""
    refuse_others(options, CrawlOptions.__optional_keys__)
    if options.get("render") == "always":
        find_chromium()
    if ray := options.get("ray"):
        check_cluster(ray)
    return Settings(
        bounds=Bounds(
            include=several(options.get("include", ())),
            exclude=several(options.get("exclude", ())),
            same_site=options.get("same_site", False),
            max_depth=options.get("max_depth"),
            allow_private=options.get("allow_private", False),
            trust_seeds=options.get("trust_seeds", True),
            blocklist=_checked_blocklist(options.get("blocklist")),
            reset=options.get("reset_scope", False),
        ),
        budget=Budget(
            requests=options.get("max_pages"),
            seconds=parse_duration(options.get("max_time")),
            size=parse_size(options.get("max_size")),
        ),
        http_settings=_http_settings_from(options),
        secrets=Secrets(
            parse_headers(options.get("headers") or ()), logins or {}, options.get("netrc", True)
        ),
        retry_failed=options.get("retry_failed", False),
        refresh=options.get("refresh", False),
        full=options.get("full", False),
        workers=options.get("workers"),
        ray=options.get("ray"),
        render=options.get("render", "auto"),
    )
