"""`Request`: a URL that a crawler asks for, with the data that travels along."""

import math
from typing import Any

from msgspec import Struct, msgpack

from salticid.core.crawl import Candidate, FetchedPage, Source
from salticid.core.errors import UsageError

_TUPLE = 1  # our MessagePack extension type, since a plain array would come back as a list
_SCALARS = (type(None), bool, int, float, str, bytes)


class TypedMeta(Struct, frozen=True):
    """The base of a `meta` with named fields. The crawler names its class in `meta_type`."""


class Request:
    """A URL to fetch. A URL that the crawler has asked for before is dropped, unless `again`.

    `meta` comes back with the page, also after a kill, so it must be plain data: None, bool, int,
    float, str and bytes, in lists, tuples and dicts. A higher `priority` is fetched sooner.
    """

    candidate: Candidate
    """The request's entry in the queue. Only a request that the engine hands back has one."""
    fetched: FetchedPage
    """The page that came of the request. It is there only in `on_page`."""

    def __init__(
        self,
        url: str,
        meta: Any = None,
        *,
        priority: float = 0.0,
        again: bool = False,
        parent: int | None = None,
        depth: int | None = None,
        anchor: str = "",
        source: Source | None = None,
        form_data: str | None = None,
    ) -> None:
        if not isinstance(url, str):
            raise UsageError(f"a Request's url must be a str, not {type(url).__name__}")
        if not (hasattr(priority, "__float__") and math.isfinite(priority)):
            raise UsageError(f"a Request's priority must be a finite number, not {priority!r}")
        self.url = url
        self.meta = meta
        self.priority = float(priority)
        self.again = again
        self.parent = parent
        self.depth = depth
        self.anchor = anchor
        self.source = source
        self.form_data = form_data
        self.packed_meta()  # so that a wrong one is refused where it is made

    def __repr__(self) -> str:
        return f"Request({self.url!r}, meta={self.meta!r})"

    def packed_meta(self) -> bytes:
        meta = self.meta
        if meta is None:
            return b""
        try:
            return msgpack.encode(meta if isinstance(meta, TypedMeta) else _storable(meta))
        except (OverflowError, RecursionError, UnicodeError) as error:
            kind = type(meta).__name__
            raise UsageError(f"meta cannot be stored as this {kind}: {error}") from None


def request_of(candidate: Candidate, meta_type: Any) -> Request:
    """The request that a queue entry stands for. With no `meta_type`, it has no meta."""
    request = Request(candidate.url, priority=candidate.score, depth=candidate.depth)
    request.candidate = candidate
    request.parent, request.source = candidate.parent, candidate.source
    request.anchor, request.form_data = candidate.anchor, candidate.form_data
    if meta_type and candidate.evidence:
        request.meta = msgpack.decode(candidate.evidence, type=meta_type, ext_hook=_unpack_tuple)
    return request


def _storable(value: Any) -> Any:
    """Only what comes back from the queue exactly as it went in."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is list:
        return list(map(_storable, value))
    if kind is dict:
        return {_storable_key(key): _storable(each) for key, each in value.items()}
    if kind is tuple:
        return msgpack.Ext(_TUPLE, msgpack.encode(_storable(list(value))))
    raise UsageError(
        f"meta cannot hold a value of type {kind.__name__}, since it is stored with the queue; "
        "use None, bool, int, float, str and bytes, in lists, tuples and dicts"
    )


def _storable_key(key: Any) -> Any:
    if type(key) not in _SCALARS:
        raise UsageError(f"meta cannot hold a key of type {type(key).__name__}; use a str")
    return key


def _unpack_tuple(code: int, data: memoryview) -> tuple[Any, ...]:
    return tuple(msgpack.decode(data, ext_hook=_unpack_tuple))
