"""Finding the web addresses in a user's list or table: its delimiter, header and column.

`csv` splits the rows, but `csv.Sniffer` cannot choose the delimiter, because URLs hold commas and
semicolons. Where a line can be read in two ways, the user is asked to quote it.
"""

import csv
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from salticid.core.errors import UsageError
from salticid.core.url import without_login

# Titles of a column of addresses, best first. Those of our own exports are among them.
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
_IGNORED_LINE = re.compile(r'[\s,;|":=-]*+|\s*+(?:#|```|// ).*|"#[^"]*+"[,;\s]*+')
_COMMENT = re.compile(r"\s#")
_SIGN_OF_AN_ADDRESS = re.compile(r"\w\.\w|://|\w:\d")

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 200
_TITLE_ROWS = 30
_DECLARED_DELIMITER = re.compile(r'\s*+"?sep=([^\w\n"])"?[ ,;\t]*\n', re.IGNORECASE)
_BLANK = re.compile(r"[-–—?]*|n/?a|none|null", re.IGNORECASE)
_MEANT_AS_ADDRESS = re.compile(r":/|^\S*(?://|\w\.[a-z]{2})", re.IGNORECASE)
_SELDOM_IN_A_URL = re.compile(r'"|[,;|](?:$|[\s,;]|https?://)')


class _Row(NamedTuple):
    line: int
    cells: list[str]
    text: str

    def cell(self, at: int) -> str:
        """Spreadsheets may leave out a row's last cells when they are empty."""
        return self.cells[at] if at < len(self.cells) else ""


class _Table(NamedTuple):
    delimiter: str
    above: list[_Row]
    rows: list[_Row]
    """The rows from the first with an address on. Titles and the header are `above` them."""

    @property
    def titles(self) -> list[_Row]:
        """The rows that may be the header."""
        return self.above[:_TITLE_ROWS]


class LineError(UsageError):
    """A line of a list cannot be read. The message quotes it, without any password."""

    def __init__(self, name: str, line: int, text: str, cause: str) -> None:
        super().__init__(f"{name}, line {line}: {without_login(text)[:80]!r} {cause}")


def read_list(text: str, name: str, of_hosts: bool = False) -> Iterator[tuple[int, str]]:
    """Each address in the text of the file `name`, as it was typed, after the number of its line.

    Raises UsageError rather than guess. A bare host name beside a URL is taken for a label, unless
    this is a list `of_hosts`.
    """
    if declared := _DECLARED_DELIMITER.match(text):
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    # The limit is the whole process's, so it is only ever raised. A cell may hold a page's text.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = text.split("\n")
    table = _read_table(lines, declared[1] if declared else _choose_delimiter(lines, name))
    if named := _find_url_column(table, of_hosts):
        return _read_column(table, *named, name)
    if not declared:
        _check_no_url_is_cut(table, name)
    return _read_any_column(table, name, of_hosts)


def _read_table(lines: list[str], delimiter: str, max_rows: int | None = None) -> _Table:
    rows = list(islice(_read_rows(lines, delimiter), max_rows))
    first = next((at for at, row in enumerate(rows) if _has_address(row)), len(rows))
    return _Table(delimiter, rows[:first], rows[first:])


