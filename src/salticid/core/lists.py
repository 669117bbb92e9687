"""Finding the addresses in a user's list or table: its delimiter, its header and its column."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from salticid.core.errors import UsageError
from salticid.core.url import without_login

# Best first. The names in our own exports are among them.
_URL_NAMES = (
    *("url", "uri", "pageurl", "target", "questionurl", "seed", "link", "href", "website"),
    *("homepage", "webaddress", "site", "address"),
)
_HOST_NAMES = ("host", "hostname", "domain", "domainname")
_LONGEST_TITLE = 30
_ANY_HOST = r"[\w-]++(?:\.[\w-]++)*+\.?|\[[\da-f:]+\]"
_LIKELY_HOST = (
    r"(?:[\w-]++\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\]"
    r"|[a-z][\w-]*+(?=:\d)"
)
_ADDRESS = re.compile(
    rf"(?:https?://(?:[^\s/@,;]++@)?(?:{_ANY_HOST})|(?://)?(?:{_LIKELY_HOST}))"
    r"(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_OTHER_SCHEME = re.compile(
    r"(?:file|ftps?|mailto|tel|javascript|about|chrome|edge|place):\S", re.IGNORECASE
)
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_WRAPPED = re.compile(r"<(\S+)>|\[[^\]]*\]\((\S+)\)|['‘“](\S+)['’”]")
# Blank, a comment, an empty row, a rule or the fence of a block of code.
_IDLE_LINE = re.compile(r'[\s,;|":=-]*+|\s*+(?:#|```|// ).*|"#[^"]*+"[,;\s]*+')
_REMARK = re.compile(r"\s#")
_SIGN_OF_AN_ADDRESS = re.compile(r"\w\.\w|://|\w:\d")
_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 200
_TITLE_ROWS = 30
_DECLARED = re.compile(r'\s*+"?sep=([^\w\n])"?[ ,;\t]*\n', re.IGNORECASE)
_BLANK = re.compile(r"[-–—?]*|n/?a|none|null", re.IGNORECASE)
_MEANT_AS_ADDRESS = re.compile(r":/|^\S*(?://|\w\.[a-z]{2})", re.IGNORECASE)
_SELDOM_IN_A_URL = re.compile(r'"|[,;|](?:$|[\s,;]|https?://)')


def is_web_address(text: str) -> bool:
    """With its scheme or without."""
    return _ADDRESS.fullmatch(text) is not None


def has_other_scheme(text: str) -> bool:
    """Whether it is a sound address that no crawl can start from, unlike a mistyped one."""
    return _OTHER_SCHEME.match(text) is not None


def addresses_in(cell: str) -> list[str]:
    """Empty unless the cell holds nothing else, but for a bullet, brackets or a Markdown link."""
    if is_web_address(cell) or has_other_scheme(cell):
        return [cell]
    if bullet := _BULLET.match(cell):
        cell = cell[bullet.end() :]
    if wrapped := _WRAPPED.fullmatch(cell):
        cell = wrapped[wrapped.lastindex or 0]
    words = cell.split()
    # In "a.org/my file.pdf" the second word is no address of its own.
    is_one_path = len({"/" in word for word in words}) > 1
    return words if all(map(is_web_address, words)) and not is_one_path else []


def column_rank(title: str, of_hosts: bool = False) -> int | None:
    """The lower, the surer that a column or a key of this name holds the addresses."""
    if len(title) > _LONGEST_TITLE:
        return None
    names = (*_HOST_NAMES, *_URL_NAMES) if of_hosts else (*_URL_NAMES, *_HOST_NAMES)
    plain = re.sub(r"[\W_]", "", title.lower())
    for name in (plain, plain.removesuffix("s"), plain.removesuffix("es")):
        if name in names:
            return names.index(name)
    return len(names) if re.search(r"(?:\b|_)urls?\b", title.lower()) else None


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str

    def cell(self, at: int) -> str:
        """Spreadsheets may leave out a row's last cells when they are empty."""
        return self.cells[at] if at < len(self.cells) else ""


