"""Each thread that opens with a question, with its best answer.

The ranking follows Cong and others (2008). A reply's first score comes from its similarity to the
question and from how much it looks like an answer. Scores then spread among similar replies,
toward those that come early and those by authors who often reply.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.core.errors import SalticidError
from salticid.crawlers.forum.export import QaRecord
from salticid.crawlers.forum.extraction.model import post_url
from salticid.crawlers.forum.extraction.page import ForumAwarePage
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.ml.words import WordTable, word_table
from salticid.page.page import parse
from salticid.store.folder import Store
from salticid.store.pages import Item, PageFilter

_SENTENCE = re.compile(r"[^.!?？؟。\n]{1,400}[.!?？؟。]*")
_URL = re.compile(r"https?://\S+")
_MARKS = ("?", "？", "؟")
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have|am)"
_SUBJECT = r"(?:i|we|you|it|there|this|that|any\w*|some\w+|they|the|my|an?)"
# Sequences of word classes that open a question.
_INTERROGATIVE = re.compile(
    rf"^\W*(?:(?:so|but|and|also|now),? )?(?:(?:what|which|who|where|when|why|how)(?:'s| \w+)? "
    rf"(?:{_AUXILIARY}|to)\b|(?:is|are|does|can|could|should|has|am) {_SUBJECT}\b)",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"\bi(?:'m| am| was)? (?:just )?(?:wonder|curious|looking for|not sure (?:how|what|if|why))"
    r"|\b(?:like|want|need|trying) to (?:know|figure out|understand|find out)\b"
    r"|\bany (?:\w+ )?(?:ideas?|advice|help|suggestions?|tips|thoughts|recommendations?)\b"
    r"|\b(?:please|need(?: some)?) (?:help|advi[cs]e)\b|\bmy question\b|\bthanks in advance\b"
    r"|\b(?:anyone|anybody|someone) (?:knows?|help|else|tried|had)\b"
    r"|\b(?:be|is) (?:\w+ )?appreciated\b",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"\b(?:(?:does|did|is|will|wo)(?: not|n't) (?:\w+ )?(?:work|start|load|boot|open|connect)"
    r"|(?:can't|cannot|unable to) (?:\w+ )?(?:get|find|figure|install|connect|access)"
    r"|(?:get|getting|got) (?:an?|this|the following) error"
    r"|having (?:\w+ )?(?:trouble|issue|problem))",
    re.IGNORECASE,
)
_READ_CHARACTERS = 20_000
_EDGE_SENTENCES = 4

QUESTION_THRESHOLD = 0.5
_MAX_REPLIES = 200
_EMBEDDED_CHARACTERS = 1_500
_SPREAD = 0.3
_ITERATIONS = 8
_THANKS = re.compile(
    r"\b(?:that|this|it) (?:work(?:s|ed)|fixed|solved|did (?:it|the trick)|helped)\b"
    r"|\bthanks?\b|\bperfect\b",
    re.IGNORECASE,
)
_ME_TOO = re.compile(r"\bsame (?:problem|issue|question|here|error)\b|\bme too\b|\bbump\b", re.I)


class Message(NamedTuple):
    """A question or a reply."""

    url: str
    author: str | None
    text: str
    accepted: bool = False


class Discussion(NamedTuple):
    """A thread's title and posts."""

    title: str
    messages: list[Message]


