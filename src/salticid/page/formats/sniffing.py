"""A body's format, by its content type and its first bytes."""

import re
from typing import Literal

from salticid.core.errors import UnreadableError
from salticid.net import media
from salticid.page.encoding import BYTE_ORDER_MARKS

Format = Literal["html", "text", "pdf", "office", "mhtml"]

_SNIFFED_BYTES = 1024
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
_MAX_CONTROL_SHARE = 0.03
_UNTYPED = frozenset({"", "*/*", "application/octet-stream", "application/unknown"})
_TAG = re.compile(rb"<(?:!doctype|!--|\?xml|/[a-z]\w{0,10}>|html|body|br|p>|a\s)", re.IGNORECASE)
_OPENS_WITH_TAG = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*+<[a-z!?]", re.IGNORECASE)
_PDF = re.compile(rb"^\s{0,3}%PDF-\d", re.MULTILINE)


def format_of(body: str | bytes, content_type: str) -> Format:
    """Raises `UnreadableError` for binary data of any other format."""
    media_type = media.media_type(content_type)
    says_markup = "html" in media_type or ("xml" in media_type and "office" not in media_type)
    if isinstance(body, str):
        return "html" if says_markup or media_type in _UNTYPED else "text"
    start = body[:_SNIFFED_BYTES]
    opens_with_tag = _OPENS_WITH_TAG.match(start) is not None
    if not opens_with_tag:
        if media.is_office(media_type, start):
            return "office"
        if media.is_mhtml(media_type, start):
            return "mhtml"
        if media_type == "application/pdf" or _PDF.search(start):
            return "pdf"
        controls = len(start) - len(start.translate(None, _CONTROLS))
        if start.startswith(BYTE_ORDER_MARKS[1:]) or "utf-16" in content_type.lower():
            start = start[2:].replace(b"\0", b"")
        elif controls > max(1, _MAX_CONTROL_SHARE * len(start)):
            raise UnreadableError(f"binary data ({media_type or 'no content type'}), not a page")
    if media_type in _UNTYPED or media.names_document(media_type):
        return "html" if opens_with_tag or _TAG.search(start) else "text"
    return "html" if says_markup else "text"
