"""A full disk gets one line, loses nothing, and the same command goes on once there is room."""

import resource
import shutil
import subprocess

import pytest
from faults.jobs import SALTICID, papers, site
from faults.ledger import archived, flaws

PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]
ON_TMPFS = """
mv collection kept && mkdir collection && mount -t tmpfs -o size=$0 none collection || exit 99
cp -a kept/. collection && rm -r kept
"$@"
status=$?
cp -a collection kept && exit $status
"""


def can_mount(folder):
    command = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "none", folder]
    return shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode


@pytest.fixture
def run_out_of_room(collection, tmp_path):
    """Runs a command with so many bytes to spare: on a tmpfs, or else with a cap on each file."""

    def run(spare, *words):
        command = [*SALTICID, *map(str, words)]
        options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 120}
        if can_mount(tmp_path):
            used = sum(path.stat().st_size + 4096 for path in collection.path.rglob("*"))
            script = ["sh", "-c", ON_TMPFS, str(used + spare)]
            done = subprocess.run([*PRIVATE_MOUNTS, *script, *command], **options)
            (tmp_path / "kept").replace(collection.path)
        else:
            cap = (resource.RLIMIT_FSIZE, (spare, spare))
            done = subprocess.run(command, preexec_fn=lambda: resource.setrlimit(*cap), **options)
        assert done.returncode == 1, done.stderr
        assert "Traceback" not in done.stderr and "panicked" not in done.stderr, done.stderr
        return done.stderr.splitlines()[-1]

    return run


@pytest.fixture
def folder(tmp_path):
    return papers(tmp_path / "papers", 80)


def test_during_a_crawl(web, collection, unbroken, run_out_of_room):
    _, seed = site(web, 120)
    unbroken.crawl(seed, delay=0)
    before = collection.crawl(seed, delay=0, max_pages=10).pages
    assert "disk is full" in run_out_of_room(500_000, "crawl", "--delay", 0)
    pages = sum("/p/" in url for url in archived(collection).elements())
    assert pages == collection.status()["pages"] >= before
    collection.crawl(seed, delay=0)
    assert flaws(collection, unbroken) == {}


def test_during_an_import(collection, unbroken, folder, run_out_of_room):
    unbroken.add(folder)
    collection.add(folder / "0.html")
    assert "disk is full" in run_out_of_room(300_000, "add", folder)
    collection.add(folder)
    assert flaws(collection, unbroken) == {}


def test_during_indexing(collection, unbroken, folder, run_out_of_room):
    unbroken.add(folder)
    collection.add(folder)
    shutil.rmtree(collection.path / "index")
    assert "disk is full" in run_out_of_room(100_000, "index")
    collection.index()
    assert flaws(collection, unbroken) == {}
    assert collection.status()["embedding_pending"] == 0


@pytest.mark.parametrize("name", ["pages.jsonl", "pages.parquet"])
def test_during_an_export(collection, folder, run_out_of_room, name):
    collection.add(folder)
    (collection.path / "out").mkdir()
    earlier = collection.path / "out" / name
    earlier.write_text("An earlier export")
    assert "cannot write" in run_out_of_room(100_000, "export", "pages", "-o", earlier)
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_text() == "An earlier export"
