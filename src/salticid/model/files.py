"""Reading the files that users hand us, however they were saved."""

import codecs
import csv
import re
from pathlib import Path

from salticid.model.errors import UsageError
from salticid.model.url import typed_url

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ADDRESS = re.compile(
    r"https?://.+|(?:[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}|localhost|\d+(?:\.\d+){3})"
    r"(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_IDLE_LINE = re.compile(r'[,;\t" ]*|#.*|```\w*')
_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)


def read_user_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; check the path") from None
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), None)
    if encoding is None and b"\0" in raw[:2]:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        text = raw.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    # Joined files have marks in their middle, and old Windows tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").replace("\u200b", "").rstrip("\x1a\0")


def read_seeds(path: Path) -> list[str]:
    """A URL a line, or a table with a column of them. Lines above the first URL are a header."""
    lines = [line.strip() for line in read_user_text(path).splitlines()]
    rows = [(n, line) for n, line in enumerate(lines, 1) if not _IDLE_LINE.fullmatch(line)]
    delimiter = _delimiter([line for _, line in rows])
    seeds: list[str] = []
    for number, line in rows:
        address = _address(line, delimiter)
        if address is None and not seeds and ":/" not in line:
            continue
        try:
            seeds.append(typed_url(address or ""))
        except UsageError:
            raise UsageError(
                f"{path}, line {number}: {line[:80]!r} is not a web address; mend or remove it"
            ) from None
    if not seeds:
        raise UsageError(f"{path} holds no web address; put one URL on each line")
    return seeds


def _delimiter(lines: list[str]) -> str:
    """URLs may hold commas and semicolons, so those part cells only on good evidence."""
    first = next((at for at, line in enumerate(lines) if _WEB_SCHEME.search(line)), 0)
    if before_url := re.match(r'[^:]*([,;])[ "]*https?://', "".join(lines[first : first + 1])):
        return before_url[1]
    # The row above the first URL is the header, if there is one.
    rows = lines[max(0, first - 1) :]
    for delimiter in ";,":
        if all(delimiter in row for row in rows) and not _all_bare_urls(rows, delimiter):
            return delimiter
    return "\t"


def _all_bare_urls(rows: list[str], delimiter: str) -> bool:
    return all(
        _WEB_SCHEME.match(row) and " " not in row and not row.endswith(delimiter) for row in rows
    )


def _address(line: str, delimiter: str) -> str | None:
    uncommented = re.split(r"\s#", line, maxsplit=1)[0][: csv.field_size_limit()]
    cells = next(csv.reader([uncommented], delimiter=delimiter, skipinitialspace=True))
    addresses = [cell for cell in map(str.strip, cells) if _ADDRESS.fullmatch(cell)]
    return max(addresses, key=lambda cell: "://" in cell, default=None)
