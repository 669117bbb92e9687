"""Whether a post asks something. Many questions have no question mark."""

import re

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
_LOOKED_AT = 20_000
_ENDS = 4

ASKS = 0.5


def question_score(title: str, text: str) -> float:
    """From 0 to 1; `ASKS` or more is a question. Beyond question marks, it knows only English."""
    text = _URL.sub("", text[:_LOOKED_AT]).replace("’", "'")
    sentences = _SENTENCE.findall(text)
    doubt = 1 - _asking(title.replace("’", "'"))
    # In the middle of a long text, a question is mostly rhetorical.
    middle_weight = min(1.0, 10 / max(len(sentences), 1)) * 0.6
    for place, sentence in enumerate(sentences):
        is_near_an_end = place < _ENDS // 2 or place >= len(sentences) - _ENDS
        doubt *= 1 - _asking(sentence) * (1.0 if is_near_an_end else middle_weight)
    return 1 - doubt


def _asking(sentence: str) -> float:
    opens_as_one = _INTERROGATIVE.search(sentence)
    if sentence.rstrip(" .!").endswith(_MARKS):
        return 0.9 if opens_as_one else 0.65
    if _REQUEST.search(sentence):
        return 0.65
    return 0.45 if opens_as_one or _TROUBLE.search(sentence) else 0.0
