"""What a refresh finds unchanged is archived as a revisit record."""

import gzip
from itertools import count

import pytest
from loopback import Reply, html, prose
from warcio.archiveiterator import ArchiveIterator

import salticid
from salticid.store.recovery import warc_files

PAGE = html("Terns", prose("terns", 3000)).encode()


def records(collection, url):
    """The WARC fields of each record of the URL."""
    found = []
    for path in warc_files(collection.path):
        with path.open("rb") as file:
            found += [dict(record.rec_headers.headers) for record in ArchiveIterator(file)]
    return [fields for fields in found if fields.get("WARC-Target-URI") == url]


def with_etag(request):
    if request.headers.get("if-none-match"):
        return Reply(status=304)
    return Reply(PAGE, headers={"ETag": '"1"'})


def packed_anew(request, times=count()):  # noqa: B008
    return Reply(gzip.compress(PAGE, mtime=next(times)), headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize("page", [with_etag, Reply(PAGE), packed_anew])
def test_an_unchanged_page_is_not_stored_again(web, crawl, collection, page):
    web.routes["/"] = page
    crawl()
    crawl(refresh=True)
    crawl(refresh=True, full=True)
    first, *later = records(collection, web.url())
    assert [fields["WARC-Type"] for fields in later] == ["revisit", "revisit"]
    for fields in later:
        assert fields["WARC-Refers-To-Target-URI"] == web.url()
        assert fields["WARC-Refers-To-Date"] == first["WARC-Date"]
        assert fields["WARC-Payload-Digest"] == first["WARC-Payload-Digest"]
    assert salticid.inspect(web.url(), collection=collection.path).html == PAGE.decode()
    assert len(web.page_requests) == 3


@pytest.mark.parametrize(
    "later", [Reply(PAGE + b"<p>More"), Reply(PAGE, content_type="text/html; charset=koi8-r")]
)
def test_another_body_or_another_reading_of_it_is_stored(web, crawl, collection, later):
    web.routes["/"] = Reply(PAGE)
    crawl()
    web.routes["/"] = later
    crawl(refresh=True)
    assert [fields["WARC-Type"] for fields in records(collection, web.url())] == ["response"] * 2


def test_without_the_earlier_file_the_body_is_kept(web, crawl, collection):
    web.routes["/"] = Reply(PAGE)
    crawl()
    warc_files(collection.path)[0].unlink()
    crawl(refresh=True)
    assert [fields["WARC-Type"] for fields in records(collection, web.url())] == ["response"]
