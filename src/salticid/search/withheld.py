"""What the index holds and no search may find."""

import sqlite3

from salticid.search.documents import number_of

_MORTAL = ("page", "post", "form")
# Each shows a few records, which are found on their own.
_RESULT_PAGES = (
    "SELECT pages.id FROM pages CROSS JOIN urls USING (key)"
    " WHERE command = 'forms' AND source = 'query'"
)


def withheld(db: sqlite3.Connection) -> frozenset[int]:
    """The numbers of the documents that are gone from their sites, and of harvested pages."""
    queries = [(kind, f"SELECT id FROM {kind}s WHERE gone_at IS NOT NULL") for kind in _MORTAL]
    if db.execute("SELECT 1 FROM forms WHERE harvest IS NOT NULL LIMIT 1").fetchone():
        queries.append(("page", _RESULT_PAGES))
    return frozenset(
        number_of(kind, record) for kind, query in queries for (record,) in db.execute(query)
    )