def read_rows(text: str, delimiter: str) -> Iterator[Row]:
    """As `csv` does, but with comments, spaces around quotes, and cells of any length.

    A quote that is not closed at a cell's end is plain text, so it never swallows later rows.
    """
    cut = re.escape(delimiter)
    cell = re.compile(rf' *+"((?:[^"]|"")*+)" *+(?={cut}|\n|\Z|#)|([^{cut}\n]*+)')
    start, number = 0, 1
    while start < len(text):
        end = _line_end(text, start)
        line = text[start:end]
        if _IDLE_LINE.fullmatch(line):
            cells: list[str] = []
        elif '"' in line:
            cells, end = _quoted_cells(text, start, delimiter, cell)
        else:
            line = _without_remark(line) if "#" in line else line
            cells = line.split(delimiter)
        if cells:
            yield Row(number, [each.strip() for each in cells], line.strip())
        number += 1 + text.count("\n", start, end)
        start = end + 1


def _without_remark(line: str) -> str:
    """A remark follows an address. Before one, as in "Issue #5", the sign is plain text."""
    before = _REMARK.split(line, maxsplit=1)[0]
    return before if _SIGN_OF_AN_ADDRESS.search(before) else line


def _quoted_cells(
    text: str, at: int, delimiter: str, cell: re.Pattern[str]
) -> tuple[list[str], int]:
    """The row that starts there, and where it ends."""
    cells = []
    while found := cell.match(text, at):
        cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        at = found.end()
        if not text.startswith(delimiter, at):
            break
        at += 1
    return cells, _line_end(text, at)


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


class Listed(NamedTuple):
    line: int
    address: str
    """As it was typed, so perhaps without a scheme, or with another than the web's."""


class _Table(NamedTuple):
    delimiter: str
    above: list[Row]
    rows: list[Row]
    """From the first that holds an address."""

    @property
    def titles(self) -> list[Row]:
        """The rows among which the header is."""
        return self.above[:_TITLE_ROWS]


class LineError(UsageError):
    def __init__(self, name: str, line: int, text: str, cause: str) -> None:
        super().__init__(f"{name}, line {line}: {without_login(text)[:80]!r} {cause}")


def read_list(text: str, name: str, of_hosts: bool = False) -> Iterator[Listed]:
    """Raises UsageError rather than guess. `name` is the file's, for that message.

    Beside a URL a bare name is a label, but in a list `of_hosts` it may be what is meant.
    """
    if declared := _DECLARED.match(text):
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text, name)
    table = _table(delimiter, read_rows(text, delimiter))
    if named := _named_column(table, of_hosts):
        return _in_column(table, *named, name)
    if not declared:
        _check_no_url_is_cut(table, name)
    return _in_any_column(table, name, of_hosts)


def _table(delimiter: str, every_row: Iterable[Row]) -> _Table:
    rows = list(every_row)
    first = next((at for at, row in enumerate(rows) if _has_address(row)), len(rows))
    return _Table(delimiter, rows[:first], rows[first:])


def _delimiter(text: str, name: str) -> str:
    """URLs may hold commas, semicolons and bars, so those part cells only on good evidence."""
    samples = [_table(each, islice(read_rows(text, each), _SAMPLE_ROWS)) for each in _DELIMITERS]
    if proven := [table for table in samples if _has_columns(table)]:
        return max(proven, key=_fit).delimiter
    for table in samples:
        is_one_column = table.above and column_rank(table.above[-1].text) is not None
        if len(table.rows) > 1 and _all_are_parted(table) and not is_one_column:
            raise _may_be_cut(table.rows[0], table.delimiter, name)
    return "\t"


def _has_columns(table: _Table) -> bool:
    parted = [row for row in table.rows if len(row.cells) > 1]
    if any(_has_address(row) and not _may_be_one_url(row.text) for row in parted):
        return True
    if not (parted and _all_are_parted(table)):
        return bool(parted and _named_column(table))
    has_header = bool(table.above) and len(table.above[-1].cells) == len(parted[0].cells)
    return has_header or any(row.cells[0].endswith("/") for row in parted)


