"""A database that is older than the archive, empty or missing never costs a record."""

import gzip
import shutil

import pytest
from faults.jobs import site
from faults.ledger import flaws

import salticid
from salticid.store.folder import writing
from salticid.store.recovery import set_aside_files, warc_files


@pytest.fixture
def seed(web):
    return site(web, 20)[1]


def archived_bytes(collection):
    """The records of all files, wherever they lie."""
    files = [*warc_files(collection.path), *set_aside_files(collection.path)]
    records = (gzip.decompress(path.read_bytes()).split(b"WARC/1.1\r\n") for path in files)
    return {record for each in records for record in each}


def test_an_older_database_sets_the_rest_aside(web, seed, collection, tmp_path, caplog):
    database = collection.path / "collection.db"
    collection.crawl(seed, delay=0, max_pages=5)
    shutil.copy(database, tmp_path / "backup")
    collection.crawl(seed, delay=0)
    before = archived_bytes(collection)
    shutil.copy(tmp_path / "backup", database)
    collection.crawl(seed, delay=0, max_pages=1)
    assert before <= archived_bytes(collection)
    assert f"salticid add {collection.path / 'set-aside'}" in caplog.text
    web.requests.clear()
    collection.add(collection.path / "set-aside")
    assert (collection.status()["pages"], web.requests) == (20, [])


@pytest.mark.parametrize("loss", ["emptied", "deleted"])
def test_a_lost_database_is_rebuilt_from_the_archive(seed, collection, loss):
    collection.crawl(seed, delay=0)
    collection.crawl(refresh=True, full=True, delay=0)
    before, texts = archived_bytes(collection), {page["text"] for page in collection.records()}
    database = collection.path / "collection.db"
    database.write_bytes(b"") if loss == "emptied" else database.unlink()
    with pytest.raises(salticid.SalticidError, match=f"`salticid add {collection.path}/warc -c "):
        salticid.Collection(collection.path).status()
    collection.add(collection.path / "warc")
    assert {page["text"] for page in collection.records()} == texts
    assert before <= archived_bytes(collection)
    assert collection.search("page 7")[0].title == "Page 7"


def test_what_a_failed_writer_left_is_cut_without_a_word(seed, collection, tmp_path, caplog):
    collection.crawl(seed, delay=0)
    with writing(collection.path) as store:
        store.archive.append(b"half a record")
        store.archive.sync()
        killed = salticid.Collection(shutil.copytree(collection.path, tmp_path / "killed"))
        store.db.rollback()
        store.db.execute("BEGIN")
        store.archive.close()
    killed.crawl(delay=0)
    assert flaws(killed, collection) == {}
    assert (caplog.text, set_aside_files(killed.path)) == ("", [])
