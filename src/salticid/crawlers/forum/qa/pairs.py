"""Pairing the collection's questions with their answers."""

from collections.abc import Iterator
from typing import NamedTuple

from salticid.core.errors import SalticidError
from salticid.crawlers.forum.export import QaRecord
from salticid.crawlers.forum.extraction.model import post_url
from salticid.crawlers.forum.extraction.page import ForumAwarePage
from salticid.crawlers.forum.qa.answers import GOOD, Message, best_answer
from salticid.crawlers.forum.qa.questions import QUESTION_THRESHOLD, question_score
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.page.page import parse
from salticid.store.folder import Store
from salticid.store.pages import Item, PageFilter


class Discussion(NamedTuple):
    """A thread's title and posts."""

    title: str
    messages: list[Message]
    gone_at: str | None = None

    @property
    def question(self) -> Message:
        """The opening post, with the title as its first line."""
        return self.messages[0]._replace(text=f"{self.title}\n{self.messages[0].text}")


def pairs(store: Store, wanted: PageFilter) -> Iterator[QaRecord]:
    for discussion in _discussions(store, wanted):
        title, (question, *replies) = discussion.title, discussion.messages
        replies = [reply for reply in replies if reply.text]
        answer = next((reply for reply in replies if reply.accepted), None)
        score = 1.0 if answer else None
        if answer is None and question_score(title, question.text) < QUESTION_THRESHOLD:
            continue
        if answer is None and replies:
            reply, probability = best_answer(discussion.question, replies)
            if probability >= GOOD:
                answer, score = reply, round(probability, 4)
        yield {
            "title": title,
            "question": question.text or title,
            "question_url": question.url,
            "answer": answer.text if answer else None,
            "answer_url": answer.url if answer else None,
            "score": score,
            "accepted": bool(answer and answer.accepted),
            "gone_at": discussion.gone_at,
        }


def _discussions(store: Store, wanted: PageFilter) -> Iterator[Discussion]:
    """The threads that `forum` collected, and any that another crawl came across."""
    reader = ForumReader(store.db)
    for thread in reader.threads(min_relevance=wanted.min_relevance):
        stored = list(reader.posts(thread.id))
        if not any(wanted.admits("post", post) for post in stored):
            continue
        posts = (post for post in stored if post.position == 1 or not post.gone_at)
        messages = [Message(post.url, post.author, post.text, post.accepted) for post in posts]
        if messages:
            yield Discussion(thread.title, messages, stored[0].gone_at)
    clause, values = wanted.sql()
    rows = store.db.execute(
        "SELECT response, gone_at, id, url, changed_at FROM pages"
        f" WHERE kind = 'thread' AND duplicate_of IS NULL AND {clause}"
        " AND key NOT IN (SELECT key FROM forum_pages WHERE key IS NOT NULL)",
        values,
    )
    for response, gone_at, *page in rows.fetchall():
        if not wanted.admits("page", Item(*page)):
            continue
        try:
            found = discussion_on(parse(store.archive.read(response), ForumAwarePage))
        except SalticidError:  # its WARC file was moved away
            continue
        if found:
            yield found._replace(gone_at=gone_at)


def discussion_on(page: ForumAwarePage) -> Discussion | None:
    """None unless the page is the first of a thread."""
    view = page.forum
    if view is None or view.pager.current > 1 or not view.posts:
        return None
    messages = [
        Message(post_url(post, page.url), post.author, post.text, post.accepted)
        for post in view.posts
    ]
    return Discussion(view.title or page.title, messages)
