"""From a response, fresh or from the archive, to a page."""

from datetime import datetime
from typing import TypeVar

from salticid.core.fetch import Purpose, Response
from salticid.net import compression, media
from salticid.page.page import ParsedPage

PageType = TypeVar("PageType", bound=ParsedPage)


def content_of(response: Response, purpose: Purpose = "page") -> bytes:
    """The body unpacked, or FetchError if that takes it past its cap."""
    media_type = media.media_type(response.header("content-type"))
    cap = media.body_cap(purpose, media_type, response.body)
    content = compression.unpack(response.body, response.header("content-encoding"), cap)
    if len(content) > cap and purpose != "robots":
        raise compression.too_large(cap)
    return content


def parse(response: Response, page_type: type[PageType]) -> PageType:
    fetched_at = datetime.fromisoformat(response.fetched_at)
    return page_type(content_of(response), response.url, response.header_map(), fetched_at)
