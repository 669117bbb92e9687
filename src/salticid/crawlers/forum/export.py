"""The export of posts."""

from collections.abc import Iterator

from salticid.core.text import counted, one_line
from salticid.crawlers.forum.store.attachments import Attachments
from salticid.crawlers.forum.store.reading import ForumReader, PostRow, ThreadRow
from salticid.export.markdown import escaped, link, paragraphs
from salticid.export.table import Export, FieldType, MarkdownDocument, Record
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

_FIELDS: dict[str, FieldType] = {
    "id": "integer",
    "url": "text",
    "thread_id": "integer",
    "thread_url": "text",
    "thread_title": "text",
    "board": "text",
    "board_path": "nested",
    "position": "integer",
    "author": "text",
    "date": "text",
    "date_text": "text",
    "text": "text",
    "html": "text",
    "quotes": "nested",
    "links": "nested",
    "attachments": "nested",
    "files": "nested",
    "reply_to": "integer",
    "accepted": "flag",
    "relevance": "number",
    "fetched_at": "text",
    "gone_at": "text",
}


def _threads(store: Store, wanted: PageFilter) -> Iterator[tuple[ThreadRow, Iterator[PostRow]]]:
    reader = ForumReader(store.db)
    for thread in reader.threads(min_relevance=wanted.min_relevance):
        yield thread, reader.posts(thread.id, unique=wanted.unique)


def _records(store: Store, wanted: PageFilter) -> Iterator[Record]:
    stored = Attachments(store.folder, store.db)
    for thread, posts in _threads(store, wanted):
        shared = {
            "thread_id": thread.id,
            "thread_url": thread.url,
            "thread_title": thread.title,
            "board": thread.board,
            "board_path": thread.board_path,
            "relevance": thread.relevance,
        }
        for post in posts:
            paths = ((url, stored.path_of(url)) for url in post.attachments)
            files = [{"url": url, "path": path} for url, path in paths if path]
            values = post._asdict() | shared | {"files": files}
            yield {name: values[name] for name in _FIELDS}


def _as_text(record: Record) -> str:
    byline = ", ".join(filter(None, (record["author"], record["date"])))
    heading = f"{one_line(record['thread_title'])} #{record['position']}"
    return f"{heading}\n{one_line(byline)}\n{record['url']}\n\n{record['text']}\n\n"


def _documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for thread, posts in _threads(store, wanted):
        title = thread.title or thread.url
        facts = [" › ".join(map(escaped, thread.board_path)), counted(thread.posts, "post")]
        blocks = [
            f"# {escaped(title)}",
            " · ".join([*filter(None, facts), link("source", thread.url)]),
        ]
        for post in posts:
            blocks += _blocks(post)
        yield MarkdownDocument(title, "\n\n".join(blocks) + "\n")


def _blocks(post: PostRow) -> Iterator[str]:
    yield f"## {post.position}. {escaped(post.author or 'Unknown author')}"
    facts = [link((post.date or "undated")[:16].replace("T", " "), post.url)]
    facts += ["accepted answer"] if post.accepted else []
    facts += [f"gone since {post.gone_at[:10]}"] if post.gone_at else []
    yield " · ".join(facts)
    for quote in post.quotes:
        caption = f"**{escaped(quote['author'])} wrote:**\n\n" if quote["author"] else ""
        lines = (caption + paragraphs(quote["text"])).split("\n")
        yield "\n".join(f"> {line}" if line else ">" for line in lines)
    if post.text:
        yield paragraphs(post.text)
    if urls := dict.fromkeys([*post.links, *post.attachments]):
        yield "\n".join(f"- {link(url, url)}" for url in urls)


EXPORTS = {"posts": Export(_FIELDS, _records, _as_text, _documents)}
