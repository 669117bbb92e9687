"""Taking what a removal names out of the tables and the archive, in the caller's transaction."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec import DecodeError, msgpack

from salticid.core.blanking import Blanker
from salticid.core.errors import SalticidError, UnreadableError
from salticid.core.fetch import FetchError, Response
from salticid.core.removal import Removal
from salticid.core.text import timestamp
from salticid.core.warc import (
    conversion_record,
    form_data_of,
    parse_response,
    record_fields,
    response_record,
    revisit_record,
)
from salticid.crawlers import registry
from salticid.crawlers.forum.erasing import tables as forum
from salticid.crawlers.page import Page
from salticid.crawlers.redaction import Redactor
from salticid.page.page import parse, read_page
from salticid.store.folder import Store
from salticid.store.packing import pack, unpack
from salticid.store.removals import Removals
from salticid.store.repository import numbers, to_json
from salticid.store.tables import Table
from salticid.upkeep.wiping import mark_unfinished

_SHORTEST_FREE_TEXT = 24
"""A shorter value of a column that is not crawled is one of our own words, such as `read`."""


def goes_whole(removal: Removal, blanker: Blanker, url: str, author: str | None) -> bool:
    """Whether a page goes. A thread that its author began stays, since others wrote in it."""
    if removal.erases(url):
        return True
    if not removal.name or not removal.covers(url):
        return False
    return not removal.shows_posts(url) and (blanker.is_name(author) or blanker.mentions(url))


def erase(store: Store, removal: Removal, author: str | None = None) -> None:
    """`author` is the name as it was typed, which only makes this quicker."""
    db, typed = store.db, [author] if author else []
    posts = forum.ErasedPosts(db, removal)
    blanker = Blanker([removal], typed)
    for page, key, url, writer in db.execute("SELECT id, key, url, author FROM pages").fetchall():
        if goes_whole(removal, blanker, url, writer):
            store.pages.give_way(page)
            removal.urls |= set() if removal.erases(url) else {key}
    Removals(db).put(removal)
    mark_unfinished(store)
    redact = Redactor([removal], forum.templates_by_host(db), typed)
    db.executemany("DELETE FROM posts WHERE id = ?", ((post,) for post in posts.ids))
    _delete_rows(db, removal.erases)
    if removal.edits_pages:
        _edit_archive(store, redact)
        forum.blank_posts(db, removal, blanker, posts.quotes)
    if removal.name:
        _delete_unfetched(db, lambda url: removal.covers(url) and blanker.mentions(url))
        for table in registry.CONTENTS:
            _blank_rows(db, table, removal, blanker)
    forum.drop_empty_forums(db)
    _delete_orphans(db)


def _delete_rows(db: sqlite3.Connection, is_erased: Callable[[str], bool]) -> None:
    db.create_function("is_erased", 1, lambda url: bool(url) and is_erased(url))
    db.execute("DELETE FROM records WHERE is_erased(page_url)")
    # Backwards, since a row's URL may come from the table that it refers to.
    for table in reversed(registry.CONTENTS):
        if table.url:
            db.execute(f"DELETE FROM {table.name} WHERE is_erased({table.url})")
    _delete_orphans(db)


def _delete_unfetched(db: sqlite3.Connection, is_named: Callable[[str], bool]) -> None:
    db.create_function("is_named", 1, is_named)
    db.execute("DELETE FROM urls WHERE state != 'fetched' AND is_named(url)")


def _delete_orphans(db: sqlite3.Connection) -> None:
    for table in registry.CONTENTS:
        may_be_null = {row[1] for row in _columns(db, table) if not row[3]}
        for column, other in table.references.items():
            is_dangling = f"{column} > 0 AND {column} NOT IN (SELECT id FROM {other})"
            if column == table.owner:
                db.execute(f"DELETE FROM {table.name} WHERE {is_dangling}")
            elif column in may_be_null:
                db.execute(f"UPDATE {table.name} SET {column} = NULL WHERE {is_dangling}")
    db.execute(
        "DELETE FROM forum_pages WHERE role = 'thread' AND owner NOT IN (SELECT id FROM threads)"
    )


def _edit_archive(store: Store, redact: Redactor) -> None:
    for number in numbers(store.db, "SELECT id FROM responses WHERE original IS NULL"):
        try:
            record = store.archive.record(number)
            response = parse_response(record)
        except (SalticidError, ValueError):  # its file is missing, or it never had a record
            continue
        kept = redact(response)
        if kept is None:
            store.db.execute("DELETE FROM responses WHERE id = ?", (number,))
        elif kept is not response:
            _replace_response(store, number, record, kept)


def _replace_response(store: Store, number: int, old: bytes, kept: Response) -> None:
    db, archive = store.db, store.archive
    is_rendered = record_fields(old)["WARC-Type"] == "conversion"
    record = (
        conversion_record(kept, old) if is_rendered else response_record(kept, form_data_of(old))
    )
    archive.replace(number, record)
    of_key = "key = (SELECT key FROM responses WHERE id = ?1)"
    query = f"SELECT id, fetched_at, status, length FROM responses WHERE {of_key} AND original = ?1"
    repeats = db.execute(query, (number,)).fetchall()
    for repeat, fetched_at, status, length in repeats:
        if length:  # a replay finds the body by its digest, which has changed
            again = Response(kept.url, status, "", kept.version, [], b"", fetched_at)
            archive.replace(repeat, revisit_record(again, archive.record(repeat), record))
    for shown in (number, *(repeat for repeat, *_ in repeats)):
        for page in numbers(db, "SELECT id FROM pages WHERE response = ?", shown):
            _read_again(store, page, kept)


def _read_again(store: Store, page: int, response: Response) -> None:
    db = store.db
    db.execute("DELETE FROM lessons WHERE page = ?", (page,))
    db.execute("UPDATE texts SET text = '', outline = NULL WHERE page = ?", (page,))
    with suppress(FetchError, UnreadableError):
        content = read_page(parse(response, Page, store.keep), with_context=False)
        db.execute(
            "UPDATE pages SET title = ?, description = ?, author = ?, changed_at = ? WHERE id = ?",
            (content.title, content.description, content.author, timestamp(), page),
        )
        row = pack(content.text), to_json(content.outline), page
        db.execute("UPDATE texts SET text = ?, outline = ? WHERE page = ?", row)
        links = to_json([(link.url, link.text) for link in content.links])
        db.execute("UPDATE links SET links = ? WHERE page = ?", (pack(links), page))


def _blank_rows(db: sqlite3.Connection, table: Table, removal: Removal, blanker: Blanker) -> None:
    """Take the name out of every column."""

    def blanked(value: Any, is_crawled: bool) -> Any:
        if isinstance(value, bytes) and is_crawled:
            text = unpack(value) or ""
            return pack(blanker.blank(text)) if blanker.mentions(text) else value
        if isinstance(value, bytes):
            return _blank_packed(value, blanker)
        is_free = is_crawled or len(value) >= _SHORTEST_FREE_TEXT or "/" in value
        return blanker.blank(value) if is_free and blanker.mentions(value) else value

    db.create_function("blanked", 2, lambda value, is_crawled: value and blanked(value, is_crawled))
    db.create_function("is_covered", 1, lambda url: url is None or removal.covers(url))
    url = "(SELECT url FROM pages WHERE id = page)" if table.owner == "page" else table.url
    for _, column, kind, *_ in _columns(db, table):
        if kind in ("TEXT", "BLOB") and table.name != "removals":
            value = f'blanked("{column}", {column in table.crawled})'
            db.execute(
                f'UPDATE OR REPLACE {table.name} SET "{column}" = {value}'
                f' WHERE {value} IS NOT "{column}" AND is_covered({url or "NULL"})'
            )


def _blank_packed(packed: bytes, blanker: Blanker) -> bytes:
    """A request's meta may hold text. Vectors and the like hold none, and stay."""

    def blanked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: blanked(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(blanked, value))
        is_free = isinstance(value, str) and (" " in value or "/" in value or not value.islower())
        return blanker.without_names(value) if is_free else value

    try:
        meta = msgpack.decode(packed)
    except (DecodeError, UnicodeError):
        return packed
    return packed if (edited := blanked(meta)) == meta else msgpack.encode(edited)


def _columns(db: sqlite3.Connection, table: Table) -> list[Any]:
    return db.execute(f"PRAGMA table_info({table.name})").fetchall()
