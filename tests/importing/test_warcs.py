"""`add`: WARC files as other tools write them, and as we do."""

import gzip
import io
import os
import shutil
import subprocess

import pytest
from importing.checks import archive_of, archived, titles
from loopback import Reply, html, redirect
from search.corpus import write_warc
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from salticid.core.errors import SalticidError
from salticid.core.fetch import CHALLENGE, LOGIN, MISSING
from salticid.core.warc import as_response, conversion_record, parse_response, response_record
from salticid.importing import importer
from salticid.importing.warcs import BrokenWarcError, read_warc

HTML = {"Content-Type": "text/html"}
PAGES = [(f"http://a.test/{n}", html(f"Page {n}")) for n in range(3)]


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:20], body[20:], b""))


def served(url, body):
    return as_response(url, "text/html", body.encode(), "2021-05-06T07:08:09Z")


@pytest.fixture
def wget(tmp_path):
    if not shutil.which("wget"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("wget is not installed")

    def run(name, *words):
        command = ["wget", "--no-config", "-q", "--delete-after", f"--warc-file={name}", *words]
        subprocess.run(command, cwd=tmp_path, timeout=60)
        return next(tmp_path.glob(f"{name}.warc*"))

    return run


def test_a_file_that_is_no_warc_is_named(collection, tmp_path):
    (tmp_path / "a.warc").write_text("Dear diary")
    with pytest.raises(SalticidError, match=r"a\.warc holds something that is not a WARC"):
        collection.add(tmp_path / "a.warc")


@pytest.mark.parametrize("packing", [[], ["--no-warc-compression"]])
def test_a_warc_from_wget(collection, web, wget, packing):
    def in_chunks(request):
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n"
        head += b"Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        request.handler.wfile.write(head + chunked(gzip.compress(html("Chunks").encode())))

    web.routes = {
        "/": html("Home", links=["/old", "/gone", "/logo.png", "/chunks"]),
        "/old": redirect("/new"),
        "/new": html("New"),
        "/chunks": in_chunks,
        "/logo.png": Reply(b"\x89PNG\0", content_type="image/png"),
        "/robots.txt": Reply("User-agent: *\nDisallow:", content_type="text/plain"),
    }
    done = collection.add(wget("site", *packing, "--compression=auto", "-r", "-l1", web.url()))
    assert titles(collection) == ["Chunks", "Home", "New"]
    assert collection.why(web.url("/gone"))["reason"] == "HTTP 404"
    assert done.notes == ("Skipped: not text (2), HTTP 404 (1).",)


def test_wgets_revisits_and_posts_replace_no_page(collection, web, wget):
    web.routes["/"] = lambda request: html("Form" if request.method == "GET" else "Results")
    first = wget("first", "--warc-cdx", web.url())
    again = wget("again", "--warc-dedup=first.cdx", web.url())
    posted = wget("posted", "--post-data=q=tern", web.url())
    with pytest.raises(SalticidError, match="revisit without its original"):
        collection.add(again)
    notes = collection.add([first, again, posted]).notes
    assert titles(collection) == ["Form"]
    assert notes == ("Skipped: answer to a POST (1).", "Left as they were: 1 page stored already.")


def test_each_kind_of_record_from_warcio(collection, tmp_path):
    def record(url, kind, body, head=None, **options):
        payload = io.BytesIO(body.encode())
        return writer.create_warc_record(url, kind, payload, http_headers=head, **options)

    def success():
        return StatusAndHeaders("200 OK", list(HTML.items()), protocol="HTTP/1.1")

    with (tmp_path / "all.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        writer.write_record(writer.create_warcinfo_record("all.warc.gz", {"software": "test"}))
        for method, title in (("GET", "Form"), ("POST", "Results")):
            asked = StatusAndHeaders(f"{method} / HTTP/1.1", [], is_http_request=True)
            answer = record("http://a.test/", "response", html(title), success())
            writer.write_request_response_pair(
                record("http://a.test/", "request", "", asked), answer
            )
            if method == "GET":
                digest = answer.rec_headers["WARC-Payload-Digest"]
        for path, claimed in (("twin", digest), ("other", "sha1:OTHER")):
            earlier = ("http://a.test/", "2001-01-01T00:00:00Z")
            url = f"http://a.test/{path}"
            writer.write_record(writer.create_revisit_record(url, claimed, *earlier, success()))
        for kind in ("resource", "metadata"):
            url = f"http://a.test/{kind}"
            writer.write_record(record(url, kind, html(kind), warc_content_type="text/html"))
    collection.add(tmp_path / "all.warc.gz")
    pages = {page["url"]: (page["title"], page["duplicate_of"]) for page in collection.records()}
    assert pages == {
        "http://a.test/": ("Form", None),
        "http://a.test/twin": ("Form", "http://a.test/"),
        "http://a.test/resource": ("resource", None),
    }


def test_our_own_records_come_back_as_they_went(collection, tmp_path):
    shell, shown = served("http://a.test/", "<div id=app>"), served("http://a.test/", html("Shown"))
    shown.headers.append(("content-language", "da"))
    posted = response_record(served("http://a.test/", html("Results")), "q=tern")
    original = response_record(shell)
    rendering = conversion_record(shown, original)
    assert parse_response(rendering) == shown
    assert parse_response(posted).body == html("Results").encode()
    (tmp_path / "ours.warc.gz").write_bytes(original + rendering + posted)
    assert collection.add(tmp_path / "ours.warc.gz").pages == 1
    assert collection.add(tmp_path / "ours.warc.gz").pages == 0
    assert archived(collection) == [("response", shell.body), ("conversion", shown.body)]
    assert titles(collection) == ["Shown"]


def test_warcio_reads_what_a_crawl_archives(collection, web, crawl):
    page = html("Packed").encode()
    web.routes["/"] = Reply(gzip.compress(page), headers={"Content-Encoding": "gzip"})
    crawl()
    assert ("response", page) in archived(collection)


def test_block_pages_become_no_pages(collection, tmp_path):
    login = (
        "<title>Log in</title><h1>You must log in to see this page</h1><form method=post>"
        "<input name=user><input type=password name=pass><button>Log in</button></form>"
    )
    responses = [
        *PAGES[:1],
        ("http://a.test/test", html("Wait"), "200 OK", HTML | {"cf-mitigated": "challenge"}),
        ("http://a.test/private", login),
        ("http://a.test/lost", "<title>Page not found</title><h1>404: Page not found</h1>"),
    ]
    collection.add(write_warc(tmp_path / "walls.warc.gz", responses))
    assert titles(collection) == ["Page 0"]
    assert [collection.why(url)["reason"] for url, *_ in responses[1:]] == [
        CHALLENGE,
        LOGIN,
        MISSING,
    ]


def test_a_record_that_fails_its_checksum_is_not_kept(collection, tmp_path):
    path = write_warc(tmp_path / "a.warc.gz", PAGES)
    whole = bytearray(path.read_bytes())
    whole[-8] ^= 1
    path.write_bytes(whole)
    assert "is damaged" in collection.add(path).notes[0]
    assert titles(collection) == ["Page 0", "Page 1"]


def test_a_warc_may_be_gzipped_in_one_piece(tmp_path):
    path = write_warc(tmp_path / "a.warc", PAGES, gzip=False)
    path.write_bytes(gzip.compress(path.read_bytes()))
    assert [(each.response.url, each.response.body.decode()) for each in read_warc(path)] == PAGES


@pytest.mark.parametrize("filler", [b"a", b"Name: value\r\n"])
def test_endless_headers_are_refused(tmp_path, filler):
    (tmp_path / "a.warc.gz").write_bytes(gzip.compress(b"WARC/1.1\r\n" + filler * 2_000_000))
    with pytest.raises(BrokenWarcError, match="head never ends"):
        list(read_warc(tmp_path / "a.warc.gz"))


def test_bodies_in_chunks_or_compressed_and_no_cookie_is_kept(collection, tmp_path):
    chunks = chunked(gzip.compress(html("Packed").encode()))
    headers = HTML | {"Transfer-Encoding": "chunked", "Set-Cookie": "key=secret"}
    responses = [
        ("http://a.test/packed", chunks, "200 OK", headers | {"Content-Encoding": "gzip"}),
        ("http://a.test/joined", html("Joined"), "200 OK", headers),
        ("http://a.test/shy", html("Shy"), "200 OK", HTML | {"X-Robots-Tag": "noindex"}),
    ]
    collection.add(write_warc(tmp_path / "capture", responses, gzip=False))
    assert titles(collection) == ["Joined", "Packed"]
    assert next(collection.records())["fetched_at"] == "2021-05-06T07:08:09Z"
    assert b"secret" not in gzip.decompress(archive_of(collection).read_bytes())


def test_an_older_capture_does_not_replace_a_newer(collection, tmp_path):
    for title, date in (("New", "2022-01-01T00:00:00.5Z"), ("Old", "2001-01-01T00:00:00Z")):
        collection.add(
            write_warc(tmp_path / "a.warc", [("http://a.test/", html(title))], date=date)
        )
    assert titles(collection) == ["New"]


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_cut_warc_keeps_its_whole_records_and_says_so(collection, tmp_path, is_packed):
    path = write_warc(tmp_path / "cut.warc", PAGES, gzip=is_packed)
    path.write_bytes(path.read_bytes()[:-100])
    (note,) = collection.add(path).notes
    assert "cut.warc is cut short; kept the 2 whole responses" in note
    assert titles(collection) == ["Page 0", "Page 1"]


@pytest.mark.parametrize("is_packed", [True, False])
def test_no_cut_yields_half_a_record(tmp_path, is_packed):
    path = write_warc(tmp_path / "cut.warc", PAGES, gzip=is_packed)
    whole = path.read_bytes()
    for length in range(2, len(whole), 1 if is_packed else 7):
        path.write_bytes(whole[:length])
        read = []
        try:
            read.extend(
                (each.response.url, each.response.body.decode()) for each in read_warc(path)
            )
        except BrokenWarcError as error:
            assert str(error) == "is cut short"
        assert read == PAGES[: len(read)]


def test_an_interrupted_import_resumes_with_nothing_doubled(collection, tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "_COMMIT_SECONDS", 0)
    path = write_warc(tmp_path / "a.warc.gz", PAGES)

    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        collection.add(path, on_progress=interrupt)
    assert collection.status()["stop_reason"] == "interrupted"
    assert collection.add(path).pages == 2
    assert len(archived(collection)) == len(collection.search("page")) == 3
