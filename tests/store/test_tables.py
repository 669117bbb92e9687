"""`remove` and merging work from descriptions of the tables, so each table must have one."""

import sqlite3
from contextlib import closing

import pytest

from salticid.crawlers import registry
from salticid.store import schema


@pytest.fixture(scope="module")
def db():
    with closing(sqlite3.connect(":memory:")) as connection:
        schema.create(connection, registry.TABLES)
        yield connection


def test_every_table_is_described(db):
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    stored = sorted(name for (name,) in db.execute(query))
    assert sorted(table.name for table in registry.CONTENTS) == stored


@pytest.mark.parametrize("table", registry.CONTENTS, ids=lambda table: table.name)
def test_a_description_fits_its_table(db, table):
    named = [*table.identity, *table.references, *table.crawled, table.url, table.newer, "1"]
    db.execute(f"SELECT {', '.join(filter(None, named))} FROM {table.name}")
    earlier = [each.name for each in registry.CONTENTS[: registry.CONTENTS.index(table) + 1]]
    assert set(table.references.values()) <= set(earlier)
    assert table.owner in (None, *table.references)
