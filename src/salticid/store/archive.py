"""The WARC files, which hold every response."""

import os
import sqlite3
from pathlib import Path
from typing import BinaryIO

from salticid.core.errors import SalticidError
from salticid.core.fetch import Response
from salticid.core.warc import info_record, parse_response

FILE_BYTES = 1_000_000_000


class Archive:
    """The WARC files. Appends come before the commit that names them, so none is half there."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self._folder = folder / "warc"
        self._db = db
        self._file: BinaryIO | None = None
        self._number = 0
        self._length = 0

    def add(self, response: Response, record: bytes, key: int, run: int) -> int:
        """Store a response under its URL's key, and return its sequence number."""
        file = self._file
        if file is None or self._length >= FILE_BYTES:
            file = self._open_for_appending()
        file.write(record)
        where = (self._number, self._length, len(record))
        self._length += len(record)
        validators = response.header("etag"), response.header("last-modified")
        row = (run, key, response.url, response.status, response.fetched_at, *validators, *where)
        cursor = self._db.execute(
            "INSERT INTO responses (run, key, url, status, fetched_at, etag, last_modified,"
            " warc, offset, length) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            row,
        )
        return cursor.lastrowid or 0

    def read(self, response_id: int) -> Response:
        number, offset, length = self._db.execute(
            "SELECT warc, offset, length FROM responses WHERE id = ?", (response_id,)
        ).fetchone()
        if self._file:
            self._file.flush()
        try:
            with self._path(number).open("rb") as file:
                file.seek(offset)
                return parse_response(file.read(length))
        except (FileNotFoundError, ValueError) as error:
            raise SalticidError(
                f"{self._path(number)} is missing or damaged; restore it from a backup"
            ) from error

    def sync(self) -> None:
        """Make the appended records durable, and note the length for the coming commit."""
        if self._file is None:
            return
        self._file.flush()
        os.fsync(self._file.fileno())
        self._db.execute("REPLACE INTO warcs VALUES (?, ?)", (self._number, self._length))

    def cut_uncommitted(self) -> None:
        """Drop what a killed writer appended after its last commit. Needs the writer's lock."""
        lengths = dict(self._db.execute("SELECT id, length FROM warcs"))
        for path in self._folder.glob("salticid-[0-9][0-9][0-9][0-9][0-9].warc.gz"):
            number = int(path.name.removeprefix("salticid-").partition(".")[0])
            if number not in lengths:
                path.unlink()
            elif path.stat().st_size > lengths[number]:
                os.truncate(path, lengths[number])

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def _open_for_appending(self) -> BinaryIO:
        self.sync()
        self.close()
        last = self._db.execute("SELECT id, length FROM warcs ORDER BY id DESC").fetchone()
        self._number, self._length = last or (0, FILE_BYTES)
        path = self._path(self._number)
        # A file that was moved away or cut short is left as it is.
        if self._length < FILE_BYTES and path.exists() and path.stat().st_size == self._length:
            self._file = path.open("ab")
            return self._file
        self._number += 1
        path = self._path(self._number)
        self._folder.mkdir(exist_ok=True)
        self._file = path.open("wb")
        self._length = self._file.write(info_record(path.name))
        _sync_folder(self._folder)
        return self._file

    def _path(self, number: int) -> Path:
        return self._folder / f"salticid-{number:05}.warc.gz"


def _sync_folder(folder: Path) -> None:
    """A new file survives a power cut only once its folder is synced. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
