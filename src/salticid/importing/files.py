"""Finding the files to import, and reading each as if a server had sent it."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from salticid.core.errors import UsageError, notify
from salticid.core.fetch import Response
from salticid.core.files import detect_encoding
from salticid.core.limits import DOCUMENT_BYTES, PAGE_BYTES
from salticid.core.text import counted, timestamp
from salticid.core.warc import as_response
from salticid.importing.warcs import has_warc_name, is_wacz
from salticid.net.media import is_document, names_other_media
from salticid.page.encoding import to_utf8
from salticid.store.folder import DATABASE

_OOXML = "application/vnd.openxmlformats-officedocument"
_ODF = "application/vnd.oasis.opendocument"
_TYPES = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "text/html"),
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst"), "text/plain"),
    ".pdf": "application/pdf",
    **dict.fromkeys((".mht", ".mhtml"), "multipart/related"),
    ".epub": "application/epub+zip",
    ".rtf": "application/rtf",
    ".doc": "application/msword",
    ".xls": "application/vnd.ms-excel",
    ".ppt": "application/vnd.ms-powerpoint",
    ".docx": f"{_OOXML}.wordprocessingml.document",
    ".xlsx": f"{_OOXML}.spreadsheetml.sheet",
    ".pptx": f"{_OOXML}.presentationml.presentation",
    ".odt": f"{_ODF}.text",
    ".ods": f"{_ODF}.spreadsheet",
    ".odp": f"{_ODF}.presentation",
}
_CHARSETS = {
    **dict.fromkeys(("utf-8", "utf-8-sig"), "utf-8"),
    **dict.fromkeys(("utf-16", "utf-16-le"), "utf-16"),
    "utf-16-be": "utf-16be",
}
_SNIFFED_BYTES = 512
_STARTS_LIKE_A_PAGE = re.compile(
    rb"%PDF-|(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+)?html", re.IGNORECASE
)
_ENDINGS_NAMED = 4


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the importable ones in the folders named. UsageError if none."""
    files: list[Path] = []
    others: Counter[str] = Counter()
    for path in paths:
        if path.is_dir():
            for found in _walk(path.resolve()):
                if _is_importable(found):
                    files.append(found)
                else:
                    others[found.suffix.lower() or "no ending"] += 1
        elif path.is_file():
            files.append(path.resolve())
        else:
            raise UsageError(f"there is no file or folder at {path}; check the path")
    if not files:
        where = paths[0] if len(paths) == 1 else "what was named"
        raise UsageError(f"there is no page, document or WARC file in {where}; check the path")
    if others:
        endings = ", ".join(ending for ending, _ in others.most_common(_ENDINGS_NAMED))
        notify(f"Passed over {counted(others.total(), 'file')} of other kinds, such as {endings}.")
    return list(dict.fromkeys(files))


def read_file(path: Path) -> Response:
    with path.open("rb") as file:
        body = file.read(DOCUMENT_BYTES + 1)
    content_type = _TYPES.get(path.suffix.lower(), "application/octet-stream")
    if len(body) <= PAGE_BYTES and not is_document(content_type, body):
        body, charset = _with_charset(body)
        content_type += f"; charset={charset}" if charset else ""
    return as_response(path.as_uri(), content_type, body, timestamp())


def _with_charset(body: bytes) -> tuple[bytes, str | None]:
    """The body, and a charset that overrides what the page declares.

    A page that was saved again often declares the encoding that it had before. The bytes are
    changed only where no charset would make a browser read them rightly.
    """
    encoding = detect_encoding(body) or ""
    if encoding == "utf-32":
        return body.decode(encoding, "replace").encode(), "utf-8"
    # A file in an old code page is read by the browsers' rules, unless it claims to be UTF-8.
    if encoding == "cp1252" and to_utf8(body) == body:
        return to_utf8(body, is_markup=False), "utf-8"
    return body, _CHARSETS.get(encoding)


def _walk(top: Path) -> Iterator[Path]:
    """The files under `top`, without hidden files, linked folders and collections."""

    def unreadable(error: OSError) -> None:
        notify(f"Could not look into {error.filename}: {error.strerror}.")

    for name, inner, names in os.walk(top, onerror=unreadable):
        folder = Path(name)
        # os.walk leaves symbolic links alone, but follows Windows' junctions.
        if folder != top and (DATABASE in names or folder.resolve() != folder):
            inner.clear()
            continue
        inner[:] = sorted(each for each in inner if not each.startswith("."))
        yield from (folder / each for each in sorted(names) if not each.startswith((".", "~$")))


def _is_importable(path: Path) -> bool:
    """Judged by ending or by content, since a mirror has pages named like `show.php?id=2`."""
    has_known_ending = path.suffix.lower() in _TYPES or has_warc_name(path) or is_wacz(path)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            return False
        if has_known_ending or names_other_media(path.as_uri()):
            return has_known_ending
        with path.open("rb") as file:
            return _STARTS_LIKE_A_PAGE.match(file.read(_SNIFFED_BYTES)) is not None
    except OSError:
        return has_known_ending  # so that the import names the cause
