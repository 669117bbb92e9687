"""`add`: WARC files as other tools write them, and folders."""

import gzip
import os
import shutil
import subprocess

import pytest
from loopback import Reply, html, prose, redirect
from page.test_formats import pdf
from search.shelf import names, write_warc
from warcio.archiveiterator import ArchiveIterator

import salticid
from salticid.engine.importing import importer
from salticid.engine.importing.warcs import BrokenWarcError, read_warc
from salticid.model.errors import SalticidError, UsageError

HTML = {"Content-Type": "text/html"}
PAGES = [(f"http://a.test/{n}", html(f"Page {n}")) for n in range(3)]


def titles(collection):
    return sorted(page["title"] for page in collection.records())


def archived(collection):
    with next((collection.path / "warc").iterdir()).open("rb") as file:
        records = (each for each in ArchiveIterator(file) if each.rec_type != "warcinfo")
        return [record.content_stream().read() for record in records]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my papers"
    (folder / "inner" / ".git").mkdir(parents=True)
    (folder / "kelp é.HTML").write_text(html("Kelp"))
    (folder / "inner" / "terns.pdf").write_bytes(pdf())
    (folder / "inner" / "notes.txt").write_text("Café notes\r\nOn otters.", encoding="utf-16")
    (folder / "inner" / ".git" / "hidden.txt").write_text("Hidden")
    (folder / "photo.png").write_bytes(b"\x89PNG\0\0\0")
    return folder


def test_a_folder_of_html_pdf_and_text(collection, folder):
    (folder / "broken.pdf").write_bytes(pdf()[:60])
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    done = collection.add(folder)
    assert (done.pages, done.failed) == (3, 1)
    assert "broken.pdf" in done.notes[0]
    assert titles(collection) == ["Café notes", "Kelp", "Terns"]
    assert collection.search("kelp")[0].url == (folder / "kelp é.HTML").as_uri()
    assert names(collection.search("kind:pdf")) == ["terns.pdf"]
    assert any(body.endswith(pdf()) for body in archived(collection))
    assert collection.status()["stop_reason"] == "finished"


def test_adding_again_takes_up_only_what_changed(collection, folder):
    collection.add(folder)
    assert collection.add([folder, folder]).pages == 0
    (folder / "kelp é.HTML").write_text(html("Wrack"))
    assert collection.add(folder).pages == 1
    assert titles(collection) == ["Café notes", "Terns", "Wrack"]
    assert len(archived(collection)) == 4


def test_our_own_warc_can_be_imported(collection, folder, tmp_path):
    collection.add(folder)
    copy = salticid.Collection(tmp_path / "copy")
    copy.add(collection.path)
    assert titles(copy) == titles(collection)


def test_a_path_with_nothing_to_import_makes_no_collection(collection, tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        collection.add(tmp_path / "missing")
    with pytest.raises(UsageError, match="no HTML, PDF, text or WARC"):
        collection.add(tmp_path)
    assert not collection.path.exists()


def test_a_file_that_is_no_warc_is_named(collection, tmp_path):
    (tmp_path / "a.warc").write_text("Dear diary")
    with pytest.raises(SalticidError, match=r"a\.warc holds something that is not a WARC"):
        collection.add(tmp_path / "a.warc")


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is not installed")
def test_a_warc_from_wget(collection, web, tmp_path):
    web.routes = {
        "/": html("Home", links=["/old", "/gone", "/logo.png"]),
        "/old": redirect("/new"),
        "/new": html("New"),
        "/logo.png": Reply(b"\x89PNG\0", content_type="image/png"),
        "/robots.txt": Reply("User-agent: *\nDisallow:", content_type="text/plain"),
    }
    command = ["wget", "--no-config", "-q", "-r", "-l1", "--warc-file=site", web.url()]
    subprocess.run(command, cwd=tmp_path, timeout=60)
    collection.add(tmp_path / "site.warc.gz")
    assert titles(collection) == ["Home", "New"]
    assert collection.why(web.url("/gone"))["reason"] == "HTTP 404"


def test_bodies_in_chunks_or_compressed_and_no_cookie_is_kept(collection, tmp_path):
    packed = gzip.compress(html("Packed").encode())
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(c), c) for c in (packed[:20], packed[20:], b""))
    chunked = HTML | {"Transfer-Encoding": "chunked", "Set-Cookie": "key=secret"}
    responses = [
        ("http://a.test/packed", chunks, "200 OK", chunked | {"Content-Encoding": "gzip"}),
        ("http://a.test/joined", html("Joined"), "200 OK", chunked),
        ("http://a.test/shy", html("Shy"), "200 OK", HTML | {"X-Robots-Tag": "noindex"}),
    ]
    collection.add(write_warc(tmp_path / "capture", responses, gzip=False))
    assert titles(collection) == ["Joined", "Packed"]
    assert next(collection.records())["fetched_at"] == "2021-05-06T07:08:09Z"
    assert b"secret" not in gzip.decompress(next((collection.path / "warc").iterdir()).read_bytes())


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
            read.extend((each.url, each.body.decode()) for each in read_warc(path))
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


def test_imports_are_judged_by_the_collections_topic(collection, web, folder):
    web.routes["/"] = html("Gulls", f"Gulls and terns are sea birds. {prose(1, 5)}")
    collection.crawl(web.url(), topic="sea birds", delay=0)
    collection.add(folder)
    relevance = {page["title"]: page["relevance"] for page in collection.records()}
    assert relevance["Terns"] > relevance["Café notes"]
