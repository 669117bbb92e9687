"""How near a page is to the topic."""

import math

from salticid.learn.encoder import Encoder


def page_relevance(words: str, encoder: Encoder, url: str, title: str, text: str) -> float:
    """The chance that a lone page is on the topic."""
    topic, page = encoder.encode([words, f"{title}. {text[:300]}"])
    return 1 / (1 + math.exp(-15 * (float(topic @ page) - 0.3)))
