"""The exports of posts, and of questions with their answers."""

from collections.abc import Iterator
from typing import TypedDict, cast

from salticid.core.text import content_hash, counted, one_line
from salticid.crawlers.forum.store.reading import ForumReader, PostRow, ThreadRow
from salticid.export.base import Export, MarkdownDocument, escaped, link, paragraphs
from salticid.store.folder import Store
from salticid.store.pages import PageFilter


class QuoteRecord(TypedDict):
    """A passage that a post quotes."""

    author: str | None
    text: str


class FileRecord(TypedDict):
    """An attachment that was downloaded, and where it is stored."""

    url: str
    path: str


class PostRecord(TypedDict):
    """One record of `export posts`."""

    id: int
    url: str
    thread_id: int
    thread_url: str
    thread_title: str
    board: str | None
    board_path: list[str]
    position: int
    author: str | None
    author_id: str | None
    date: str | None
    date_text: str | None
    text: str
    html: str
    markdown: str
    quotes: list[QuoteRecord]
    links: list[str]
    attachments: list[str]
    files: list[FileRecord]
    reply_to: int | None
    parent: int | None
    accepted: bool
    relevance: float | None
    fetched_at: str
    gone_at: str | None
    hash: str
    changed_at: str


def _threads(store: Store, wanted: PageFilter) -> Iterator[tuple[ThreadRow, list[PostRow]]]:
    reader = ForumReader(store.db)
    for thread in reader.threads(min_relevance=wanted.min_relevance):
        posts = reader.posts(thread.id, unique=wanted.unique)
        if admitted := [post for post in posts if wanted.admits("post", post)]:
            yield thread, admitted


def _post_records(store: Store, wanted: PageFilter) -> Iterator[PostRecord]:
    path_of = ForumReader(store.db).attachment_path
    for thread, posts in _threads(store, wanted):
        of_thread = {
            "thread_id": thread.id,
            "thread_url": thread.url,
            "thread_title": thread.title,
            "board": thread.board,
            "board_path": thread.board_path,
            "relevance": thread.relevance,
        }
        for post in posts:
            paths = ((url, path_of(url)) for url in post.attachments)
            files = [FileRecord(url=url, path=path) for url, path in paths if path]
            values = post._asdict() | of_thread | {"files": files, "markdown": post.markdown}
            values["hash"] = content_hash(post.author, post.text, post.quotes, post.accepted)
            yield cast(PostRecord, {name: values[name] for name in PostRecord.__annotations__})


def _post_as_text(record: PostRecord) -> str:
    byline = ", ".join(filter(None, (record["author"], record["date"])))
    heading = f"{one_line(record['thread_title'])} #{record['position']}"
    return f"{heading}\n{one_line(byline)}\n{record['url']}\n\n{record['text']}\n\n"


def _post_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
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
    if markdown := post.markdown:
        yield markdown
    if post.attachments:
        yield "\n".join(f"- {link(url, url)}" for url in post.attachments)


class QaRecord(TypedDict):
    """One record of `export qa`: a question and its best answer."""

    title: str
    question: str
    question_url: str
    answer: str | None
    answer_url: str | None
    score: float | None
    accepted: bool
    gone_at: str | None


def _qa_records(store: Store, wanted: PageFilter) -> Iterator[QaRecord]:
    from salticid.crawlers.forum.qa.pairs import pairs

    return pairs(store, wanted)


def _qa_as_text(record: QaRecord) -> str:
    answer = record["answer"] or "(none yet)"
    return f"{record['title']}\n{record['question_url']}\nQ: {record['question']}\nA: {answer}\n\n"


def _qa_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for record in _qa_records(store, wanted):
        blocks = [f"# {escaped(record['title'])}", paragraphs(record["question"])]
        blocks.append(link("source", record["question_url"]))
        if record["answer"] and record["answer_url"]:
            blocks.append("## Accepted answer" if record["accepted"] else "## Best answer")
            blocks += [paragraphs(record["answer"]), link("source", record["answer_url"])]
        yield MarkdownDocument(record["title"], "\n\n".join(blocks) + "\n")


POSTS = Export(PostRecord, _post_records, _post_as_text, _post_documents)
QA = Export(QaRecord, _qa_records, _qa_as_text, _qa_documents)
