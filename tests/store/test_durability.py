import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest
from loopback import html, prose
from warcio.archiveiterator import ArchiveIterator

from salticid.store import archive

PAGES = 240


@pytest.fixture(autouse=True)
def site(web):
    for number in range(PAGES):
        links = [f"/p/{(3 * number + step) % PAGES}" for step in (1, 2, 3)]
        web.routes[f"/p/{number}"] = html(f"Page {number}", prose(number, 1500), links)


@contextmanager
def crawling(web, collection):
    """A crawl in another process, once it has made a request."""
    before = len(web.page_requests)
    command = ["crawl", web.url("/p/0"), "--delay", "0.02", "-c", collection.path]
    with subprocess.Popen(
        [sys.executable, "-m", "salticid", *command], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            deadline = time.monotonic() + 60
            while len(web.page_requests) == before and process.poll() is None:
                assert time.monotonic() < deadline
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


def archived_pages(collection):
    urls = []
    for path in sorted(collection.path.glob("warc/*")):
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                assert record.digest_checker.passed
                urls.append(record.rec_headers["WARC-Target-URI"] or "")
    return sorted(url for url in urls if "/p/" in url)


def assert_whole(web, collection):
    """After a last run, every page is in the database, the archive and the index, once."""
    assert collection.crawl(web.url("/p/0"), delay=0).stop_reason == "finished"
    wanted = sorted(web.url(f"/p/{number}") for number in range(PAGES))
    assert sorted(page["url"] for page in collection.records()) == wanted
    assert archived_pages(collection) == wanted
    assert sorted(hit.url for hit in collection.search("page", limit=2 * PAGES)) == wanted


def test_kills_lose_and_double_nothing(web, collection):
    chance = random.Random(1)
    for _ in range(4):
        with crawling(web, collection):
            time.sleep(chance.uniform(0.3, 1.6))
    assert collection.status()["stop_reason"] == "interrupted"
    assert_whole(web, collection)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_commits_and_says_so(web, collection, number):
    with crawling(web, collection) as process:
        process.send_signal(number)
        assert process.wait(60) == 130
        assert "Interrupted" in process.stderr.read()
    assert_whole(web, collection)


def test_a_second_writer_is_told_so(web, collection, cli):
    with crawling(web, collection) as first:
        first.send_signal(signal.SIGSTOP)
        second = cli("crawl", web.url("/p/0"))
        assert json.loads(cli("status", "--json").stdout)["running"]
    assert second.returncode == 1
    assert "another salticid is writing" in second.stderr


def test_a_full_disk_gets_one_line_and_loses_nothing(web, collection, cli):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    collection.crawl(web.url("/p/0"), delay=0, max_pages=10)
    done = cli("crawl", "--delay", 0, preexec_fn=cap_file_size)
    assert done.returncode == 1
    assert "disk is full" in done.stderr.splitlines()[-1]
    assert len(archived_pages(collection)) == collection.status()["pages"] >= 10
    assert_whole(web, collection)


def test_a_torn_record_is_cut_and_files_rotate(web, collection, monkeypatch):
    monkeypatch.setattr(archive, "FILE_BYTES", 300_000)
    collection.crawl(web.url("/p/0"), delay=0, max_pages=100)
    with max(collection.path.glob("warc/*")).open("ab") as file:
        file.write(os.urandom(100))
    assert_whole(web, collection)
    assert len(list(collection.path.glob("warc/*"))) > 2


def test_a_newer_format_is_refused_untouched(web, collection, cli):
    collection.crawl(web.url("/p/0"), delay=0, max_pages=1)
    database = collection.path / "collection.db"
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA user_version = 99")
    before = database.read_bytes()
    done = cli("crawl", web.url("/p/0"))
    assert (done.returncode, database.read_bytes()) == (1, before)
    assert "upgrade salticid" in done.stderr
