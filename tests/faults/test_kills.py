"""SIGKILL in the middle of each kind of writing. benchmarks/kills.py does it a hundred times."""

import signal
import sys
from subprocess import run

import pytest
from faults.jobs import CRAWLS, papers, running, wait_for_a_write, wait_for_requests
from faults.ledger import flaws

# Work that needs no network is over too soon to aim at, so this kills itself at a given report.
DYING = """
import itertools, os, signal, sys, salticid
from salticid.importing import importer
from salticid.search import feature_indexer, indexer

importer._COMMIT_SECONDS, indexer._BATCH, feature_indexer._BATCH = 0, 10, 10
folder, last, step, *paths = sys.argv[1:]
reports = itertools.count(1)

def report(*facts):
    if step in ("add", facts[0]) and next(reports) == int(last):
        os.kill(os.getpid(), signal.SIGKILL)

if step == "add":
    salticid.Collection(folder).add(paths, on_progress=report)
else:
    salticid.Collection(folder).index(rebuild=step == "words", on_progress=report)
"""


def die_in(collection, step, report, *paths):
    command = [sys.executable, "-c", DYING, collection.path, str(report), step, *paths]
    assert run(command, timeout=120).returncode == -signal.SIGKILL


@pytest.mark.parametrize("name", CRAWLS)
def test_a_killed_crawl_resumes(web, collection, unbroken, name):
    words = CRAWLS[name](web, 60)
    options = {"delay": 0.001} | ({"harvest": True} if name == "forms" else {})
    getattr(unbroken, name)(words[1], **options)
    for workers, written in ((1, "collection.db-wal"), (2, "warc/*")):
        with running([*words, "--delay", 0.15, "--workers", workers], collection) as process:
            wait_for_requests(web, 8, process)
            wait_for_a_write(collection, written, process)
        assert process.returncode == -signal.SIGKILL
    status = collection.status()
    assert status["stop_reason"] == "interrupted"
    assert 0 < status["requests"] < unbroken.status()["requests"]
    assert getattr(collection, name)(words[1], **options).stop_reason == "finished"
    assert flaws(collection, unbroken) == {}


def test_a_killed_import_resumes(collection, unbroken, tmp_path):
    folder = papers(tmp_path / "papers", 40)
    unbroken.add(folder)
    die_in(collection, "add", 5, folder)
    assert 0 < collection.status()["pages"] < 40
    with running(["add", folder], collection) as process:
        wait_for_a_write(collection, "warc/*", process)
    collection.add(folder)
    assert flaws(collection, unbroken) == {}


def test_killed_indexing_resumes(collection, unbroken, tmp_path):
    folder = papers(tmp_path / "papers", 40)
    for each in (collection, unbroken):
        each.add(folder)
    for step, report in (("words", 2), ("links", 1), ("meaning", 3)):
        die_in(collection, step, report)
    assert 0 < collection.index() < unbroken.index()
    assert flaws(collection, unbroken) == {}
    found, wanted = ([hit.url for hit in each.search("paper 7")] for each in (collection, unbroken))
    assert found[0] == wanted[0] == (folder / "7.html").as_uri()
    assert collection.status()["embedding_pending"] == 0
