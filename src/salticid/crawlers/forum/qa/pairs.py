"""Each thread that opens with a question, with its best answer."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from salticid.core.errors import SalticidError
from salticid.crawlers.forum.extraction.model import Post
from salticid.crawlers.forum.extraction.page import ForumAwarePage
from salticid.crawlers.forum.qa.export import QaRecord
from salticid.crawlers.forum.qa.scoring import (
    MAX_REPLIES,
    QUESTION_THRESHOLD,
    Message,
    question_score,
    rank_answers,
)
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.ml.words import WordTable
from salticid.page.responses import parse
from salticid.store.folder import Store
from salticid.store.pages import PageFilter


class Discussion(NamedTuple):
    """A thread's title and posts."""

    title: str
    messages: list[Message]


def pairs(store: Store, wanted: PageFilter) -> Iterator[QaRecord]:
    table, replies_by_author = WordTable(), _reply_counts(store)
    for title, (question, *replies) in _discussions(store, wanted):
        replies = [reply for reply in replies if reply.text]
        answer = next((reply for reply in replies if reply.accepted), None)
        score = 1.0 if answer else None
        if answer is None and question_score(title, question.text) < QUESTION_THRESHOLD:
            continue
        if answer is None and replies:
            asked = question._replace(text=f"{title}\n{question.text}")
            scores = rank_answers(asked, replies[:MAX_REPLIES], replies_by_author, table)
            answer, score = replies[scores.argmax()], round(float(scores.max()), 4)
        yield {
            "title": title,
            "question": question.text or title,
            "question_url": question.url,
            "answer": answer.text if answer else None,
            "answer_url": answer.url if answer else None,
            "score": score,
            "accepted": bool(answer and answer.accepted),
        }


def _discussions(store: Store, wanted: PageFilter) -> Iterator[Discussion]:
    """The threads that `forum` collected, and any that another crawl came across."""
    reader = ForumReader(store.db)
    for thread in reader.threads(min_relevance=wanted.min_relevance):
        posts = (post for post in reader.posts(thread.id) if post.position == 1 or not post.gone_at)
        messages = [Message(post.url, post.author, post.text, post.accepted) for post in posts]
        if messages:
            yield Discussion(thread.title, messages)
    clause, values = wanted.sql()
    rows = store.db.execute(
        f"SELECT response FROM pages WHERE kind = 'thread' AND duplicate_of IS NULL AND {clause}"
        " AND key NOT IN (SELECT key FROM forum_pages WHERE key IS NOT NULL)",
        values,
    )
    for (response,) in rows.fetchall():
        try:
            found = discussion_on(parse(store.archive.read(response), ForumAwarePage))
        except SalticidError:  # its WARC file was moved away
            continue
        if found:
            yield found


def discussion_on(page: ForumAwarePage) -> Discussion | None:
    """None unless the page is the first of a thread."""
    view = page.forum
    if view is None or view.pager.current > 1 or not view.posts:
        return None
    messages = [
        Message(_address(post, page.url), post.author, post.text, post.accepted)
        for post in view.posts
    ]
    return Discussion(view.title or page.title, messages)


def _address(post: Post, page_url: str) -> str:
    return post.permalink or (f"{page_url}#{post.anchor}" if post.anchor else page_url)


def _reply_counts(store: Store) -> Counter[str]:
    query = "SELECT author, count(*) FROM posts WHERE position > 1 AND author NOTNULL GROUP BY 1"
    return Counter(dict(store.db.execute(query)))
