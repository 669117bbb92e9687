"""Text analysis: cutting text into the words that the index holds.

The index holds words as they are written, but for case, marks and variant letters. That halves the
cost of indexing, and gives spelling and completion real words. Stemming is done at query time.
"""

import re
from functools import cache
from string import punctuation

import regex
import tantivy

from salticid.core.text import HANGUL, UNSPACED
from salticid.search.folding import fold, is_plain

BY_CHARACTER = UNSPACED + HANGUL
"""In these scripts a word may sit inside a run, so each character is indexed as a word."""

_LONGEST_WORD = 64
_LONGEST_KEYWORD = 24
_UNSPACED_RUN = re.compile(f"[{BY_CHARACTER}]+")
# A Thai or Lao consonant says little alone, and no word starts at one of its vowels.
_CLUSTER = re.compile("[เ-ไເ-ໄ]?.[ะ-ฺະ-ຼ\u102b-\u1036\u17b6-\u17c5]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Unlike `re`, `regex` takes marks and joiners for parts of a word.
_WORD = regex.compile(rf"[{BY_CHARACTER}]\p{{M}}*|(?:[^\W_{BY_CHARACTER}]|\xad)+")
_PUNCTUATION_TO_SPACES = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_HAN_BIGRAM = re.compile("(?=([\u3400-\u9fff]{2}))")
# Symbols that are part of a name, as in C++, C# and __init__: a character that is quick to find,
# the pattern, and its spelling. A pattern that starts with a plain character is quick too.
_NAME_SYMBOLS = (
    ("+", re.compile(r"\+\+(?<=\b[A-Za-z]\+\+)"), "plusplus "),
    ("#", re.compile(r"#(?<=\b[A-Za-z]#)(?![A-Za-z])"), "sharp "),
    ("_", re.compile(r"__(?<!\w__)(?=[a-z]\w{0,40}__)"), " dunder "),
)
_SPELLED_SYMBOL = re.compile(r"(?<=^[a-z])(?:plusplus|sharp)$")
_TITLE_PARTS = re.compile(r"\s[-–—|·:]\s|\s\(")


@cache
def analyzer() -> tantivy.TextAnalyzer:
    """The analyzer of both indexing and queries. Give it text from `pretokenize`."""
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.remove_long(_LONGEST_WORD))
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.ascii_fold())
        .build()
    )


def pretokenize(text: str) -> str:
    """Spell out the symbols in names such as C++, fold, and space the scripts without spaces."""
    for symbol, pattern, spelling in _NAME_SYMBOLS:
        if symbol in text:
            text = pattern.sub(spelling, text)
    # Line by line, since one foreign name would otherwise make a long text ten times as slow.
    return text if is_plain(text) else "\n".join(map(_pretokenize_line, text.split("\n")))


def _pretokenize_line(line: str) -> str:
    if is_plain(line):
        return line
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(_CLUSTER.findall(run[0]))} ", fold(line))


def words_of(text: str) -> list[str]:
    """The words of a text, as the index spells them."""
    return analyzer().analyze(pretokenize(_SURROGATE.sub(" ", text)))


def as_written(word: str) -> str:
    """A word of the index as people write it: `c++` for `cplusplus`."""
    return _SPELLED_SYMBOL.sub(lambda symbol: "#" if symbol[0] == "sharp" else "++", word)


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script that is indexed by character."""
    return _UNSPACED_RUN.match(word) is not None


def word_matches(text: str) -> list[regex.Match[str]]:
    """Where each word stands in the original text."""
    return list(_WORD.finditer(text))


def keywords(text: str) -> set[str]:
    """The words of a text that could serve as a label."""
    return set(filter(is_keyword, quick_tokens(text)))


def is_keyword(word: str) -> bool:
    return word.isalpha() and (2 if is_unspaced(word) else 3) <= len(word) <= _LONGEST_KEYWORD


def quick_tokens(text: str) -> set[str]:
    """Lower-case words split at spaces and punctuation, plus Chinese bigrams."""
    # As bytes, since that is several times faster than a pattern.
    words = set(text.lower().encode().translate(_PUNCTUATION_TO_SPACES).decode().split())
    if not text.isascii() and _UNSPACED_RUN.search(text):
        words.update(_HAN_BIGRAM.findall(text))
    return words


def main_title(title: str) -> str:
    """A title without the site's name or a remark in brackets."""
    return _TITLE_PARTS.split(title, 1)[0]
