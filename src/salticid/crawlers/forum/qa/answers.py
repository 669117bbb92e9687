"""Ranking the replies to a question, after Cong and others (2008).

A reply starts from its likeness to the question and the look of an answer. Scores then spread
among replies that are alike, toward those near the question and by authors who often reply.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.forum.qa.questions import ASKS, question_score
from salticid.ml.words import WordTable

MOST_REPLIES = 200
_EMBEDDED = 1_500
_SPREAD = 0.3
_ROUNDS = 8
_THANKS = re.compile(
    r"\b(?:that|this|it) (?:work(?:s|ed)|fixed|solved|did (?:it|the trick)|helped)\b"
    r"|\bthanks?\b|\bperfect\b",
    re.IGNORECASE,
)
_ME_TOO = re.compile(r"\bsame (?:problem|issue|question|here|error)\b|\bme too\b|\bbump\b", re.I)


class Message(NamedTuple):
    url: str
    author: str | None
    text: str
    accepted: bool = False


def rank_answers(
    question: Message, replies: Sequence[Message], standing: Counter[str], table: WordTable
) -> NDArray[np.float64]:
    """Each reply's share of 1. `standing` counts each author's replies in the collection."""
    vectors = table.encode([each.text[:_EMBEDDED] for each in (question, *replies)])
    likeness = np.maximum(vectors @ vectors.T, 0).astype(np.float64)
    looks = np.array([_look(question, replies, place) for place in range(len(replies))])
    pull = np.array(
        [
            (1 + 0.1 * math.log1p(standing[reply.author or ""])) / math.sqrt(1 + place)
            for place, reply in enumerate(replies)
        ]
    )
    start = (0.5 + likeness[0, 1:]) * looks * pull
    start /= start.sum()
    passing = (likeness[1:, 1:] + 1e-6) * looks * pull
    passing /= passing.sum(axis=1, keepdims=True)
    scores: NDArray[np.float64] = start
    for _ in range(_ROUNDS):
        scores = (1 - _SPREAD) * start + _SPREAD * scores @ passing
    return scores


def _look(question: Message, replies: Sequence[Message], place: int) -> float:
    """How much a reply looks like an answer, whatever it says."""
    reply = replies[place]
    look = min(1.0, math.log1p(len(reply.text) / 40) / math.log1p(15)) + 0.01
    if _is_by_asker(reply, question):
        return 0.25 * look
    if _ME_TOO.search(reply.text[:300]):
        look *= 0.4
    if len(reply.text) < 400 and question_score("", reply.text) >= ASKS:
        look *= 0.5
    following = replies[place + 1] if place + 1 < len(replies) else None
    if following and _is_by_asker(following, question) and _THANKS.search(following.text[:300]):
        look *= 1.6
    return look


def _is_by_asker(reply: Message, question: Message) -> bool:
    return reply.author is not None and reply.author == question.author
