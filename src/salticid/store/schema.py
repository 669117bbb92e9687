"""The tables that every crawl has, and the version of the format."""

import sqlite3

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"salt")


def change_triggers(table: str, columns: str) -> str:
    """The SQL that sets a row's `changed_at` when it is added, or one of the columns changes."""
    old, new = (
        ", ".join(f"{row}.{name}" for name in columns.split(", ")) for row in ("old", "new")
    )
    stamp = f"UPDATE {table} SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = new.id"
    return f"""
CREATE TRIGGER {table}_added AFTER INSERT ON {table} BEGIN {stamp}; END;
CREATE TRIGGER {table}_changed AFTER UPDATE OF {columns} ON {table}
WHEN ({old}) IS NOT ({new}) BEGIN {stamp}; END;
"""


_TABLES = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    command TEXT NOT NULL,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    stop_reason TEXT,
    requests INTEGER NOT NULL DEFAULT 0,
    version TEXT,  -- of salticid. This and the next are NULL for a run of the first release.
    options TEXT  -- JSON, without secrets
);

-- Every URL that a crawling command has met: its queue and its seen set.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    command TEXT NOT NULL,
    key INTEGER NOT NULL,
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    depth INTEGER NOT NULL,
    parent INTEGER,
    source TEXT NOT NULL,
    anchor TEXT NOT NULL,
    score REAL NOT NULL,
    evidence BLOB NOT NULL,
    attempts INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    via INTEGER,
    form_data TEXT,
    state TEXT NOT NULL,  -- queued, fetched, redirected, skipped, failed or read (a sitemap)
    reason TEXT,
    detail TEXT,
    run INTEGER,
    UNIQUE (key, command)
);
CREATE INDEX urls_queued ON urls (command, host, score DESC) WHERE state = 'queued';
CREATE INDEX urls_settled ON urls (state, reason) WHERE state != 'queued';

CREATE TABLE hosts (
    host TEXT PRIMARY KEY,
    not_before REAL NOT NULL,  -- Unix time
    trouble TEXT
) WITHOUT ROWID;

CREATE TABLE robots (
    origin TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    fetched REAL NOT NULL,
    tdm TEXT  -- its tdmrep.json. NULL until that was asked for.
);

CREATE TABLE warcs (
    id INTEGER PRIMARY KEY,
    length INTEGER NOT NULL,  -- as committed
    is_stale INTEGER NOT NULL DEFAULT 0  -- it holds records that no response names any more
);

CREATE TABLE responses (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    key INTEGER NOT NULL,
    url TEXT NOT NULL,
    status INTEGER NOT NULL,
    fetched_at TEXT NOT NULL,
    etag TEXT,
    last_modified TEXT,
    warc INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    original INTEGER  -- the response that this one repeats. Its own record is a revisit, or empty.
);
CREATE INDEX responses_by_key ON responses (key);
CREATE TRIGGER responses_deleted AFTER DELETE ON responses BEGIN
    UPDATE warcs SET is_stale = 1 WHERE id = old.warc;
END;
CREATE TRIGGER responses_moved AFTER UPDATE OF warc, offset ON responses BEGIN
    UPDATE warcs SET is_stale = 1 WHERE id = old.warc AND NOT is_stale;
END;

CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    response INTEGER NOT NULL UNIQUE,  -- grows with every change, so the index follows it
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    description TEXT,
    author TEXT,
    kind TEXT NOT NULL,
    language TEXT,
    published TEXT,
    depth INTEGER NOT NULL,
    parent TEXT,
    duplicate_of INTEGER,
    relevance REAL,
    opt_outs TEXT,  -- the refused uses, with spaces between. NULL if read by the first release.
    changed_at TEXT,  -- when it was added here, or last found changed or gone
    gone_at TEXT
);
CREATE INDEX pages_by_original ON pages (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX pages_gone ON pages (id) WHERE gone_at IS NOT NULL;

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    at TEXT NOT NULL,
    key INTEGER NOT NULL,
    kind TEXT NOT NULL,  -- new, changed or gone
    before INTEGER,  -- the responses that hold the two versions
    after INTEGER
);
CREATE INDEX changes_by_key ON changes (key);

-- The URLs that were not there when the page that links to them was read before.
CREATE TABLE new_urls (key INTEGER PRIMARY KEY);

-- What `remove` has erased, as JSON, so that later runs keep it out.
CREATE TABLE removals (identity INTEGER PRIMARY KEY, at TEXT NOT NULL, removal TEXT NOT NULL);

-- The bulky parts of a page stand apart, so that its row is quick to scan and to change.
-- `text` and `links` may be packed, as may a post's `html`: see packing.py.
CREATE TABLE texts (
    page INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    outline TEXT  -- JSON: [[offset, level, text, anchor], ...]. NULL if read by the first release.
);
CREATE TABLE links (page INTEGER PRIMARY KEY, links TEXT NOT NULL);  -- JSON: [[url, text], ...]
CREATE TABLE lessons (page INTEGER PRIMARY KEY, lesson BLOB NOT NULL);

CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    form INTEGER NOT NULL,  -- the first that showed it, or 0 for a crawler's row
    key INTEGER NOT NULL UNIQUE,  -- of its site, link and text; or of its page and position
    link INTEGER,  -- of its site and link; or of its crawler and page
    change INTEGER NOT NULL UNIQUE,
    query TEXT NOT NULL,  -- JSON
    page_url TEXT NOT NULL,
    url TEXT,
    text TEXT NOT NULL,
    fields TEXT NOT NULL,  -- JSON
    normalized TEXT NOT NULL DEFAULT '{}',  -- JSON: some of the fields as numbers and ISO dates
    gone_at TEXT,
    changed_at TEXT,
    fetched_at TEXT NOT NULL
);
CREATE INDEX records_of_form ON records (form);
CREATE INDEX records_by_link ON records (link) WHERE link IS NOT NULL;
CREATE INDEX records_gone ON records (id) WHERE gone_at IS NOT NULL;

CREATE TABLE record_changes (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    at TEXT NOT NULL,
    record INTEGER NOT NULL,
    kind TEXT NOT NULL,  -- new, changed or gone
    fields TEXT NOT NULL  -- JSON: {name: [before, after]}
);
CREATE INDEX record_changes_by_record ON record_changes (record);
CREATE TRIGGER records_deleted AFTER DELETE ON records BEGIN
    DELETE FROM record_changes WHERE record = old.id;
END;

-- Two fingerprints at most 3 bits apart agree in one of their four quarters.
CREATE TABLE fingerprints (page INTEGER PRIMARY KEY, bits INTEGER NOT NULL);
CREATE INDEX fingerprints_0 ON fingerprints (bits & 65535, bits);
CREATE INDEX fingerprints_1 ON fingerprints ((bits >> 16) & 65535, bits);
CREATE INDEX fingerprints_2 ON fingerprints ((bits >> 32) & 65535, bits);
CREATE INDEX fingerprints_3 ON fingerprints ((bits >> 48) & 65535, bits);
"""


def create(db: sqlite3.Connection, crawler_tables: str) -> None:
    """Make the tables in one transaction, so that a kill leaves all of them or none."""
    db.executescript(
        f"""
        BEGIN;
        {_TABLES}
        {change_triggers("records", "url, text, fields, gone_at")}
        {crawler_tables}
        PRAGMA application_id = {APPLICATION_ID};
        PRAGMA user_version = {FORMAT};
        COMMIT;
        """
    )
