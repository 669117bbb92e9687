"""`analyze` and `inspect`: what salticid sees in one page."""

from collections.abc import Mapping
from datetime import datetime
from mimetypes import guess_type
from pathlib import Path
from typing import Unpack, cast

from salticid.api.options import CrawlOptions, InspectOptions, StrPath, refuse_others
from salticid.core.errors import SalticidError, UsageError
from salticid.core.fetch import Response
from salticid.core.limits import DOCUMENT_BYTES, MEGABYTE
from salticid.core.text import checked_topic
from salticid.core.url import Logins, typed_url, url_key
from salticid.crawlers.page import Page
from salticid.page.page import content_of
from salticid.store.folder import reading

_FILE_ENDINGS = (".html", ".htm", ".xhtml", ".pdf", ".txt")


def analyze(
    html: str | bytes,
    url: str,
    topic: str | None = None,
    *,
    headers: Mapping[str, str] | None = None,
    fetched_at: datetime | str | None = None,
) -> Page:
    """Read HTML, a PDF or plain text that came from `url`. Nothing is fetched."""
    if isinstance(fetched_at, str):
        fetched_at = datetime.fromisoformat(fetched_at)
    page = Page(html, url, headers, fetched_at)
    page._topic = checked_topic(topic)
    return page


def inspect(
    source: StrPath,
    topic: str | None = None,
    *,
    collection: StrPath | None = None,
    **options: Unpack[InspectOptions],
) -> Page:
    """Analyze a file, or a URL: the copy in `collection` if there is one, or else a fresh one."""
    refuse_others(options, InspectOptions.__optional_keys__)
    if not isinstance(source, str) or _names_a_file(source):
        if options.get("render") == "always":
            raise UsageError("a file's scripts are never run; give the page's URL to --render it")
        return _read_file(Path(source), topic)
    logins: Logins = {}
    url = typed_url(source, logins)
    response = _stored(Path(collection), url) if collection else None
    if response is None:
        from salticid.api.fetching import fetch_page

        response = fetch_page(url, cast(CrawlOptions, options), logins)
    return analyze(
        content_of(response),
        response.url,
        topic,
        headers=response.header_map(),
        fetched_at=response.fetched_at,
    )


def _names_a_file(source: str) -> bool:
    if "://" in source:
        return False
    first, slash, _ = source.partition("/")
    if slash:
        return "." not in first.strip(".") + ("." if ":" in first else "") or Path(first).exists()
    return source.lower().endswith(_FILE_ENDINGS) or Path(source).exists()


def _read_file(path: Path, topic: str | None) -> Page:
    try:
        with path.open("rb") as file:
            body = file.read(DOCUMENT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; check the path") from None
    if len(body) > DOCUMENT_BYTES:
        raise SalticidError(f"{path} is over the limit of {DOCUMENT_BYTES // MEGABYTE} MB")
    media_type = guess_type(path.name)[0]
    headers = {"content-type": media_type} if media_type else None
    return analyze(body, path.resolve().as_uri(), topic, headers=headers)


def _stored(collection: Path, url: str) -> Response | None:
    with reading(collection) as store:
        page = store.pages.by_key(url_key(url))
        return store.archive.read(page.response) if page else None
