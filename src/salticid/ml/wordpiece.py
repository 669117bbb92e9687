"""BERT's uncased tokenizer, for a process that may have only a query to cut.

The tokenizers library is several times quicker than the Python here, but takes a third of a second
to set up each vocabulary. So it takes over once there has been enough text.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property

from tokenizers import CompiledTokenizer, Tokenizer, models, normalizers, pre_tokenizers

_UNKNOWN = "[UNK]"
_CONTINUED = "##"
_LONGEST_WORD = 100
_WORTH_SETTING_UP = 400_000
"""In characters."""
_HAN = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ceaf\U0002f800-\U0002fa1f]"
)


class _Spellings(dict[int, str]):
    """Each character without accents. A sign or a Chinese character is a word of its own."""

    def __missing__(self, code: int) -> str:
        self[code] = "".join(map(_spelling, unicodedata.normalize("NFD", chr(code))))
        return self[code]


def _spelling(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cs":  # half of a surrogate pair
        return " ? "
    if character in "\t\n\r" or category[0] == "Z":
        return " "
    if category in ("Cc", "Cf", "Co", "Mn") or character == "\ufffd":
        return ""
    is_sign = category[0] == "P" or (character.isascii() and not character.isalnum())
    return f" {character} " if is_sign or _HAN.match(character) else character.lower()


_SPELLINGS = _Spellings()


class WordPiece:
    """Cuts a text into the pieces whose ids are under `size`."""

    def __init__(self, ids: Mapping[str, int], size: int) -> None:
        self._ids = ids
        self._size = size
        self._characters = 0

    def encode(self, text: str) -> list[int]:
        self._characters += len(text)
        if self._characters > _WORTH_SETTING_UP:
            return tokenize(self.compiled, text)
        return [
            token for word in text.translate(_SPELLINGS).split() for token in self._pieces(word)
        ]

    @cached_property
    def compiled(self) -> CompiledTokenizer:
        ids = {piece: number for piece, number in self._ids.items() if number < self._size}
        tokenizer = Tokenizer(models.WordPiece(ids))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        return tokenizer.compile()

    def _pieces(self, word: str) -> list[int]:
        """The longest piece that the word starts with, and so on."""
        find, size = self._ids.get, self._size
        tokens: list[int] = []
        start, word = 0, word[:_LONGEST_WORD]
        while start < len(word):
            prefix = _CONTINUED if start else ""
            for end in range(len(word), start, -1):
                if (token := find(prefix + word[start:end], size)) < size:
                    break
            else:
                return [self._ids[_UNKNOWN]]
            tokens.append(token)
            start = end
        return tokens


def tokenize(tokenizer: CompiledTokenizer, text: str) -> list[int]:
    try:
        return tokenizer.encode(text).ids
    except (TypeError, UnicodeError):  # Half of a surrogate pair.
        return tokenizer.encode(text.encode(errors="replace").decode()).ids
