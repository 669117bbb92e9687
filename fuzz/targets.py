"""Each target feeds any bytes to one of our parsers. Only its stated refusal may come out."""

import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from salticid.api.pages import Page, analyze
from salticid.core.actions import is_action
from salticid.core.blocklist import read_blocklist
from salticid.core.errors import UnreadableError, UsageError
from salticid.core.fetch import FetchError
from salticid.core.seeds import read_seeds
from salticid.core.url import host_name, origin_of, site_of, typed_url, url_key, web_url
from salticid.core.warc import parse_response, response_record
from salticid.engine.traps import is_endless, url_pattern
from salticid.importing.warcs import BrokenWarcError, read_warc
from salticid.net.compression import unpack
from salticid.net.cookies import Cookies
from salticid.net.guard import is_private
from salticid.net.media import names_other_media
from salticid.net.politeness import retry_after
from salticid.net.robots import Robots, robots_text
from salticid.net.sitemap import read_sitemap
from salticid.page.dates import find_date, iso_date, read_machine_date, sort_key
from salticid.page.encoding import to_utf8
from salticid.search.query import parse, unspaced_runs

URL = "http://a.test/forum/thread?t=1"
NOW = datetime(2024, 2, 29, 0, 30, tzinfo=UTC)
ATTRIBUTES = [name for name in dir(Page) if not name.startswith("_")]

_scratch = tempfile.TemporaryDirectory()


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _file(data: bytes) -> Path:
    path = Path(_scratch.name) / "input"
    path.unlink(missing_ok=True)  # overwriting a file makes some file systems sync it
    path.write_bytes(data)
    return path


def page(data: bytes) -> None:
    with suppress(UnreadableError):
        read = analyze(data, URL, fetched_at=NOW)
        values = {name: getattr(read, name) for name in ATTRIBUTES}
        stored = [values[name] for name in ("title", "text", "markdown", "links", "author")]
        msgspec.json.encode(stored)  # SQLite would refuse half a surrogate pair


def encodings(data: bytes) -> None:
    content_type, _, body = data.partition(b"\n")
    to_utf8(body, _text(content_type))


def packings(data: bytes) -> None:
    encoding, _, body = data.partition(b"\n")
    with suppress(FetchError):
        assert len(unpack(body, _text(encoding), 1000, may_be_cut=True)) <= 1000


def dates(data: bytes) -> None:
    text = _text(data)
    if published := iso_date(text):
        datetime.fromisoformat(published)
    if moment := read_machine_date(text):
        sort_key(moment)
    find_date(text, NOW)
    assert (retry_after(text, text) or 0) >= 0


def sitemaps(data: bytes) -> None:
    with suppress(FetchError):
        sitemap = read_sitemap(data, URL)
        for url in sitemap.pages + sitemap.sitemaps:
            url_key(url)


def robots(data: bytes) -> None:
    rules = Robots(robots_text(data), "salticid/1")
    rules.allows(URL)
    assert 0 <= rules.crawl_delay < float("inf")
    for location in rules.sitemaps:
        web_url(URL, location)


def warcs(data: bytes) -> None:
    with suppress(BrokenWarcError):
        for capture in read_warc(_file(data)):
            response = capture.response
            url_key(response.url)
            assert parse_response(response_record(response)).body == response.body


def queries(data: bytes) -> None:
    query = parse(_text(data))
    assert all(query.words)
    unspaced_runs(query.text)


def seeds(data: bytes) -> None:
    with suppress(UsageError):
        for url in read_seeds(_file(data)):
            url_key(url)


def cookies(data: bytes) -> None:
    with suppress(UsageError):
        header = Cookies(_file(data)).header(URL) or ""
        assert "\r" not in header and "\n" not in header
        header.encode()


def blocklists(data: bytes) -> None:
    with suppress(UsageError):
        read_blocklist(_file(data)).match(URL)


def urls(data: bytes) -> None:
    text = _text(data)
    found = [web_url(URL, text)]
    with suppress(UsageError):
        found.append(typed_url(text))
    for url in filter(None, found):
        assert url_key(web_url(url, url)) == url_key(url)
        assert url.startswith(origin_of(url))
        for check in (names_other_media, is_action, is_endless, url_pattern):
            check(url)
        is_private(host_name(url))
        site_of(host_name(url))
