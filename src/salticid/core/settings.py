"""What the user asked of one run."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from salticid.core.errors import UsageError
from salticid.core.url import Logins
from salticid.core.version import __version__

USER_AGENT = f"salticid/{__version__}"
MOST_WORKERS = 256

Render = Literal["never", "auto", "always"]

_SECONDS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_AMOUNT = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([a-z]*)\s*")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OWN_HEADERS = ("Accept-Encoding", "Connection", "Content-Length", "Host", "Transfer-Encoding")


class Bounds(Struct, frozen=True):
    """Which links may be followed."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    same_site: bool = False
    max_depth: int | None = None
    allow_private: bool = False
    trust_seeds: bool = True
    blocklist: str | None = None
    """The path of a file of hosts that are never contacted."""
    reset: bool = False
    """These bounds replace the stored ones, instead of changing only what they name."""

    def __post_init__(self) -> None:
        if self.max_depth is not None and self.max_depth < 0:
            raise UsageError(f"--max-depth must be 0 or more, not {self.max_depth}")

    def of_one_site(self) -> "Bounds":
        """Without what concerns a whole crawl, or only one run."""
        return replace(self, blocklist=None, trust_seeds=True, reset=False)

    def applied_to(self, stored: "Bounds") -> "Bounds":
        """The stored bounds, with what these name. A stranger inherits no private addresses."""
        if self.reset:
            return replace(self, reset=False)
        return Bounds(
            include=self.include or stored.include,
            exclude=self.exclude or stored.exclude,
            same_site=self.same_site or stored.same_site,
            max_depth=stored.max_depth if self.max_depth is None else self.max_depth,
            allow_private=self.allow_private or (stored.allow_private and self.trust_seeds),
            trust_seeds=self.trust_seeds,
            blocklist=self.blocklist or stored.blocklist,
        )


class Budget(Struct, frozen=True):
    """When a run must stop."""

    requests: int | None = None
    seconds: float | None = None
    size: float | None = None

    def __post_init__(self) -> None:
        if self.requests is not None and self.requests < 1:
            raise UsageError(f"--max-pages must be 1 or more, not {self.requests}")

    @property
    def unlimited(self) -> bool:
        return self.requests is None and self.seconds is None and self.size is None


class HttpSettings(Struct, frozen=True):
    """How requests are made."""

    delay: float = 1.0
    proxy: str | None = None
    user_agent: str = USER_AGENT
    cookies: Path | None = None
    contact: str | None = None

    def __post_init__(self) -> None:
        if not (math.isfinite(self.delay) and self.delay >= 0):
            raise UsageError(f"--delay must be 0 or more seconds, not {self.delay}")
        if not (self.user_agent.strip() and self.user_agent.isprintable()):
            raise UsageError("--user-agent must be one line of text, such as 'mybot/1.0'")
        if self.contact is not None and not (self.contact.strip() and self.contact.isprintable()):
            raise UsageError("--contact must be one line of text, such as me@example.org")

    @property
    def identity(self) -> str:
        """The User-Agent header."""
        return f"{self.user_agent} ({self.contact.strip()})" if self.contact else self.user_agent


@dataclass(frozen=True, repr=False)
class Secrets:
    """The user's headers and logins. They must never be stored or shown."""

    headers: dict[str, str] = field(default_factory=dict)
    logins: Logins = field(default_factory=dict)
    netrc: bool = False
    """Whether the user's `.netrc` is read."""


class Settings(Struct, frozen=True):
    """The options that all crawling commands share."""

    bounds: Bounds = Bounds()
    budget: Budget = Budget()
    http_settings: HttpSettings = HttpSettings()
    secrets: Secrets = Secrets()
    retry_failed: bool = False
    refresh: bool = False
    full: bool = False
    workers: int | None = None
    ray: str | None = None
    """The address of the Ray cluster on which the workers run, or `local`."""
    render: Render = "auto"

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise UsageError(f"--workers must be from 1 to {MOST_WORKERS}, not {self.workers}")
        if self.full and not self.refresh:
            raise UsageError("--full is a kind of refresh; add --refresh")
        if self.render not in get_args(Render):
            raise UsageError(f"--render must be never, auto or always, not {self.render!r}")


def parse_headers(given: str | Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """Headers by name, from lines like `Name: value`. An error never quotes one."""
    if isinstance(given, Mapping):
        given = [f"{name}: {value}" for name, value in given.items()]
    headers: dict[str, str] = {}
    for line in [given] if isinstance(given, str) else given:
        name, colon, value = (part.strip() for part in str(line).partition(":"))
        if not (colon and _HEADER_NAME.fullmatch(name) and value.isprintable()):
            raise UsageError("--header must be one line like 'Name: value'")
        name = name.title()
        if name == "User-Agent":
            raise UsageError("--header cannot set User-Agent; use --user-agent")
        if name in _OWN_HEADERS:
            raise UsageError(f"--header cannot set {name}, which salticid sets itself")
        separator = "; " if name == "Cookie" else ", "
        headers[name] = f"{headers[name]}{separator}{value}" if name in headers else value
    return headers


def parse_duration(value: str | float | None) -> float | None:
    """Seconds, from a number or from text such as `2h` or `1h30m`."""
    return _parse_amount(value, _SECONDS, "--max-time", "90s, 30m or 2h")


def parse_size(value: str | float | None) -> float | None:
    """Bytes, from a number or from text such as `5GB`."""
    return _parse_amount(value, _BYTES, "--max-size", "500MB or 5GB")


def _parse_amount(
    value: str | float | None, units: dict[str, int], option: str, examples: str
) -> float | None:
    if value is None:
        return None
    if isinstance(value, str):
        text = value.lower()
        parts = _AMOUNT.findall(text)
        understood = not _AMOUNT.sub("", text) and all(unit in units for _, unit in parts)
        amount = sum(float(number) * units[unit] for number, unit in parts) if understood else 0.0
    else:
        amount = value
    if not amount > 0:
        raise UsageError(f"{option} cannot be {value!r}; write it like {examples}")
    return amount
