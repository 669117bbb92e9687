"""A collection that cannot be written to, or migrated just now, can still be read."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from filelock import FileLock
from loopback import html
from release.freeze import ARCHIVES

from salticid.store.folder import writing

READER = """
import json, sys, salticid
collection = salticid.Collection(sys.argv[1])
try:
    collection.index(rebuild=True)
except salticid.SalticidError as error:
    refusal = str(error)
print(json.dumps({
    "refusal": refusal,
    "pages": collection.status()["pages"],
    "exported": len(list(collection.records())),
    "hit": collection.search("tern", personal=False)[0].title,
    "mentions": bool(collection.watch("tern")["mentions"]),
}))
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read_without_rights(folder):
    command = [sys.executable, "-c", READER, folder]
    if os.geteuid() == 0:  # root would write all the same
        if not shutil.which("setpriv"):
            pytest.skip("root cannot give up its rights without setpriv")
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    before = contents(folder)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    assert done.returncode == 0, done.stderr
    assert contents(folder) == before
    found = json.loads(done.stdout)
    assert "is read-only" in found.pop("refusal")
    return found


def format_of(collection):
    with closing(sqlite3.connect(collection.path / "collection.db")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("was_copied_mid_run", [False, True])
def test_a_read_only_collection(web, crawl, collection, tmp_path, was_copied_mid_run):
    web.routes = {"/": html("Home", links=["/tern"]), "/tern": html("Tern", "A tern dives.")}
    crawl()
    collection.index()
    folder = collection.path
    if was_copied_mid_run:  # its last commit is in the log alone
        with writing(folder) as store:
            store.db.execute("UPDATE pages SET title = 'Arctic tern' WHERE title = 'Tern'")
            store.commit()
            ignored = shutil.ignore_patterns("*-shm", "index")
            folder = shutil.copytree(folder, tmp_path / "copy", ignore=ignored)
    title = "Arctic tern" if was_copied_mid_run else "Tern"
    assert read_without_rights(folder) == {
        "pages": 2,
        "exported": 2,
        "hit": title,
        "mentions": True,
    }


def test_a_read_only_collection_of_the_first_format(collection, tmp_path):
    shutil.unpack_archive(ARCHIVES / "format-1.tar.xz", tmp_path)
    found = read_without_rights(collection.path)
    assert found["pages"] == found["exported"] > 5
    assert (found["hit"], format_of(collection)) == ("Tern", 1)


def test_the_first_format_while_an_older_version_writes(collection, tmp_path):
    shutil.unpack_archive(ARCHIVES / "format-1.tar.xz", tmp_path)
    shutil.rmtree(collection.path / "index")
    with FileLock(collection.path / "writer.lock"):
        assert all(page["changed_at"] for page in collection.records())
        assert collection.search("tern", personal=False)[0].title == "Tern"
        assert format_of(collection) == 1
    assert collection.search("tern", personal=False)[0].title == "Tern"
    assert format_of(collection) == 2
