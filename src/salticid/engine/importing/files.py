"""Finding the files to import, and dressing each as a response."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from salticid.engine.importing.warcs import has_warc_name
from salticid.model.errors import UsageError
from salticid.model.fetch import Response
from salticid.model.limits import DOCUMENT_BYTES
from salticid.model.text import timestamp
from salticid.store.folder import DATABASE

_TYPES = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "text/html"),
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst"), "text/plain"),
    ".pdf": "application/pdf",
}


def find_files(paths: Sequence[Path], note: Callable[[str], None]) -> list[Path]:
    """A file that is named is taken whatever its ending. Raises UsageError if there is none."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files += _walk(path.resolve(), note)
        elif path.is_file():
            files.append(path.resolve())
        else:
            raise UsageError(f"there is no file or folder at {path}; check the path")
    if not files:
        where = paths[0] if len(paths) == 1 else "what was named"
        raise UsageError(f"there is no HTML, PDF, text or WARC file in {where}; check the path")
    return list(dict.fromkeys(files))


def read_file(path: Path) -> Response:
    with path.open("rb") as file:
        body = file.read(DOCUMENT_BYTES + 1)
    headers = [("content-type", _TYPES.get(path.suffix.lower(), "application/octet-stream"))]
    return Response(path.as_uri(), 200, "OK", "HTTP/1.1", headers, body, timestamp())


def _walk(top: Path, note: Callable[[str], None]) -> Iterator[Path]:
    """Hidden files, links to folders and collections inside it are passed over."""

    def unreadable(error: OSError) -> None:
        note(f"Could not look into {error.filename}: {error.strerror}.")

    for folder, inner, names in os.walk(top, onerror=unreadable):
        if DATABASE in names and Path(folder) != top:
            inner.clear()
            continue
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if (path.suffix.lower() in _TYPES or has_warc_name(path)) and path.is_file():
                yield path
