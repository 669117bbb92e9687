"""Archiving a response that repeats an earlier one as a revisit record, without its body."""

from contextlib import suppress
from typing import NamedTuple

from salticid.core.errors import SalticidError
from salticid.core.fetch import REDIRECT_STATUSES, Response
from salticid.core.warc import form_data_of, parse_response, record_fields, revisit_record
from salticid.page.page import content_of
from salticid.store.folder import Store

NOT_MODIFIED = 304
_NEWEST = 2**63 - 1
# Two, since a rendered page follows the one that the site sent.
_EARLIER = (
    "SELECT id FROM responses WHERE key = ? AND id < ? AND status = ? AND original IS NULL"
    " ORDER BY fetched_at DESC, id DESC LIMIT 2"
)
# The headers that change how a body is read or may be used. Most others differ on each request.
_MEANINGFUL = ("content-type", "content-language", "content-usage", "content-signal", "location")
_MEANINGFUL_PREFIXES = ("x-robots", "tdm-")


class Revisit(NamedTuple):
    """How a response that repeats another is archived."""

    original: int
    record: bytes
    """Empty for a rendered page, since the revisit of what the site sent stands for both."""


def find_revisit(
    store: Store, key: int, status: int, record: bytes, before: int = _NEWEST
) -> Revisit | None:
    """None unless the response in `record` repeats the latest earlier one from its URL."""
    if status in REDIRECT_STATUSES:  # pywb does not replay the revisit of one
        return None
    wanted = 200 if status == NOT_MODIFIED else status
    earlier = store.db.execute(_EARLIER, (key, before, wanted)).fetchall()
    if not earlier:
        return None
    # If the earlier record cannot be read, this one is kept whole.
    with suppress(SalticidError, ValueError):
        kind, response = record_fields(record)["WARC-Type"], parse_response(record)
        for (number,) in earlier:
            original = store.archive.record(number)
            if record_fields(original)["WARC-Type"] != kind:
                continue
            is_same = status == NOT_MODIFIED or _is_same(response, parse_response(original))
            if not is_same or form_data_of(record) or form_data_of(original):
                break
            is_rendered = kind == "conversion"
            return Revisit(
                number, b"" if is_rendered else revisit_record(response, record, original)
            )
    return None


def _is_same(one: Response, other: Response) -> bool:
    """A server that compresses on the fly may pack the same content differently each time."""
    if _meaningful_headers(one) != _meaningful_headers(other):
        return False
    return one.body == other.body or content_of(one, "file") == content_of(other, "file")


def _meaningful_headers(response: Response) -> list[tuple[str, str]]:
    return sorted(
        (name, value)
        for name, value in response.headers
        if name in _MEANINGFUL or name.startswith(_MEANINGFUL_PREFIXES)
    )
