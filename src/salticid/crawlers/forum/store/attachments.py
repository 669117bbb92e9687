"""The posts' images and files, kept in a folder of the collection."""

import mimetypes
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from xxhash import xxh3_64_hexdigest

FOLDER = "attachments"
_NAME_LENGTH = 40


class Attachments:
    """The stored files, and the table that maps URLs to them."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self._folder = folder
        self._db = db

    def put(self, url: str, content: bytes, media_type: str) -> None:
        """Store a file. The site cannot choose its path, and the media type decides the suffix."""
        stem = "-".join(re.findall("[A-Za-z0-9]+", Path(unquote(urlsplit(url).path)).stem))
        ending = mimetypes.guess_extension(media_type) or ".bin"
        digest = xxh3_64_hexdigest(content)
        path = f"{FOLDER}/{digest[:2]}/{digest[2:]}-{stem[:_NAME_LENGTH] or 'file'}{ending}"
        file = self._folder / path
        # Another URL may have brought the same bytes, and a kill must not leave that file cut.
        if not (file.exists() and file.stat().st_size == len(content)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        self._db.execute("REPLACE INTO attachments VALUES (?, ?)", (url, path))

    def path_of(self, url: str) -> str | None:
        row = self._db.execute("SELECT path FROM attachments WHERE url = ?", (url,)).fetchone()
        return row[0] if row else None

    def missing(self, forum: int) -> Iterator[str]:
        """The URLs of a forum's attachments that are not stored."""
        query = (
            "SELECT attachments FROM posts JOIN threads ON threads.id = thread"
            " WHERE forum = ? AND attachments != '[]' AND gone_at IS NULL"
        )
        for (urls,) in self._db.execute(query, (forum,)).fetchall():
            yield from (url for url in msgspec.json.decode(urls) if self.path_of(url) is None)
