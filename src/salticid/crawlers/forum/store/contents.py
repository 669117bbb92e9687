"""What the forums' tables hold, for `remove` and for merging collections."""

import msgspec

from salticid.store.tables import NewIds, Row, Table

_OWNERS = {"index": "boards", "thread": "threads"}


def renumbered_request(packed: bytes, ids: NewIds) -> bytes:
    """A packed ForumRequest, with the ids that its forum and its owner have after a merge."""
    request = msgspec.msgpack.decode(packed)
    request["forum"] = ids["forums"].get(request["forum"], 0)
    request["owner"] = ids[_OWNERS[request["role"]]].get(request["owner"], 0)
    return msgspec.msgpack.encode(request)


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
