"""A kill or a full disk during upkeep leaves the old collection or the new one."""

import shutil
import signal
import sys
import tarfile
from pathlib import Path
from subprocess import run

import pytest
from faults.jobs import papers
from faults.test_full_disk import run_out_of_room  # noqa: F401 (a fixture)
from upkeep.traces import files_holding, serve_forum

import salticid

# It kills itself before a given one of the statements that end a step.
DYING = """
import itertools, os, signal, sqlite3, sys
from salticid.cli.app import main

last, steps, connect = int(sys.argv.pop(1)), itertools.count(1), sqlite3.connect

def note(statement):
    is_step = statement.strip().startswith(("COMMIT", "VACUUM", "PRAGMA wal_checkpoint"))
    if is_step and next(steps) == last:
        os.kill(os.getpid(), signal.SIGKILL)

def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(note)
    return db

sqlite3.connect = traced
main()
"""
FORMAT_1 = Path(__file__).parents[1] / "release/formats/format-1.tar.xz"


def texts(folder):
    records = salticid.Collection(folder).records
    return [sorted(each["text"] for each in records(what)) for what in ("pages", "posts")]


@pytest.fixture(params=["remove", "compact", "add", "migrate"])
def job(request, web, collection, tmp_path):
    """A command's words, and what must be in no file when it has finished."""
    if request.param == "migrate":
        with tarfile.open(FORMAT_1) as packed:
            packed.extractall(tmp_path / "old", filter="data")
        next((tmp_path / "old").rglob("collection.db")).parent.rename(collection.path)
        return ["compact"], None
    serve_forum(web)
    collection.forum(web.url(), delay=0)
    if request.param == "remove":
        name = next(collection.records("posts"))["author"]
        return ["remove", "--author", name, "--yes"], name
    if request.param == "add":
        salticid.Collection(tmp_path / "other").add(papers(tmp_path / "papers", 60))
        return ["add", str(tmp_path / "other")], None
    return ["compact"], None


def before_and_after(collection, words, cli, tmp_path):
    shutil.copytree(collection.path, tmp_path / "unbroken")
    before = texts(tmp_path / "unbroken")
    assert cli(*words, "-c", "unbroken").returncode == 0
    return before, texts(tmp_path / "unbroken")


def test_a_kill_at_each_step(job, collection, cli, tmp_path):
    words, trace = job
    states = before_and_after(collection, words, cli, tmp_path)
    for step in range(1, 20):
        folder = shutil.copytree(collection.path, tmp_path / f"killed-{step}")
        command = [sys.executable, "-c", DYING, str(step), *words, "-c", folder]
        if run(command, capture_output=True, timeout=120).returncode != -signal.SIGKILL:
            break
        assert texts(folder) in states
        assert cli(*words, "-c", folder).returncode == 0
        assert texts(folder) == states[1]
        assert not (trace and files_holding(salticid.Collection(folder), trace))
    assert 2 < step < 19


def test_a_full_disk(job, collection, cli, tmp_path, run_out_of_room):  # noqa: F811
    words, trace = job
    states = before_and_after(collection, words, cli, tmp_path)
    assert "disk is full" in run_out_of_room(60_000, *words)
    assert texts(collection.path) in states
    assert cli(*words).returncode == 0
    assert texts(collection.path) == states[1]
    assert not (trace and files_holding(collection, trace))
