from datetime import UTC, datetime

import pytest

from salticid.crawlers.forum.extraction.view import ForumView
from salticid.page.document import Document


@pytest.fixture
def view():
    """Reads a page that was fetched on a Wednesday at noon."""

    def read(body, url="https://example.org/forum/thread/7", template=None, head=""):
        html = f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
        return ForumView(Document(html, url), datetime(2024, 5, 15, 12, tzinfo=UTC), template)

    return read
