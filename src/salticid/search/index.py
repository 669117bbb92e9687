"""The inverted index, in tantivy: its schema, and reading its terms.

The index holds nothing that the collection does not, so it can always be rebuilt.
"""

import errno
import math
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import Stemmer
import tantivy

from salticid.crawlers import registry
from salticid.crawlers.kind import HiddenDocuments
from salticid.search import compounds
from salticid.search.analysis import analyzer, is_unspaced, pretokenize
from salticid.search.documents import FILES, KINDS, Documents, IndexDocument, number_of
from salticid.search.query import day_number
from salticid.store.folder import DATABASE, Store
from salticid.store.read_only import is_frozen, private_index
from salticid.store.repository import numbers

_MAX_FORMS = 8
_MAX_COMPOUNDS = 24
_MAX_LANGUAGES = 4
_WORDS_SCANNED = 3000
_CACHED_WORDS = 20_000
_SHORTEST_STEMMED = 3
# "Mueller" for "Müller", which the index holds as "muller".
_SPELLED_UMLAUT = re.compile("(?<=[aou])(?<![aeq]u)e(?=.)")
FOLDER = "index"
ANALYZER = "words"

# The name changes with the schema, so that an older index is never opened.
_WORDS_FOLDER = "words-3"
_PATH_STEPS = 4
_FILE_ENDING = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|txt|md)$")


class DamagedIndexError(Exception):
    """The index cannot be read, and must be rebuilt."""


def words_path(folder: Path) -> Path:
    return index_path(folder, _WORDS_FOLDER)


def index_path(folder: Path, name: str) -> Path:
    """The folder of one tantivy index, or its stand-in if the collection cannot be written to."""
    database, path = folder / DATABASE, folder / FOLDER / name
    return private_index(database, path) if is_frozen(database) else path


def words_schema() -> tantivy.Schema:
    schema = tantivy.SchemaBuilder()
    schema.add_integer_field("number", indexed=True, fast=True)
    schema.add_integer_field("change", fast=True)
    schema.add_integer_field("day", fast=True)
    for name in ("title", "text", "url", "author"):
        schema.add_text_field(name, tokenizer_name=ANALYZER)
    for name in ("kind", "site", "language"):
        schema.add_text_field(name, tokenizer_name="raw", index_option="basic")
    schema.add_text_field(compounds.FIELD, tokenizer_name="whitespace", index_option="basic")
    return schema.build()


def index_entry(document: IndexDocument) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_integer("number", document.number)
    entry.add_integer("change", document.change)
    if day := day_number(document.date):
        entry.add_integer("day", day)
    title, text = pretokenize(document.title), pretokenize(document.text)
    entry.add_text("title", title)
    entry.add_text("text", text)
    if document.language in compounds.LANGUAGES:
        entry.add_text(compounds.FIELD, compounds.rotations(f"{title} {text}", document.language))
    entry.add_text("url", pretokenize(url_words(document.url)))
    if document.author:
        entry.add_text("author", pretokenize(document.author))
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
    return _FILE_ENDING.sub("", address.removeprefix("www."))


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


