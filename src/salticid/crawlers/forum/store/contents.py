"""What the forums' tables hold, for `remove` and for merging collections."""

import msgspec

from salticid.store.folder import Store
from salticid.store.tables import NewIds, Row, Table

STARTS_FACT = "forum.starts"
"""For each URL that the user gave, the id of its forum."""
_OWNERS = {"index": "boards", "thread": "threads"}


def renumbered_request(packed: bytes, ids: NewIds) -> bytes:
    """A packed ForumRequest, with the ids that its forum and its owner have after a merge."""
    request = msgspec.msgpack.decode(packed)
    request["forum"] = ids["forums"].get(request["forum"], 0)
    request["owner"] = ids[_OWNERS[request["role"]]].get(request["owner"], 0)
    return msgspec.msgpack.encode(request)


def finish_merge(store: Store, source: Store, ids: NewIds) -> None:
    """Renumber what the merged queue and facts hold of forums, and put the posts in order."""
    db = store.db
    query = "SELECT id, evidence FROM urls WHERE command = 'forum' AND evidence != x''"
    for row, packed in source.db.execute(query):
        meta = msgspec.msgpack.decode(packed)
        if isinstance(meta, dict) and "owner" in meta:
            values = renumbered_request(packed, ids), ids["urls"][row], packed
            db.execute("UPDATE urls SET evidence = ? WHERE id = ? AND evidence = ?", values)
    theirs = source.facts.get(STARTS_FACT, {})
    starts = {url: ids["forums"][forum] for url, forum in theirs.items() if forum in ids["forums"]}
    store.facts.put(STARTS_FACT, starts | store.facts.get(STARTS_FACT, {}))
    # Where each collection has posts that the other lacks, two may claim one position.
    db.execute(
        "UPDATE posts SET position = place FROM ("
        " SELECT id, row_number() OVER (PARTITION BY thread ORDER BY position, date, id) AS place"
        " FROM posts WHERE thread IN"
        " (SELECT thread FROM posts GROUP BY thread, position HAVING count(*) > 1)"
        ") AS ordered WHERE posts.id = ordered.id"
    )


def _renumber_page(row: Row, ids: NewIds) -> None:
    row["owner"] = ids[_OWNERS[row["role"]]].get(row["owner"], 0)
    row["lead"] = renumbered_request(row["lead"], ids)


CONTENTS = (
    Table("forums", ("url",), url="url", crawled=("title",)),
    Table(
        "boards",
        ("forum", "key"),
        url="url",
        references={"forum": "forums", "parent": "boards"},
        owner="forum",
        crawled=("name", "path"),
    ),
    Table(
        "threads",
        ("forum", "key"),
        url="url",
        references={"forum": "forums", "board": "boards"},
        owner="forum",
        crawled=("title",),
    ),
    Table(
        "forum_pages",
        ("role", "owner", "number"),
        url="url",
        references={"forum": "forums", "response": "responses"},
        owner="forum",
        newer="state = 'read'",
        adapt=_renumber_page,
    ),
    Table(
        "posts",
        ("thread", "coalesce(site_id, digest)"),
        url="url",
        references={
            "thread": "threads",
            "response": "responses",
            "reply_to": "posts",
            "parent": "posts",
        },
        owner="thread",
        crawled=("author", "author_id", "author_url", "date_text", "quotes", "text", "html"),
        newer="max(coalesce(gone_at, ''), fetched_at)",
    ),
    Table("attachments", ("url",), url="url"),
)
