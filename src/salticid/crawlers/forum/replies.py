"""`export replies`: who answers whom, by nesting, quotes and mentions.

A post that merely follows another is no evidence, and gives no edge.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypedDict

from salticid.core.text import one_line
from salticid.crawlers.forum.store.reading import ForumReader, PostRow
from salticid.export.base import Export, MarkdownDocument, escaped, link
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

_QUOTED_START = 60
_EXCERPT = 200
_POSTS_LOOKED_BACK = 500
_LONGEST_NAME = 40
_AT = re.compile(r"(?<![\w/])[@＠]")
_ADDRESS = re.compile(r"([^\n,:，：]{2,40})[,:，：]")
_RUNS_ON = re.compile(r"[a-z0-9_]", re.IGNORECASE)


class ReplyRecord(TypedDict):
    """One record of `export replies`: a post, and a post or a member that it answers."""

    post: int
    reply_to: int | None
    author: str | None
    to_author: str | None
    thread_id: int
    date: str | None
    evidence: str
    excerpt: str | None
    url: str


class _Evidence(NamedTuple):
    kind: str
    post: PostRow | None
    name: str | None
    excerpt: str | None = None


class _Members(NamedTuple):
    """The collection's members' names."""

    by_folded: dict[str, str]
    by_profile: dict[str, str]

    def at_start_of(self, text: str) -> str | None:
        """The longest name that the text begins with."""
        for end in range(min(len(text), _LONGEST_NAME), 0, -1):
            name = self.by_folded.get(text[:end].casefold())
            if name and not _RUNS_ON.match(text, end):
                return name
        return None


def _reply_records(store: Store, wanted: PageFilter) -> Iterator[ReplyRecord]:
    reader = ForumReader(store.db)
    known = reader.members()
    members = _Members(
        {member.name.casefold(): member.name for member in known},
        {member.url: member.name for member in known if member.url},
    )
    for thread in reader.threads(min_relevance=wanted.min_relevance):
        posts = list(reader.posts(thread.id))
        by_id = {post.id: post for post in posts}
        kept = reader.posts(thread.id, unique=True) if wanted.unique else posts
        admitted = {post.id for post in kept if wanted.admits("post", post)}
        for place, post in enumerate(posts):
            if post.id in admitted:
                earlier = posts[max(0, place - _POSTS_LOOKED_BACK) : place][::-1]
                yield from _edges(post, _evidence_in(post, by_id, earlier, members))


def _evidence_in(
    post: PostRow, by_id: dict[int, PostRow], earlier: Sequence[PostRow], members: _Members
) -> Iterator[_Evidence]:
    """The surest comes first. `earlier` holds the posts before it, the latest first."""
    if parent := by_id.get(post.parent or 0):
        yield _Evidence("nesting", parent, parent.author)
    linked = by_id.get(post.reply_to or 0)
    for quote in post.quotes:
        name, text = quote["author"], quote["text"]
        start = text.partition("\n")[0][:_QUOTED_START].rstrip("….")
        candidates = [each for each in (linked, *earlier) if each and name in (None, each.author)]
        source = next((each for each in candidates if start and start in each.text), None)
        if source is None and linked and name == linked.author:
            source = linked  # the quote was reworded, or its source edited
        if source or name:
            yield _Evidence("quote", source, source.author if source else name, text[:_EXCERPT])
    for name in _mentioned(post, earlier, members):
        if name != post.author:
            latest = next((each for each in earlier if each.author == name), None)
            yield _Evidence("mention", latest, name)


def _mentioned(post: PostRow, earlier: Sequence[PostRow], members: _Members) -> Iterator[str]:
    """After an @, by a link to the profile, or as in "Ann, that is wrong"."""
    for sign in _AT.finditer(post.text):
        if name := members.at_start_of(post.text[sign.end() : sign.end() + _LONGEST_NAME + 1]):
            yield name
    yield from filter(None, map(members.by_profile.get, post.links))
    if address := _ADDRESS.match(post.text):
        name = members.by_folded.get(address[1].casefold())
        if name and any(each.author == name for each in earlier):
            yield name


def _edges(post: PostRow, evidence: Iterator[_Evidence]) -> Iterator[ReplyRecord]:
    edges: list[list[_Evidence]] = []
    for each in evidence:
        # A mention names only a member, so it belongs to any post of theirs that is answered.
        same = (
            edge
            for edge in edges
            if edge[0].name == each.name and (each.kind == "mention" or edge[0].post is each.post)
        )
        if edge := next(same, None):
            edge.append(each)
        else:
            edges.append([each])
    for edge in edges:
        yield {
            "post": post.id,
            "reply_to": edge[0].post.id if edge[0].post else None,
            "author": post.author,
            "to_author": edge[0].name,
            "thread_id": post.thread,
            "date": post.date,
            "evidence": "+".join(dict.fromkeys(each.kind for each in edge)),
            "excerpt": next((each.excerpt for each in edge if each.excerpt), None),
            "url": post.url,
        }


def _sentence(record: ReplyRecord) -> str:
    ends = (record["author"] or "Unknown", record["to_author"] or "Unknown")
    return one_line(f"{ends[0]} → {ends[1]} ({record['evidence']})")


def _as_text(record: ReplyRecord) -> str:
    return f"{_sentence(record)} {record['url']}\n"


def _documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    reader = ForumReader(store.db)
    for thread_id, records in groupby(
        _reply_records(store, wanted), lambda each: each["thread_id"]
    ):
        thread = reader.thread(thread_id)
        title = thread.title if thread else ""
        lines = "".join(f"- {link(_sentence(each), each['url'])}\n" for each in records)
        yield MarkdownDocument(title, f"# {escaped(title)}\n\n{lines}")


REPLIES = Export(ReplyRecord, _reply_records, _as_text, _documents, edge=("author", "to_author"))
