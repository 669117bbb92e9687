"""Choosing the reply that answers a question, or none.

A logistic regression weighs features that name no word of any language.
`training/train_answers.py` fits it.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from salticid.crawlers.forum.qa.questions import QUESTION_MARKS
from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.network import FeatureColumns, load_networks

WEIGHTS = Path(__file__).with_name("answers.npz")
GOOD = 0.53
"""The least probability of a reply that is given as the answer."""
_MAX_REPLIES = 200
_TOKENS = 96
_SMILEY = re.compile(r"[:;]-?[)(DPp](?!\w)|[\U0001f600-\U0001f64f]")
_LINK = re.compile(r"https?://|www\.")
_DIGIT = re.compile(r"\d")


class Message(NamedTuple):
    """A question or a reply."""

    url: str
    author: str | None
    text: str
    accepted: bool = False


def best_answer(question: Message, replies: Sequence[Message]) -> tuple[Message, float]:
    """The likeliest answer, and the probability that it is a good one."""
    encoder, replies = load_encoder(), replies[:_MAX_REPLIES]
    network = load_networks(WEIGHTS)[network_name(encoder)]
    scores = network.predict(features_of(question, replies, encoder), len(replies))
    return replies[int(scores.argmax())], float(scores.max())


def network_name(encoder: Encoder) -> str:
    """Similarity says more when it comes from a sentence model."""
    return "model" if encoder.has_model else "table"


def features_of(question: Message, replies: Sequence[Message], encoder: Encoder) -> FeatureColumns:
    texts, authors = [each.text for each in replies], [each.author for each in replies]
    vectors = encoder.encode([question.text, *texts], _TOKENS)
    # In bytes, since a Chinese character says about as much as three letters.
    lengths = np.log1p([len(text.encode(errors="replace")) for text in texts])
    replies_by = Counter(filter(None, authors))
    return {
        "similarity": vectors[1:] @ vectors[0],
        "length": lengths,
        "relative_length": lengths - lengths.mean(),
        "place": np.log1p(np.arange(len(replies))),
        "by_asker": [author is not None and author == question.author for author in authors],
        "by_same_author": [math.log(replies_by[author or ""] or 1) for author in authors],
        "ends_as_question": [text.rstrip().endswith(QUESTION_MARKS) for text in texts],
        "exclamations": [math.log1p(text.count("!") + text.count("！")) for text in texts],
        "has_smiley": [bool(_SMILEY.search(text)) for text in texts],
        "has_link": [bool(_LINK.search(text)) for text in texts],
        "has_number": [bool(_DIGIT.search(text)) for text in texts],
    }
