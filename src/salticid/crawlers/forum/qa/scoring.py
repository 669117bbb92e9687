"""Whether a post asks a question, and which reply answers it best.

The ranking follows Cong and others (2008). A reply's first score comes from its similarity to the
question and from how much it looks like an answer. Scores then spread among similar replies,
toward those that come early and those by authors who often reply.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.ml.words import WordTable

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
MAX_REPLIES = 200
_EMBEDDED_CHARACTERS = 1_500
_SPREAD = 0.3
_ITERATIONS = 8
_THANKS = re.compile(
    r"\b(?:that|this|it) (?:work(?:s|ed)|fixed|solved|did (?:it|the trick)|helped)\b"
    r"|\bthanks?\b|\bperfect\b",
    re.IGNORECASE,
)
_ME_TOO = re.compile(r"\bsame (?:problem|issue|question|here|error)\b|\bme too\b|\bbump\b", re.I)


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


class Message(NamedTuple):
    """A question or a reply."""

    url: str
    author: str | None
    text: str
    accepted: bool = False


def rank_answers(
    question: Message, replies: Sequence[Message], reply_counts: Counter[str], table: WordTable
) -> NDArray[np.float64]:
    """Scores that add up to 1. `reply_counts` counts each author's replies in the collection."""
    vectors = table.encode([each.text[:_EMBEDDED_CHARACTERS] for each in (question, *replies)])
    similarity = np.maximum(vectors @ vectors.T, 0).astype(np.float64)
    priors = np.array([_answer_prior(question, replies, place) for place in range(len(replies))])
    weights = np.array(
        [
            (1 + 0.1 * math.log1p(reply_counts[reply.author or ""])) / math.sqrt(1 + place)
            for place, reply in enumerate(replies)
        ]
    )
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
