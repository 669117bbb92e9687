"""What passes between a tab and whoever fetches for it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple


class Ask(NamedTuple):
    """A request that a page's scripts make."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes | None
    is_script: bool
    """Whether it is for code, as opposed to data."""


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    content: bytes


Load = Callable[[Ask], Awaitable[Answer | None]]
"""Gives None for a request that is refused, or that failed."""


class CrashError(Exception):
    """The browser, or its process for one page, died."""


class StuckError(Exception):
    """The scripts left no page that can be read. The message says why."""