def _read_rows(lines: list[str], delimiter: str) -> Iterator[_Row]:
    # `csv` allows spaces before a quoted cell, but none after it.
    padding = re.compile(rf'(?<=") +(?={re.escape(delimiter)}|$)')
    end = 0
    for at, line in enumerate(lines):
        if at < end or _IGNORED_LINE.fullmatch(line):
            continue
        if '"' in line:
            rest = (padding.sub("", lines[each]) + "\n" for each in range(at, len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                cells, end = next(reader), at + reader.line_num
            except csv.Error:
                cells = _split_leniently(line, delimiter)
        else:
            line = _without_comment(line) if "#" in line else line
            cells = line.split(delimiter)
        yield _Row(at + 1, [cell.strip() for cell in cells], line.strip())


def _split_leniently(line: str, delimiter: str) -> list[str]:
    """A quote that does not close at a cell's end is plain text, so it swallows no later cell."""
    cut = re.escape(delimiter)
    cell = rf'{cut}(?: *+"((?:[^"]|"")*+)" *+(?:#.*|(?={cut}|$))|([^{cut}]*+))'
    return [quoted or plain for quoted, plain in re.findall(cell, delimiter + line)]


def _without_comment(line: str) -> str:
    """A comment follows an address. Before one, as in "Issue #5", the sign is plain text."""
    before = _COMMENT.split(line, maxsplit=1)[0]
    return before if _SIGN_OF_AN_ADDRESS.search(before) else line


def _choose_delimiter(lines: list[str], name: str) -> str:
    """URLs may hold commas, semicolons and bars, so those split cells only on good evidence."""
    samples = [_read_table(lines, each, _SAMPLE_ROWS) for each in _DELIMITERS]
    if proven := [table for table in samples if _has_columns(table)]:
        return max(proven, key=_delimiter_score).delimiter
    for table in samples:
        is_one_column = table.above and column_rank(table.above[-1].text) is not None
        if len(table.rows) > 1 and _all_are_split(table) and not is_one_column:
            raise _ambiguity_error(table.rows[0], table.delimiter, name)
    return "\t"


def _has_columns(table: _Table) -> bool:
    split = [row for row in table.rows if len(row.cells) > 1]
    if any(_has_address(row) and not _may_be_one_url(row.text) for row in split):
        return True
    if not (split and _all_are_split(table)):
        return bool(split and _find_url_column(table))
    has_header = bool(table.above) and len(table.above[-1].cells) == len(split[0].cells)
    return has_header or any(row.cells[0].endswith("/") for row in split)


def _delimiter_score(table: _Table) -> tuple[bool, int, int]:
    addressed = [row for row in table.rows if _has_address(row)]
    split = sum(len(row.cells) > 1 for row in addressed)
    return _find_url_column(table) is not None, len(addressed), split


def _find_url_column(table: _Table, of_hosts: bool = False) -> tuple[_Row, int] | None:
    """The header, and the index of its column of addresses. A row of one cell is no header."""
    for header in reversed(table.titles):
        if sum(map(bool, header.cells)) > 1:
            ranks = [(column_rank(title, of_hosts), at) for at, title in enumerate(header.cells)]
            for _, at in sorted(pair for pair in ranks if pair[0] is not None):
                if any(_addresses_in(row.cell(at)) for row in table.rows):
                    return header, at
    return None


def _read_column(table: _Table, header: _Row, at: int, name: str) -> Iterator[tuple[int, str]]:
    for row in table.above + table.rows:
        if row.line <= header.line or _is_header_or_total(row, table):
            continue
        if any(row.cells[len(header.cells) :]):
            cause = f"has more cells than the header; quote what holds a {table.delimiter!r}"
            raise LineError(name, row.line, row.text, cause)
        if found := _addresses_in(row.cell(at)):
            yield from ((row.line, address) for address in found)
        elif not _BLANK.fullmatch(row.cell(at)):
            raise _no_address_error(row.cell(at), row.line, name)
        elif len(row.cells) < len(header.cells) and _has_address(row):
            cause = f"has its address outside the column {header.cells[at]!r}; move it there"
            raise LineError(name, row.line, row.text, cause)


def _read_any_column(table: _Table, name: str, of_hosts: bool) -> Iterator[tuple[int, str]]:
    for row in table.above:
        if any(map(_MEANT_AS_ADDRESS.search, row.cells)):
            raise _no_address_error(row.text, row.line, name)
    for row in table.rows:
        filled = [found for cell in row.cells if (found := _addresses_in(cell))]
        if len(filled) > 1 and not of_hosts:
            filled = [found for found in filled if "://" in found[0]] or filled
        # A lone row of addresses is the list itself.
        if len(filled) > 1 and len(table.rows) > 1:
            cause = "has addresses in several columns; add a header that calls the right one url"
            raise LineError(name, row.line, row.text, cause)
        if not (filled or _is_header_or_total(row, table)):
            raise _no_address_error(row.text, row.line, name)
        yield from ((row.line, address) for found in filled for address in found)


def _check_no_url_is_cut(table: _Table, name: str) -> None:
    """Without a header, a row with more cells than others may owe them to its URL."""
    narrowest = min((len(row.cells) for row in table.rows), default=0)
    for row in (row for row in table.rows if len(row.cells) > narrowest):
        for cell, following in pairwise(row.cells):
            joined = f"{cell}{table.delimiter}{following}"
            if joined in row.text and _may_be_one_url(joined):
                raise _ambiguity_error(row, table.delimiter, name)


def _is_header_or_total(row: _Row, table: _Table) -> bool:
    """Whether the row is a closing total, or the header again, as in files that were joined."""
    is_total = row is table.rows[-1] and row.cells[0].lower() == "total" and not _has_address(row)
    return is_total or any(row.cells == title.cells for title in table.titles if title is not row)


def _has_address(row: _Row) -> bool:
    return any(map(_addresses_in, row.cells))


def _all_are_split(table: _Table) -> bool:
    return all(len(row.cells) > 1 for row in table.rows)


def _may_be_one_url(text: str) -> bool:
    return bool(_addresses_in(text)) and not _SELDOM_IN_A_URL.search(text)


def _ambiguity_error(row: _Row, delimiter: str, name: str) -> LineError:
    cause = f"may be one address, or cells parted by {delimiter!r}; put the address in quotes"
    return LineError(name, row.line, row.text, cause)


def _no_address_error(text: str, line: int, name: str) -> LineError:
    cause = "is not a web address; mend or remove it"
    if len(words := text.split()) > 1 and any(map(is_web_address, words)):
        cause = "is more than an address; write a space in it as %20, and start a remark with #"
    return LineError(name, line, text, cause)


def is_web_address(text: str) -> bool:
    """Whether the text is an http or https URL, with its scheme or without."""
    return _ADDRESS.fullmatch(text) is not None


def has_other_scheme(text: str) -> bool:
    """Whether the text is a valid URL that cannot be crawled, as opposed to a mistyped one."""
    return _OTHER_SCHEME.match(text) is not None


def _addresses_in(cell: str) -> list[str]:
    """The addresses of a cell that holds nothing else but a bullet, brackets or a link's text."""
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
    """How surely a column or a JSON key of this name holds the addresses: 0 is the surest."""
    if len(title) > _LONGEST_TITLE:
        return None
    names = (*_HOST_NAMES, *_URL_NAMES) if of_hosts else (*_URL_NAMES, *_HOST_NAMES)
    plain = re.sub(r"[\W_]", "", title.lower())
    for name in (plain, plain.removesuffix("s"), plain.removesuffix("es")):
        if name in names:
            return names.index(name)
    return len(names) if re.search(r"(?:\b|_)urls?\b", title.lower()) else None
