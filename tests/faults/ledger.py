"""All that a collection holds, in a form that two collections can be compared by."""

from collections import Counter

import tantivy
from warcio.archiveiterator import ArchiveIterator

from salticid.search.documents import KINDS, Documents
from salticid.search.index import open_index, words_path
from salticid.store.folder import reading

_WITH_A_BODY = "SELECT url FROM responses WHERE original IS NULL AND length"
_FIELDS = {
    "pages": ("url", "title"),
    "posts": ("thread_title", "position", "author", "date", "text"),
    "forms": ("action", "method", "type"),
    "records": ("url", "text"),
}


def contents(collection):
    return {
        what: Counter(tuple(row[name] for name in fields) for row in collection.records(what))
        for what, fields in _FIELDS.items()
    }


def archived(collection):
    """The URL of each response in the WARC files, as warcio reads them, with digests checked."""
    urls = Counter()
    for path in collection.path.glob("warc/*"):
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                assert record.digest_checker.passed
                if record.rec_type in ("response", "resource"):
                    urls[record.rec_headers["WARC-Target-URI"]] += 1
    return urls


def indexed(collection):
    """Each entry of the index of words: its document, and that one's version."""
    searcher = open_index(words_path(collection.path)).searcher()
    hits = searcher.search(tantivy.Query.all_query(), searcher.num_docs + 1).hits
    places = [place for _, place in hits]
    columns = (searcher.fast_field_values(name, places) for name in ("number", "change"))
    return Counter(zip(*columns, strict=True))


def flaws(collection, unbroken):
    """What is lost or doubled, beside a collection that the same command made in one go."""
    with reading(collection.path) as store:
        responses = Counter(url for (url,) in store.db.execute(_WITH_A_BODY))
        documents = Counter(
            (document.number, document.change)
            for kind in KINDS
            for document in Documents(store.db).changed_since(kind, 0)
        )
    held, wanted = contents(collection), contents(unbroken)
    pairs = {what: (held[what], wanted[what]) for what in _FIELDS}
    in_warc = archived(collection)
    pairs["responses"] = in_warc, archived(unbroken)
    pairs["WARC records"] = in_warc, responses
    pairs["index entries"] = indexed(collection), documents
    found = {}
    for what, (have, want) in pairs.items():
        found |= {f"lost {what}": want - have, f"extra {what}": have - want}
    return {flaw: items for flaw, items in found.items() if items}
