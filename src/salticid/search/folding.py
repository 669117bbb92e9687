"""One spelling for the variants of a letter, and none for the marks that people do not type.

tantivy folds case and Latin accents. This does the rest, mostly by Unicode's own properties.
"""

import re
import unicodedata
from functools import cache
from typing import Any

# Where a character may be that `_Spellings` changes, once the text is in NFKC.
_CHANGEABLE = re.compile(
    "[\xadİЀЁЍѐёѝ\u0300-\u03ff\u0483-\u0489\u0591-\u109f\u1780-\u18af\u1ab0-\u1aff\u1dc0-\u1dff"
    "\u1f00-\u1fff\u200b-\u200f\u202a-\u202e\u2060-\u2069\u20d0-\u20ff\u3400-\u9fff\ufe00-\ufe2f"
    "\ufeff\U00020000-\U0003ffff\U000e0100-\U000e01ef]+"
)
_ASCII_BYTES = bytes(range(128))
# In UTF-8, none of those starts with one of these bytes, but for the few that are listed.
_PLAIN_BYTES = bytes(set(range(256)) - {*range(0xCC, 0xD0), *range(0xD6, 0xE2), *range(0xE3, 0xF4)})
_AMONG_PLAIN = re.compile(
    "[\xadİЀЁЍѐёѝ\u0483-\u0489\u0591-\u05bd\u200b-\u200f\u202a-\u202e\u2060-\u2069]"
)
# Unicode does not relate these, but keyboards and habits do: Greek's final sigma, the forms of
# Arabic's alef, yeh, teh and kaf, its stretching stroke, and the space that has no width.
_VARIANTS = dict(zip("ςٱىیےةہۀک\u200b", "σايييهههك ", strict=True)) | {"ـ": ""}
_CHINESE = "CJK UNIFIED"


class _Spellings(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFD", chr(code))
        self[code] = "".join(map(_spelling, parts))
        return self[code]


def _spelling(character: str) -> str:
    category = unicodedata.category(character)
    if character in _VARIANTS:
        return _VARIANTS[character]
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Cf" or (category[0] == "M" and not _is_vowel_sign(character)):
        return ""
    if unicodedata.name(character, "").startswith(_CHINESE):
        return str(_simplifier().convert(character))
    return character


def _is_vowel_sign(mark: str) -> bool:
    """In the scripts of South and South-East Asia, vowels are marks, and are always written."""
    name = unicodedata.name(mark, "")
    return not name.startswith("ARABIC") and any(
        kind in name for kind in ("VOWEL", "SARA", "HAN-AKAT", "ANUSVARA", "SUBJOINED")
    )


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


_SPELLINGS = _Spellings()


def is_plain(text: str) -> bool:
    """Whether a text needs no folding and has spaces between its words. This is quick."""
    if text.isascii():
        return True
    beyond_ascii = text.encode().translate(None, _ASCII_BYTES)
    has_others = beyond_ascii.translate(None, _PLAIN_BYTES)
    return not (has_others or _AMONG_PLAIN.search(beyond_ascii.decode()))


def fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    return _CHANGEABLE.sub(lambda run: run[0].translate(_SPELLINGS), text)