def create_index(path: Path, schema: tantivy.Schema) -> tantivy.Index:
    """Create an empty index, in place of any other."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(schema, str(path))
    index.config_reader("manual")
    index.register_tokenizer(ANALYZER, analyzer())
    return index


def open_index(path: Path) -> tantivy.Index | None:
    """Open an index. None if it is missing or damaged."""
    try:
        with as_damage_errors():
            index = tantivy.Index.open(str(path))
            index.config_reader("manual")
    except DamagedIndexError:
        return None
    index.register_tokenizer(ANALYZER, analyzer())
    return index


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


class IndexReader:
    """The index as one commit left it, with the documents that a search must hide."""

    def __init__(self, store: Store) -> None:
        self._commit_file = words_path(store.folder) / "meta.json"
        self._state = self._state_of(store)
        index = open_index(words_path(store.folder))
        if index is None:
            raise DamagedIndexError("it is missing or cannot be opened")
        self.schema = index.schema
        self.searcher = index.searcher()
        self.changes = last_changes(index)
        gone = numbers(store.db, "SELECT id FROM pages WHERE gone_at IS NOT NULL")
        hidden = [HiddenDocuments("page", gone), *registry.hidden_documents(store)]
        self.hidden = _numbers(each for each in hidden if each.always)
        self.hidden_by_default = _numbers(each for each in hidden if not each.always)
        self.hidden_query = tantivy.Query.term_set_query(self.schema, "number", [*self.hidden])
        self.vocabulary = Vocabulary(self.searcher, self.schema)

    def is_current(self, store: Store) -> bool:
        return self._state_of(store) == self._state

    def _state_of(self, store: Store) -> object:
        # A run may find documents gone, and that leaves the index as it is.
        return file_stamp(self._commit_file), store.runs.last()


class Vocabulary:
    """The terms of one IndexReader: their word forms and counts. Not thread-safe."""

    def __init__(self, searcher: tantivy.Searcher, schema: tantivy.Schema) -> None:
        self._searcher = searcher
        self._schema = schema
        self.size = searcher.num_docs
        self.languages = languages = dict(searcher.terms_with_prefix("language", ""))
        """How many documents are in each language."""
        self._stemmers = {code: each for code in languages if (each := _stemmer(code))}
        self._english = Stemmer.Stemmer("english")
        if sum(languages.values()) < self.size:  # documents of unknown language count as English
            self._stemmers.setdefault("en", self._english)
        self.inflections = lru_cache(_CACHED_WORDS)(self._inflections)
        self.compounds = lru_cache(_CACHED_WORDS)(self._compounds)

    def count(self, word: str, field: str = "text") -> int:
        """How many documents hold exactly this form of the word."""
        return self._searcher.doc_freq(field, word)

    def starting_with(self, prefix: str, limit: int, field: str = "text") -> dict[str, int]:
        """The terms with this prefix and their counts, the commonest first."""
        return dict(self._searcher.terms_with_prefix(field, prefix, limit=limit))

    def forms(self, word: str) -> dict[str, int]:
        """The words that match this one, each with its count: inflections, then compounds."""
        return self.inflections(word) | self.compounds(word)

    def stem_count(self, word: str) -> float:
        """About how many documents hold any form of the word. Forms tend to stand together."""
        counts = self.inflections(word).values()
        return min(self.size, (max(counts) + sum(counts)) / 2)

    def idf(self, count: float) -> float:
        """BM25's inverse document frequency. A count includes replaced documents for a while."""
        return math.log(1 + (max(self.size - count, 0) + 0.5) / (count + 0.5))

    def is_found(self, word: str) -> bool:
        fields = ("title", "url", "author")
        return any(self.forms(word).values()) or any(self.count(word, field) for field in fields)

    def _inflections(self, word: str) -> dict[str, int]:
        """The word itself and those that share its stem."""
        others: dict[str, int] = {}
        if len(word) >= _SHORTEST_STEMMED and word.isalpha() and not is_unspaced(word):
            for stemmer in self._stemmers_for(word):
                others |= self._sharing_stem(word, stemmer)
        if "de" in self.languages and (plain := _SPELLED_UMLAUT.sub("", word)) != word:
            others |= {form: count for form, count in self.inflections(plain).items() if count}
        return {word: self.count(word), **_commonest(others, _MAX_FORMS)}

    def _compounds(self, word: str) -> dict[str, int]:
        """The longer words that have this one as a part."""
        joining = compounds.LANGUAGES.intersection(self.languages)
        if not joining or not word.isalpha() or is_unspaced(word):
            return {}
        stemmer = self._stemmers.get(max(joining, key=self.languages.__getitem__))
        found = compounds.words_holding(
            word,
            stemmer.stemWord if stemmer else str,
            lambda prefix: list(self.starting_with(prefix, _WORDS_SCANNED, compounds.FIELD)),
        )
        counts = {each: self.count(each) or 1 for each in found - self.inflections(word).keys()}
        return _commonest(counts, _MAX_COMPOUNDS)

    def _stemmers_for(self, word: str) -> list[Stemmer.Stemmer]:
        """The stemmers of the languages in which the word is mostly found."""
        if len(self._stemmers) < 2:
            return [*self._stemmers.values()] or [self._english]
        holds_word = tantivy.Query.term_query(self._schema, "text", word, "basic")
        known = self._searcher.terms_with_prefix("language", "", filter_query=holds_word)
        counts = Counter(dict(known))
        counts += Counter(en=max(self.count(word) - counts.total(), 0))
        most = max(counts.values(), default=0)
        codes = [code for code, n in counts.most_common() if 5 * n >= most] or self._stemmers
        stemmers = [self._stemmers[code] for code in codes if code in self._stemmers]
        return stemmers[:_MAX_LANGUAGES] or [self._english]

    def _sharing_stem(self, word: str, stemmer: Stemmer.Stemmer) -> dict[str, int]:
        stem = stemmer.stemWord(word)
        pairs = zip(word, "".join(analyzer().analyze(stem)), strict=False)
        prefix = "".join(letter for letter, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        # Stemmers change a last letter: "fly" becomes "fli", and "chevaux" becomes "cheval".
        if len(prefix) > 4 or (len(prefix) > 2 and prefix[-1] in "eiy"):
            prefix = prefix[:-1]
        if len(prefix) < 2:
            return {}
        counts = self.starting_with(prefix, _WORDS_SCANNED, "title")
        counts = dict.fromkeys(counts, 1) | self.starting_with(prefix, _WORDS_SCANNED)
        stems = stemmer.stemWords(list(counts))
        return {
            form: counts[form] for form, each in zip(counts, stems, strict=True) if each == stem
        }


@contextmanager
def as_damage_errors() -> Iterator[None]:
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


def file_stamp(path: Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file is written or replaced."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def _commonest(counts: dict[str, int], most: int) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda form: (-form[1], form[0]))[:most])


def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return None


def _numbers(groups: Iterable[HiddenDocuments]) -> frozenset[int]:
    return frozenset(number_of(group.kind, row) for group in groups for row in group.ids)


def count_pending(store: Store) -> int:
    """How many documents are not in the index yet."""
    return Documents(store.db).count_changed_since(open_with_changes(store.folder)[1])


def open_with_changes(folder: Path) -> tuple[tantivy.Index | None, dict[str, int]]:
    if index := open_index(words_path(folder)):
        with suppress(DamagedIndexError), as_damage_errors():
            return index, last_changes(index)
    return None, {}
