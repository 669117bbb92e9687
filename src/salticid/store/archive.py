"""The WARC files, which hold every response."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from salticid.core.errors import SalticidError
from salticid.core.fetch import Response
from salticid.core.warc import info_record, parse_response
from salticid.store.recovery import WARC_FOLDER, AppendNote, sync_folder, warc_path
from salticid.store.repository import number, numbers

FILE_BYTES = 1_000_000_000


class Archive:
    """The WARC files. Appends come before the commit that names them, so none is half there.

    No record is ever changed in place. A file in which one has been deleted or replaced is stale,
    until `empty` has copied the others out of it.
    """

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self._folder = folder
        self._db = db
        self._file: BinaryIO | None = None
        self._number = 0
        self._length = 0
        self._is_appending = False

    def add(
        self, response: Response, record: bytes, key: int, run: int, original: int | None = None
    ) -> int:
        """Store a response under its URL's key, and return its sequence number.

        With `original`, it repeats the response of that number, and `record` is a revisit or empty.
        """
        validators = response.header("etag"), response.header("last-modified")
        row = (run, key, response.url, response.status, response.fetched_at, *validators, original)
        cursor = self._db.execute(
            "INSERT INTO responses (run, key, url, status, fetched_at, etag, last_modified,"
            " original, warc, offset, length) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, *self.append(record)),
        )
        return cursor.lastrowid or 0

    def append(self, record: bytes) -> tuple[int, int, int]:
        """Write a record, and return its file's number, its offset and its length."""
        if not self._is_appending:
            AppendNote(self._folder, self._db).write()
            self._is_appending = True
        file = self._file
        if file is None or self._length >= FILE_BYTES:
            file = self._open_for_appending()
        file.write(record)
        self._length += len(record)
        return self._number, self._length - len(record), len(record)

    def replace(self, response_id: int, record: bytes) -> None:
        """Give a response another record."""
        query = "UPDATE responses SET warc = ?, offset = ?, length = ? WHERE id = ?"
        self._db.execute(query, (*self.append(record), response_id))

    def read(self, response_id: int) -> Response:
        """A response that repeats an earlier one is read as that one, with its own time."""
        url, fetched_at, warc, offset, length = self._db.execute(
            "SELECT own.url, own.fetched_at, body.warc, body.offset, body.length"
            " FROM responses AS own"
            " JOIN responses AS body ON body.id = coalesce(own.original, own.id)"
            " WHERE own.id = ?",
            (response_id,),
        ).fetchone()
        with self._damage_errors(warc):
            response = parse_response(self.record_at(warc, offset, length))
        response.url, response.fetched_at = url, fetched_at
        return response

    def original_of(self, response_id: int) -> int:
        """The response that holds this one's body."""
        query = "SELECT coalesce(original, id) FROM responses WHERE id = ?"
        return number(self._db, query, response_id)

    def record(self, response_id: int) -> bytes:
        """A response's record, as the file holds it."""
        warc, offset, length = self._db.execute(
            "SELECT warc, offset, length FROM responses WHERE id = ?", (response_id,)
        ).fetchone()
        return self.record_at(warc, offset, length)

    def record_at(self, warc: int, offset: int, length: int) -> bytes:
        if not length:
            return b""
        if self._file:
            self._file.flush()
        with self._damage_errors(warc), warc_path(self._folder, warc).open("rb") as file:
            file.seek(offset)
            if len(record := file.read(length)) < length:
                raise ValueError("the file is cut short")
            return record

    def sync(self) -> None:
        """Make the appended records durable, and note the length for the coming commit."""
        if self._file is None:
            return
        self._file.flush()
        os.fsync(self._file.fileno())
        self._db.execute("UPDATE warcs SET length = ? WHERE id = ?", (self._length, self._number))

    def on_commit(self) -> None:
        self._is_appending = False

    def stale_files(self) -> list[int]:
        return numbers(self._db, "SELECT id FROM warcs WHERE is_stale ORDER BY id")

    def empty(self, stale: int) -> None:
        """Copy the records that are still wanted out of a stale file. Commit before `delete`."""
        self.sync()
        self.close()
        self.append(b"")  # so that there is a later file, and this one's number is never reused
        query = "SELECT id, offset, length FROM responses WHERE warc = ? ORDER BY id"
        places = self._db.execute(query, (stale,)).fetchall()
        if places and warc_path(self._folder, stale).exists():
            with warc_path(self._folder, stale).open("rb") as file:
                for response_id, offset, length in places:
                    file.seek(offset)
                    self.replace(response_id, file.read(length))

    def delete(self, stale: int) -> None:
        warc_path(self._folder, stale).unlink(missing_ok=True)
        sync_folder(self._folder / WARC_FOLDER)
        self._db.execute("DELETE FROM warcs WHERE id = ?", (stale,))

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def _open_for_appending(self) -> BinaryIO:
        self.sync()
        self.close()
        last = self._db.execute(
            "SELECT id, length, is_stale FROM warcs ORDER BY id DESC"
        ).fetchone()
        self._number, self._length, is_stale = last or (0, 0, True)
        path = warc_path(self._folder, self._number)
        has_room = self._length < FILE_BYTES and not is_stale
        # A file that was moved away or cut short is left as it is.
        if has_room and path.exists() and path.stat().st_size == self._length:
            self._file = path.open("ab")
            return self._file
        self._number += 1
        path = warc_path(self._folder, self._number)
        path.parent.mkdir(exist_ok=True)
        self._file = path.open("wb")
        self._length = self._file.write(info_record(path.name))
        self._db.execute("INSERT INTO warcs (id, length) VALUES (?, 0)", (self._number,))
        sync_folder(path.parent)
        return self._file

    @contextmanager
    def _damage_errors(self, warc: int) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, ValueError) as error:
            raise SalticidError(
                f"{warc_path(self._folder, warc)} is missing or damaged; restore it from a backup"
            ) from error