def pairs(store: Store, wanted: PageFilter) -> Iterator[QaRecord]:
    query = "SELECT author, count(*) FROM posts WHERE position > 1 AND author NOTNULL GROUP BY 1"
    table, replies_by_author = word_table(), Counter[str](dict(store.db.execute(query)))
    for title, (question, *replies) in _discussions(store, wanted):
        replies = [reply for reply in replies if reply.text]
        answer = next((reply for reply in replies if reply.accepted), None)
        score = 1.0 if answer else None
        if answer is None and question_score(title, question.text) < QUESTION_THRESHOLD:
            continue
        if answer is None and replies:
            asked = question._replace(text=f"{title}\n{question.text}")
            scores = rank_answers(asked, replies[:_MAX_REPLIES], replies_by_author, table)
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
        stored = list(reader.posts(thread.id))
        if not any(wanted.admits("post", post) for post in stored):
            continue
        posts = (post for post in stored if post.position == 1 or not post.gone_at)
        messages = [Message(post.url, post.author, post.text, post.accepted) for post in posts]
        if messages:
            yield Discussion(thread.title, messages)
    clause, values = wanted.sql()
    rows = store.db.execute(
        "SELECT response, id, url, changed_at FROM pages"
        f" WHERE kind = 'thread' AND duplicate_of IS NULL AND {clause}"
        " AND key NOT IN (SELECT key FROM forum_pages WHERE key IS NOT NULL)",
        values,
    )
    for response, *page in rows.fetchall():
        if not wanted.admits("page", Item(*page)):
            continue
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
        Message(post_url(post, page.url), post.author, post.text, post.accepted)
        for post in view.posts
    ]
    return Discussion(view.title or page.title, messages)


def question_score(title: str, text: str) -> float:
    """From 0 to 1. Many questions have no question mark; those are found only in English."""
    text = _URL.sub("", text[:_READ_CHARACTERS]).replace("’", "'")
    sentences = _SENTENCE.findall(text)
    doubt = 1 - _sentence_score(title.replace("’", "'"))
    # In the middle of a long text, a question is mostly rhetorical.
    middle_weight = min(1.0, 10 / max(len(sentences), 1)) * 0.6
    for place, sentence in enumerate(sentences):
        is_near_an_end = place < _EDGE_SENTENCES // 2 or place >= len(sentences) - _EDGE_SENTENCES
        doubt *= 1 - _sentence_score(sentence) * (1.0 if is_near_an_end else middle_weight)
    return 1 - doubt


def _sentence_score(sentence: str) -> float:
    opens_as_one = _INTERROGATIVE.search(sentence)
    if sentence.rstrip(" .!").endswith(_MARKS):
        return 0.9 if opens_as_one else 0.65
    if _REQUEST.search(sentence):
        return 0.65
    return 0.45 if opens_as_one or _TROUBLE.search(sentence) else 0.0


def rank_answers(
    question: Message, replies: Sequence[Message], reply_counts: Counter[str], table: WordTable
) -> NDArray[np.float64]:
    """Scores that add up to 1. `reply_counts` counts each author's replies in the collection."""
    vectors = table.encode([each.text[:_EMBEDDED_CHARACTERS] for each in (question, *replies)])
    similarity = np.maximum(vectors @ vectors.T, 0).astype(np.float64)
    priors = np.array([_answer_prior(question, replies, place) for place in range(len(replies))])
    standing = [1 + 0.1 * math.log1p(reply_counts[reply.author or ""]) for reply in replies]
    weights = np.array(standing) / np.sqrt(1 + np.arange(len(replies)))
    start = (0.5 + similarity[0, 1:]) * priors * weights
    start /= start.sum()
    transitions = (similarity[1:, 1:] + 1e-6) * priors * weights
    transitions /= transitions.sum(axis=1, keepdims=True)
    scores: NDArray[np.float64] = start
    for _ in range(_ITERATIONS):
        scores = (1 - _SPREAD) * start + _SPREAD * scores @ transitions
    return scores


def _answer_prior(question: Message, replies: Sequence[Message], place: int) -> float:
    """How much a reply looks like an answer, whatever it says."""
    reply = replies[place]
    prior = min(1.0, math.log1p(len(reply.text) / 40) / math.log1p(15)) + 0.01
    if _is_by_asker(reply, question):
        return 0.25 * prior
    if _ME_TOO.search(reply.text[:300]):
        prior *= 0.4
    if len(reply.text) < 400 and question_score("", reply.text) >= QUESTION_THRESHOLD:
        prior *= 0.5
    following = replies[place + 1] if place + 1 < len(replies) else None
    if following and _is_by_asker(following, question) and _THANKS.search(following.text[:300]):
        prior *= 1.6
    return prior


def _is_by_asker(reply: Message, question: Message) -> bool:
    return reply.author is not None and reply.author == question.author
