"""The tables of forums.

`mark` holds an Activity, `lead` a ForumRequest, and `edition` a ForumSite's version.
"""

from salticid.store.schema import change_triggers

TABLES = """
CREATE TABLE forums (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,  -- of the entry
    title TEXT NOT NULL,
    site TEXT NOT NULL  -- JSON: what has been learned of it
);

-- The entry is a board too, and the only one without a name.
CREATE TABLE boards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    forum INTEGER NOT NULL,
    key TEXT NOT NULL,  -- the part of its URL that matters
    url TEXT NOT NULL,
    name TEXT,
    path TEXT NOT NULL,  -- JSON: the names of the boards around it, outermost first
    parent INTEGER,
    mark TEXT  -- JSON: what its row in a list last showed
);
CREATE INDEX boards_by_key ON boards (forum, key);
CREATE INDEX boards_by_name ON boards (forum, name);
CREATE INDEX boards_by_parent ON boards (parent);

CREATE TABLE threads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    forum INTEGER NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    board INTEGER,
    mark TEXT,
    listed INTEGER NOT NULL  -- the last round in which a list named it
);
CREATE INDEX threads_by_key ON threads (forum, key);
CREATE INDEX threads_by_board ON threads (board);

-- Each page of each board and thread, once, however many URLs it has.
CREATE TABLE forum_pages (
    forum INTEGER NOT NULL,
    role TEXT NOT NULL,  -- index or thread
    owner INTEGER NOT NULL,  -- the board or the thread
    number INTEGER NOT NULL,
    url TEXT NOT NULL,
    round INTEGER NOT NULL,
    lead BLOB NOT NULL,
    state TEXT NOT NULL,  -- queued, read, walled, failed, gone or useless
    reason TEXT,
    key INTEGER,  -- of the URL that it was read at
    response INTEGER,
    edition INTEGER,  -- of the template that it was read with
    guessed INTEGER NOT NULL DEFAULT 0,  -- day and month may be swapped
    PRIMARY KEY (role, owner, number)
) WITHOUT ROWID;
CREATE INDEX forum_pages_unread ON forum_pages (forum, state) WHERE state != 'read';

CREATE TABLE posts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    change INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    position INTEGER NOT NULL,
    page INTEGER NOT NULL,
    round INTEGER NOT NULL,  -- the last in which it was seen
    response INTEGER NOT NULL,  -- the first that showed it
    site_id TEXT,
    digest INTEGER NOT NULL,  -- of its author and words
    url TEXT NOT NULL,
    author TEXT,
    date TEXT,
    date_text TEXT,
    language TEXT,
    accepted INTEGER NOT NULL,
    reply_to INTEGER,
    fetched_at TEXT NOT NULL,
    changed_at TEXT,
    gone_at TEXT,
    quotes TEXT NOT NULL,  -- JSON, as are the next two
    links TEXT NOT NULL,
    attachments TEXT NOT NULL,
    text TEXT NOT NULL,
    html TEXT NOT NULL,
    author_id TEXT,
    author_url TEXT,
    parent INTEGER,  -- the post that it is nested under
    is_comment INTEGER NOT NULL DEFAULT 0,
    number INTEGER  -- as the site shows it
);
CREATE UNIQUE INDEX posts_by_change ON posts (change);
CREATE INDEX posts_by_position ON posts (thread, position);
CREATE INDEX posts_by_page ON posts (thread, page);
CREATE INDEX posts_by_site_id ON posts (thread, site_id);
CREATE INDEX posts_by_digest ON posts (digest, thread);
CREATE INDEX posts_gone ON posts (id) WHERE gone_at IS NOT NULL;

-- The path is relative to the collection's folder.
CREATE TABLE attachments (url TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;

CREATE VIEW post_documents (id, change, url, title, text, author, date, language, parent) AS
SELECT posts.id, change, posts.url, title, text, author, date, language, thread
FROM posts JOIN threads ON threads.id = thread;
""" + change_triggers("posts", "author, text, quotes, accepted, gone_at")
