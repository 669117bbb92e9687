"""A page's language: what it declares, unless a sample of its text plainly says otherwise."""

import re
from bisect import bisect
from collections import Counter

from salticid.page.language_clues import COMMON_WORDS, SCRIPTS

_SAMPLE = 300
_LEAST_WORDS = 3
_LEAST_ENGLISH_WORDS = 2
_LEAST_WORDS_TO_OVERRULE = 5
_LEAST_LETTERS_TO_OVERRULE = 40
_CODE = re.compile(r"\s*([a-z]{2})(?![a-z])")
_RENAMED = {"iw": "he", "in": "id", "nb": "no", "nn": "no", "jp": "ja"}
_WORDS = {language: frozenset(words.split()) for language, words in COMMON_WORDS.items()}
_SCRIPT_STARTS = [start for start, _ in SCRIPTS]
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7af]")
_IN_OTHER_SCRIPTS = {language for _, languages in SCRIPTS for language in languages.split()}


def language_of(text: str, declared: str | None = None) -> str | None:
    """An ISO 639-1 code, or None where there is too little to go on."""
    code = _CODE.match((declared or "").lower())
    declared = _RENAMED.get(code[1], code[1]) if code else None
    sample = _sample(text).lower()
    letters = [] if sample.isascii() else _NOT_LATIN.findall(sample)
    if 3 * len(letters) <= len(sample) - sample.count(" "):
        return _by_words(sample, declared)
    languages = _writers(letters)
    if not languages or declared in languages:
        return declared
    if declared and len(letters) < _LEAST_LETTERS_TO_OVERRULE:
        return declared
    words = set(sample.split())
    return max(languages, key=lambda language: len(words.intersection(_WORDS.get(language, ()))))


def _sample(text: str) -> str:
    if len(text) <= 3 * _SAMPLE:
        return text
    third = len(text) // 3
    return " ".join(text[start : start + _SAMPLE] for start in (0, third, 2 * third))


def _writers(letters: list[str]) -> list[str]:
    """The languages that are written in the commonest script among the letters."""
    scripts = Counter(SCRIPTS[bisect(_SCRIPT_STARTS, letter) - 1][1] for letter in letters)
    # Japanese is often mostly Chinese characters.
    return ["ja"] if 10 * scripts["ja"] > len(letters) else scripts.most_common(1)[0][0].split()


def _by_words(sample: str, declared: str | None) -> str | None:
    words = set(sample.split())
    support = len(words.intersection(_WORDS.get(declared or "", ())))
    if support >= _LEAST_WORDS_TO_OVERRULE:
        return declared
    hits = {language: len(words & common) for language, common in _WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    if declared is None:
        least = _LEAST_ENGLISH_WORDS if best == "en" else _LEAST_WORDS
        return best if hits[best] >= least else None
    # A language that has no list here may share words with one that has. English is safe.
    comparable = declared in _WORDS or declared in _IN_OTHER_SCRIPTS or best == "en"
    is_plain = hits[best] >= max(_LEAST_WORDS_TO_OVERRULE, 3 * support)
    return best if comparable and is_plain else declared
