import json
import os
import signal
import sqlite3
from contextlib import closing

import pytest
from faults.jobs import running, site, wait_for_requests
from faults.ledger import flaws

import salticid
from salticid.store import archive


@pytest.fixture
def seed(web):
    return site(web, 80)[1]


def test_a_second_writer_is_told_so(web, seed, collection, cli):
    with running(["crawl", seed], collection) as first:
        wait_for_requests(web, 1, first)
        first.send_signal(signal.SIGSTOP)
        second = cli("crawl", seed)
        assert json.loads(cli("status", "--json").stdout)["running"]
    assert second.returncode == 1
    assert "another salticid is writing" in second.stderr


def test_a_torn_record_is_cut_and_files_rotate(seed, collection, tmp_path, monkeypatch):
    unbroken = salticid.Collection(tmp_path / "unbroken")
    unbroken.crawl(seed, delay=0)
    monkeypatch.setattr(archive, "FILE_BYTES", 100_000)
    collection.crawl(seed, delay=0, max_pages=40)
    assert flaws(collection, unbroken).keys() == {"lost pages", "lost responses"}
    with max(collection.path.glob("warc/*")).open("ab") as file:
        file.write(os.urandom(100))
    collection.crawl(seed, delay=0)
    assert flaws(collection, unbroken) == {}
    assert len(list(collection.path.glob("warc/*"))) > 2


def test_a_newer_format_is_refused_untouched(seed, collection, cli):
    collection.crawl(seed, delay=0, max_pages=1)
    database = collection.path / "collection.db"
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA user_version = 99")
    before = database.read_bytes()
    done = cli("crawl", seed)
    assert (done.returncode, database.read_bytes()) == (1, before)
    assert "upgrade salticid" in done.stderr
