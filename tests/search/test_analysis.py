"""Names that hold marks, as programmers write them."""

import pytest
from loopback import prose
from search.corpus import marked

from salticid.search.analysis import words_of

PAGES = {
    "one": "We wrote it in C, and C is enough.",
    "two": "We wrote it in C++17, and C++ is enough.",
    "three": "We wrote it in C#, and (c#) is enough.",
    "four": "Define __init__ in each class that has a state of its own to set up.",
    "five": "The init process starts first. Init runs each init script.",
    "six": "To keep a copy of a whole database in one file, run pg_dump on it from any machine.",
    "seven": "A dump on pg 4, a dump on pg 5.",
}


@pytest.mark.parametrize(
    ("query", "page", "shown"),
    [("C", "one", ["C", "C"]), ("c++", "two", ["C++", "C++"]), ("C#", "three", ["C#", "c#"])],
)
def test_three_languages_stay_apart(corpus, collection, query, page, shown):
    corpus.put(PAGES)
    hits = collection.search(f'"{query}"')
    assert [(hit.title.lower(), marked(hit)) for hit in hits] == [(page, shown)]


@pytest.mark.parametrize(
    ("query", "first"), [("__init__", "four"), ("init", "five"), ("pg_dump", "six")]
)
def test_a_whole_name_beats_its_parts(corpus, query, first):
    corpus.put(PAGES)
    assert corpus.find(query)[0] == first


def test_the_snippet_shows_the_whole_name(corpus, collection):
    corpus.put({"far": f"A path in the os. {prose('far')} Call os.path here."})
    assert marked(collection.search("os.path")[0]) == ["os.path"]


def test_other_marks_part_words():
    text = "Notepad++ count++ page#top a#b snake__case__name ______ #1"
    assert words_of(text) == [
        "notepad",
        "count",
        "page",
        "top",
        "a",
        "b",
        "snake",
        "case",
        "name",
        "1",
    ]
