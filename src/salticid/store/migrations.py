"""Bringing a collection of an older format up to date.

A migration states its own SQL and calls none of the code that makes today's tables, since that
code will change again.
"""

import sqlite3

_TO_FORMAT_2 = """
-- URLs and hosts
ALTER TABLE robots ADD COLUMN tdm TEXT;
ALTER TABLE pages ADD COLUMN opt_outs TEXT;


-- Responses and changes
ALTER TABLE warcs ADD COLUMN is_stale INTEGER NOT NULL DEFAULT 0;
ALTER TABLE responses ADD COLUMN original INTEGER;
CREATE TRIGGER responses_deleted AFTER DELETE ON responses BEGIN
    UPDATE warcs SET is_stale = 1 WHERE id = old.warc;
END;
CREATE TRIGGER responses_moved AFTER UPDATE OF warc, offset ON responses BEGIN
    UPDATE warcs SET is_stale = 1 WHERE id = old.warc AND NOT is_stale;
END;
ALTER TABLE pages ADD COLUMN changed_at TEXT;
UPDATE pages SET changed_at = coalesce(
    (SELECT max(at) FROM changes WHERE key = pages.key),
    (SELECT max(fetched_at, started_at) FROM responses JOIN runs ON runs.id = run
        WHERE responses.id = response),
    strftime('%Y-%m-%dT%H:%M:%SZ'));
CREATE TABLE new_urls (key INTEGER PRIMARY KEY);
CREATE TABLE removals (identity INTEGER PRIMARY KEY, at TEXT NOT NULL, removal TEXT NOT NULL);
-- A page that had moved was the duplicate of its dead address. They change places.
CREATE TEMP TABLE heirs AS SELECT duplicate_of AS dead, min(id) AS heir FROM pages
WHERE gone_at IS NULL AND duplicate_of IN (SELECT id FROM pages WHERE gone_at IS NOT NULL)
GROUP BY duplicate_of;
UPDATE fingerprints SET page = heir FROM heirs WHERE page = dead;
UPDATE pages SET duplicate_of = nullif(heir, id) FROM heirs WHERE dead IN (duplicate_of, id);
DROP TABLE heirs;
ALTER TABLE posts ADD COLUMN changed_at TEXT;
UPDATE posts SET changed_at = coalesce(gone_at, fetched_at);
ALTER TABLE forms ADD COLUMN changed_at TEXT;
UPDATE forms SET changed_at = coalesce(gone_at, fetched_at);
ALTER TABLE records ADD COLUMN gone_at TEXT;
ALTER TABLE records ADD COLUMN changed_at TEXT;
UPDATE records SET changed_at = fetched_at;
CREATE TRIGGER posts_added AFTER INSERT ON posts BEGIN
    UPDATE posts SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = new.id;
END;
CREATE TRIGGER posts_changed AFTER UPDATE OF author, text, quotes, accepted, gone_at ON posts
WHEN (old.author, old.text, old.quotes, old.accepted, old.gone_at)
IS NOT (new.author, new.text, new.quotes, new.accepted, new.gone_at) BEGIN
    UPDATE posts SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = new.id;
END;
CREATE TRIGGER forms_added AFTER INSERT ON forms BEGIN
    UPDATE forms SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = new.id;
END;
CREATE TRIGGER forms_changed AFTER UPDATE OF title, text, gone_at ON forms
WHEN (old.title, old.text, old.gone_at)
IS NOT (new.title, new.text, new.gone_at) BEGIN
    UPDATE forms SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = new.id;
END;
CREATE TRIGGER records_added AFTER INSERT ON records BEGIN
    UPDATE records SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = new.id;
END;
CREATE TRIGGER records_changed AFTER UPDATE OF url, text, fields, gone_at ON records
WHEN (old.url, old.text, old.fields, old.gone_at)
IS NOT (new.url, new.text, new.fields, new.gone_at) BEGIN
    UPDATE records SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = new.id;
END;


-- Pages
ALTER TABLE texts ADD COLUMN outline TEXT;


-- Forums
ALTER TABLE posts ADD COLUMN author_id TEXT;
ALTER TABLE posts ADD COLUMN author_url TEXT;
ALTER TABLE posts ADD COLUMN parent INTEGER;
ALTER TABLE posts ADD COLUMN is_comment INTEGER NOT NULL DEFAULT 0;
ALTER TABLE posts ADD COLUMN number INTEGER;


-- Records and forms
ALTER TABLE records ADD COLUMN normalized TEXT NOT NULL DEFAULT '{}';
CREATE INDEX records_gone ON records (id) WHERE gone_at IS NOT NULL;
CREATE TABLE record_changes (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    at TEXT NOT NULL,
    record INTEGER NOT NULL,
    kind TEXT NOT NULL,
    fields TEXT NOT NULL
);
CREATE INDEX record_changes_by_record ON record_changes (record);
CREATE TRIGGER records_deleted AFTER DELETE ON records BEGIN
    DELETE FROM record_changes WHERE record = old.id;
END;


-- Runs
ALTER TABLE runs ADD COLUMN version TEXT;
ALTER TABLE runs ADD COLUMN options TEXT;

"""

_MIGRATIONS = {2: _TO_FORMAT_2}


def migrate(db: sqlite3.Connection) -> None:
    """Take each step in one transaction, so that a kill leaves one format or the next."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    for version, script in _MIGRATIONS.items():
        if version > found:
            db.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT;")
