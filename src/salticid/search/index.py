"""The index of words. It holds nothing that the collection does not, so it can be rebuilt."""

import errno
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import tantivy

from salticid.search.documents import FILES, KINDS, IndexDocument
from salticid.search.syntax import day_number
from salticid.search.words import analyzer, spaced

FOLDER = "index"
ANALYZER = "words"

# An index of another layout is in another folder, and is never opened.
_WORDS = "words-2"
_PATH_STEPS = 4
_ENDING = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|txt|md)$")


class DamagedIndexError(Exception):
    """The index cannot be read, and must be made anew."""


def words_path(folder: Path) -> Path:
    return folder / FOLDER / _WORDS


def open_index(path: Path) -> tantivy.Index | None:
    """None if it is missing or damaged."""
    try:
        with damage_noticed():
            index = tantivy.Index.open(str(path))
            index.config_reader("manual")
    except DamagedIndexError:
        return None
    index.register_tokenizer(ANALYZER, analyzer())
    return index


def create_index(path: Path, schema: tantivy.Schema) -> tantivy.Index:
    """An empty index, in place of any other."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(schema, str(path))
    index.config_reader("manual")
    index.register_tokenizer(ANALYZER, analyzer())
    return index


def words_schema() -> tantivy.Schema:
    schema = tantivy.SchemaBuilder()
    schema.add_integer_field("number", indexed=True, fast=True)
    schema.add_integer_field("change", fast=True)
    schema.add_integer_field("day", fast=True)
    for name in ("title", "text", "url", "author"):
        schema.add_text_field(name, tokenizer_name=ANALYZER)
    for name in ("kind", "site", "language"):
        schema.add_text_field(name, tokenizer_name="raw", index_option="basic")
    return schema.build()


def entry_for(document: IndexDocument) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_integer("number", document.number)
    entry.add_integer("change", document.change)
    if day := day_number(document.date):
        entry.add_integer("day", day)
    entry.add_text("title", spaced(document.title))
    entry.add_text("text", spaced(document.text))
    entry.add_text("url", spaced(url_words(document.url)))
    if document.author:
        entry.add_text("author", spaced(document.author))
    if document.language:
        entry.add_text("language", document.language)
    is_pdf = document.url.lower().endswith(".pdf")
    for kind in (document.kind, document.layout, "pdf" if is_pdf else None):
        if kind:
            entry.add_text("kind", kind)
    for site in _sites(document.url):
        entry.add_text("site", site)
    return entry


def url_words(url: str) -> str:
    """The part of a URL that may say what the page is about."""
    address = unquote(url.partition("://")[2].partition("#")[0])
    if url.startswith("file:"):
        address = "/".join(address.split("/")[-2:])
    return _ENDING.sub("", address.removeprefix("www."))


def last_changes(index: tantivy.Index) -> dict[str, int]:
    """The newest change of each kind that the index holds."""
    searcher = index.searcher()
    changes = {}
    for kind in KINDS:
        query = tantivy.Query.term_query(index.schema, "kind", kind, "basic")
        hits = searcher.search(query, 1, count=False, order_by_field="change").hits
        changes[kind] = int(hits[0][0]) if hits else 0
    return changes


def changed_after(index: tantivy.Index, kind: str, change: int) -> tantivy.Query:
    later = tantivy.Query.range_query(index.schema, "change", tantivy.FieldType.Integer, change + 1)
    return tantivy.Query.term_query(index.schema, "kind", kind, "basic").and_must_match(later)


@contextmanager
def damage_noticed() -> Iterator[None]:
    """Given a damaged file, tantivy raises ValueError, or panics: a BaseException of no module."""
    try:
        yield
    except BaseException as error:
        if type(error) is ValueError or type(error).__name__ == "PanicException":
            raise DamagedIndexError(str(error)) from error
        raise


@contextmanager
def as_disk_errors() -> Iterator[None]:
    """tantivy reports a failing disk as a ValueError, with the system's number in its text."""
    try:
        yield
    except ValueError as error:
        number = re.search(r"(?:os error|code:) (\d+)", str(error))
        raise OSError(int(number[1]) if number else errno.EIO, f"the index: {error}") from error


def _sites(url: str) -> set[str]:
    """Each value of `site:` that the URL answers to."""
    if url.startswith("file:"):
        return {FILES}
    host, *steps = url.partition("#")[0].partition("?")[0].lower().split("/")[2:] or [""]
    host = host.removeprefix("www.")
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    labels = name.split(".")
    sites = {host, *(".".join(labels[start:]) for start in range(len(labels)))}
    depths = {*range(1, _PATH_STEPS + 1), len(steps)}
    return sites | {"/".join([host, *steps[:depth]]).rstrip("/") for depth in depths}
