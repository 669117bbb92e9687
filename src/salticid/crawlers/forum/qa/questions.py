"""Telling whether a post asks something."""

import re

QUESTION_MARKS = ("?", "？", "؟", "\u037e", "፧")
_ENDS = ".!。\n" + "".join(QUESTION_MARKS)
_SENTENCE = re.compile(rf"[^{_ENDS}]{{1,400}}[{_ENDS}]*")
_URL = re.compile(r"https?://\S+")
# Where questions are often written with no mark, a particle shows them: Chinese, Japanese, Korean,
# Thai and Turkish. Spanish and Armenian have a mark inside the sentence.
_PARTICLE = re.compile(
    r"(?:[吗嗎呢]|(?:です|ます|ません|でしょう)か|까요?|[나가]요|ไหม|มั้ย|หรือเปล่า|หรือไม่|\sm[ıiuü])"
    r"(?:ครับ|คะ|ค่ะ)?[\s.。]*$|[¿՞]"
)
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have|am)"
_ANYONE = r"(?:any|some) ?(?:one|1|body)"
_SUBJECT = rf"(?:i|we|you|it|there|this|that|they|the|my|an?|any|{_ANYONE})"
_OPENING = r"^\W*(?:(?:so|but|and|also|now|hi|hello|hey)(?: \w+,|,)? )?"
_WHAT = r"(?:what|which|who|where|when|why|how)(?:'s| \w+)?"
# A verb before its subject makes a question. "What is" and "how to" also open statements.
_INVERSION = re.compile(
    rf"{_OPENING}(?:(?:{_WHAT} {_AUXILIARY}|can|could|should|has|am) {_SUBJECT}"
    r"|is|are|does|how m(?:uch|any))\b",
    re.IGNORECASE,
)
_INTERROGATIVE = re.compile(rf"{_OPENING}{_WHAT} (?:{_AUXILIARY}|to)\b", re.IGNORECASE)
_REQUEST = re.compile(
    r"\bi(?:'?m| am| was)? (?:just )?(?:wonder|curious|looking for|not sure (?:how|what|if|why))"
    r"|\b(?:like|wants?|need|trying) to (?:know|figure out|understand|find out)\b|\bwanna know\b"
    r"|\bany (?:\w+ )?(?:ideas?|advice|help|suggestions?|tips|thoughts|recommendations?)\b"
    r"|\b(?:please|pl[sz]|kindly|need(?: some| your)?) (?:help|advi[cs]e|suggest|recommend|tell)\b"
    r"|\bmy question\b|\bthank(?:s| you) in advance\b|\b(?:be|is|are) (?:\w+ )?appreciated\b"
    rf"|\b{_ANYONE} (?:knows?|help|else|tried|had|tell)\b|\b(?:can|could|does) {_ANYONE}\b"
    r"|\b(?:where|how) can (?:i|we|one)\b",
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


def question_score(title: str, text: str) -> float:
    """From 0 to 1. A question with neither a mark nor a particle is found only in English."""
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
    is_inverted = _INVERSION.search(sentence)
    opens_as_one = is_inverted or _INTERROGATIVE.search(sentence)
    if sentence.rstrip(" .!\n").endswith(QUESTION_MARKS) or _PARTICLE.search(sentence):
        return 0.9 if opens_as_one else 0.65
    if is_inverted or _REQUEST.search(sentence):
        return 0.65
    return 0.45 if opens_as_one or _TROUBLE.search(sentence) else 0.0