def _fit(table: _Table) -> tuple[bool, int, int]:
    addressed = [row for row in table.rows if _has_address(row)]
    parted = sum(len(row.cells) > 1 for row in addressed)
    return _named_column(table) is not None, len(addressed), parted


def _named_column(table: _Table, of_hosts: bool = False) -> tuple[Row, int] | None:
    """The header and the place of its column of addresses. A row of one cell is a mere title."""
    for header in reversed(table.titles):
        if sum(map(bool, header.cells)) > 1:
            ranks = [(column_rank(title, of_hosts), at) for at, title in enumerate(header.cells)]
            for _, at in sorted(pair for pair in ranks if pair[0] is not None):
                if any(addresses_in(row.cell(at)) for row in table.rows):
                    return header, at
    return None


def _in_column(table: _Table, header: Row, at: int, name: str) -> Iterator[Listed]:
    for row in table.above + table.rows:
        if row.line <= header.line or _is_header_or_total(row, table):
            continue
        if any(row.cells[len(header.cells) :]):
            cause = f"has more cells than the header; quote what holds a {table.delimiter!r}"
            raise LineError(name, row.line, row.text, cause)
        if found := addresses_in(row.cell(at)):
            yield from (Listed(row.line, address) for address in found)
        elif not _BLANK.fullmatch(row.cell(at)):
            raise _no_address(row.cell(at), row.line, name)
        elif len(row.cells) < len(header.cells) and _has_address(row):
            cause = f"has its address outside the column {header.cells[at]!r}; move it there"
            raise LineError(name, row.line, row.text, cause)


def _in_any_column(table: _Table, name: str, of_hosts: bool) -> Iterator[Listed]:
    for row in table.above:
        if any(map(_MEANT_AS_ADDRESS.search, row.cells)):
            raise _no_address(row.text, row.line, name)
    for row in table.rows:
        filled = [found for cell in row.cells if (found := addresses_in(cell))]
        if len(filled) > 1 and not of_hosts:
            filled = [found for found in filled if "://" in found[0]] or filled
        # A lone row of addresses is the list itself.
        if len(filled) > 1 and len(table.rows) > 1:
            cause = "has addresses in several columns; add a header that calls the right one url"
            raise LineError(name, row.line, row.text, cause)
        if not (filled or _is_header_or_total(row, table)):
            raise _no_address(row.text, row.line, name)
        for found in filled:
            yield from (Listed(row.line, address) for address in found)


def _check_no_url_is_cut(table: _Table, name: str) -> None:
    """Without a header, a row with more cells than others may owe them to its URL."""
    narrowest = min((len(row.cells) for row in table.rows), default=0)
    for row in (row for row in table.rows if len(row.cells) > narrowest):
        for cell, following in pairwise(row.cells):
            joined = f"{cell}{table.delimiter}{following}"
            if joined in row.text and _may_be_one_url(joined):
                raise _may_be_cut(row, table.delimiter, name)


def _is_header_or_total(row: Row, table: _Table) -> bool:
    """Joined files repeat their header."""
    is_total = row is table.rows[-1] and row.cells[0].lower() == "total" and not _has_address(row)
    return is_total or any(row.cells == title.cells for title in table.titles if title is not row)


def _has_address(row: Row) -> bool:
    return any(map(addresses_in, row.cells))


def _all_are_parted(table: _Table) -> bool:
    return all(len(row.cells) > 1 for row in table.rows)


def _may_be_one_url(text: str) -> bool:
    return bool(addresses_in(text)) and not _SELDOM_IN_A_URL.search(text)


def _may_be_cut(row: Row, delimiter: str, name: str) -> LineError:
    cause = f"may be one address, or cells parted by {delimiter!r}; put the address in quotes"
    return LineError(name, row.line, row.text, cause)


def _no_address(text: str, line: int, name: str) -> LineError:
    cause = "is not a web address; mend or remove it"
    if len(words := text.split()) > 1 and any(map(is_web_address, words)):
        cause = "is more than an address; write a space in it as %20, and start a remark with #"
    return LineError(name, line, text, cause)
