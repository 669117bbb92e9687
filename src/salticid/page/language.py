"""A page's language: the declared one, unless it is missing or the text plainly contradicts it.

py3langid identifies the text. Its model takes most of a second to load and holds 75 MB, so it is
not asked about text that is plainly English, too short to tell, or in keeping with its declaration.
"""

import re
from functools import cache
from typing import Any

_SAMPLE = 300
_NOT_LATIN_SHARE = 0.25
_LEAST_LETTERS_TO_OVERRULE = 40
_ENOUGH_ENGLISH = 5
_LEAST_PROSE = 5
_LEAST_PROSE_TO_OVERRULE = 8
_CODE = re.compile(r"\s*([a-z]{2})(?![a-z])")
# Obsolete or mistaken codes, and the model's codes for varieties that ISO 639-1 does not name.
_ALIASES = {
    "iw": "he", "in": "id", "nb": "no", "nn": "no", "jp": "ja",
    "ary": "ar", "arz": "ar", "pcm": "en", "wuu": "zh", "yue": "zh",
}  # fmt: skip
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7af]")
_NOT_LATIN_CODES = (
    "am ar as be bg bn bo dz el fa gu he hi hy ja ka kk km kn ko ku ky lo mk ml mn mr my ne or pa"
    " ps ru sa sd si sr ta te tg th ti tt ug uk ur yi zh"
)
_NOT_LATIN_LANGUAGES = frozenset(_NOT_LATIN_CODES.split())
_ENGLISH_WORDS = "the of and that with are this from it you be have not or which your we"
# These are words of other languages too.
_SHARED_WORDS = "to in is for was on by as at an my"
_ONLY_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_ENGLISH = _ONLY_ENGLISH.union(_SHARED_WORDS.split())
# Three words of one of these languages cast doubt on a declaration of another.
_TYPICAL_WORDS = {
    "de": {"der", "die", "und", "ist", "nicht", "mit", "von", "auf"},
    "es": {"el", "los", "las", "y", "por", "del", "una", "con"},
    "fr": {"le", "les", "et", "est", "une", "dans", "pour", "des"},
    "it": {"il", "di", "che", "è", "della", "per", "sono", "gli"},
    "nl": {"het", "een", "van", "niet", "voor", "zijn", "op", "ook"},
    "pt": {"os", "em", "não", "uma", "com", "são", "é", "ao"},
}


def language_of(text: str, declared: str | None = None) -> str | None:
    """An ISO 639-1 code, or None where there is too little to go on."""
    code = _CODE.match((declared or "").lower())
    declared = _ALIASES.get(code[1], code[1]) if code else None
    sample = _sample(text)
    letters = 0 if sample.isascii() else len(_NOT_LATIN.findall(sample))
    if letters <= _NOT_LATIN_SHARE * (len(sample) - sample.count(" ")):
        return _in_latin_script(sample, declared)
    if declared in _NOT_LATIN_LANGUAGES or (declared and letters < _LEAST_LETTERS_TO_OVERRULE):
        return declared
    return _identify(sample) or declared


def _sample(text: str) -> str:
    if len(text) <= 3 * _SAMPLE:
        return text
    third = len(text) // 3
    return " ".join(text[start : start + _SAMPLE] for start in (0, third, 2 * third))


def _in_latin_script(sample: str, declared: str | None) -> str | None:
    words = sample.lower().split()
    english = len(_ENGLISH.intersection(words))
    # It takes more English to overrule a declaration.
    least_words, least_share = (2, 0.04) if declared in (None, "en") else (5, 0.08)
    may_be_english = english >= least_words
    if may_be_english and sum(map(_ONLY_ENGLISH.__contains__, words)) >= least_share * len(words):
        return "en"
    if declared == "en" and english >= _ENOUGH_ENGLISH:  # such as a page that is mostly names
        return declared
    if declared and not (may_be_english or _is_doubtful(declared, set(words))):
        return declared
    # Names, numbers and code would mislead the model, so only words in lower case count as prose.
    prose = sum(word.isalpha() and word.islower() for word in sample.split())
    if declared:
        is_enough = prose >= max(_LEAST_PROSE_TO_OVERRULE, len(words) / 3)
        return (_identify(sample, least_confidence=0.8) if is_enough else None) or declared
    identified = _identify(sample) if prose >= _LEAST_PROSE else None
    return identified or ("en" if may_be_english else None)


def _is_doubtful(declared: str, words: set[str]) -> bool:
    """Whether to check a declaration, for Latin text that is not plainly English."""
    if declared == "en" or declared in _NOT_LATIN_LANGUAGES:
        return True
    others = (typical for code, typical in _TYPICAL_WORDS.items() if code != declared)
    return any(len(words & typical) >= 3 for typical in others)


def _identify(sample: str, least_confidence: float = 0.4) -> str | None:
    code, confidence = _model().classify(sample)
    code = _ALIASES.get(code, code)
    return code if len(code) == 2 and confidence >= least_confidence else None


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
