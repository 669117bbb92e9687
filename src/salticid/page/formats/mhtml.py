"""A page that a browser saved as one file, in MIME's multipart form (RFC 2557)."""

from contextlib import suppress
from datetime import UTC
from email import message_from_bytes
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from salticid.core.errors import UnreadableError
from salticid.core.text import timestamp
from salticid.core.url import web_url


class SavedPage(NamedTuple):
    """The page itself, without its images and styles."""

    body: bytes
    content_type: str
    url: str | None
    saved_at: str | None


def read_mhtml(body: bytes, content_type: str = "") -> SavedPage:
    head = f"Content-Type: {content_type}\n\n".encode() if body.lstrip()[:2] == b"--" else b""
    message = message_from_bytes(head + body.removeprefix(b"\xef\xbb\xbf").lstrip())
    pages = [part for part in message.walk() if "html" in part.get_content_subtype()]
    # Frames are parts too. The page is the one that `start` names, or else the first.
    start = message.get_param("start")
    page = next((each for each in pages if start and each["content-id"] == start), None)
    if page is None and pages:
        page = pages[0]
    # A file that is cut short among its images still has its page.
    is_cut = message.is_multipart() and message.defects and page is list(message.walk())[-1]
    if page is None or is_cut or not isinstance(html := page.get_payload(decode=True), bytes):
        raise UnreadableError("the MHTML file is damaged or cut short")
    location = "".join(str(page["content-location"] or "").split())
    charset = page.get_content_charset()
    content_type = f"text/html; charset={charset}" if charset else "text/html"
    return SavedPage(html, content_type, web_url(location, location), _date_of(message))


def _date_of(message: Message) -> str | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(str(message["date"]))
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC))
    return None
