"""The tantivy index. It holds nothing that the collection does not, so it can be rebuilt."""

import shutil
from pathlib import Path

import tantivy

# An index of another layout is in another folder, and is never opened.
_LAYOUT = "words-1"
_ANALYZER = "words"


def analyzer() -> tantivy.TextAnalyzer:
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.remove_long(60))
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.ascii_fold())
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )


def open_index(folder: Path) -> tantivy.Index | None:
    """None if it is missing or damaged."""
    try:
        index = tantivy.Index.open(str(folder / "index" / _LAYOUT))
        last_change(index)
    except ValueError:
        return None
    index.register_tokenizer(_ANALYZER, analyzer())
    return index


def create_index(folder: Path) -> tantivy.Index:
    """An empty index, in place of any other. Needs the writer's lock."""
    shutil.rmtree(folder / "index", ignore_errors=True)
    path = folder / "index" / _LAYOUT
    path.mkdir(parents=True, exist_ok=True)
    schema = tantivy.SchemaBuilder()
    schema.add_integer_field("page", stored=True, indexed=True)
    schema.add_unsigned_field("change", fast=True)
    schema.add_text_field("title", tokenizer_name=_ANALYZER)
    schema.add_text_field("text", tokenizer_name=_ANALYZER)
    index = tantivy.Index(schema.build(), str(path))
    index.register_tokenizer(_ANALYZER, analyzer())
    return index


def last_change(index: tantivy.Index) -> int:
    """The newest change to the collection that the index holds."""
    hits = index.searcher().search(tantivy.Query.all_query(), 1, order_by_field="change").hits
    return int(hits[0][0]) if hits else 0
