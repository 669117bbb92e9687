"""Our tokenizer cuts a text as the one that the model was trained with."""

from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.ml.wordpiece import WordPiece
from salticid.ml.words import PIECES, word_table

WORDS = ["Ptarmigans", "don't", "Ærøskøbing", "İstanbul", "C++", "3.14", "東京", "“naïve”", "☃x"]
LETTERS = "abcdeXYZ019 .,-'(\n\t\xa0\xadéñßøœ–…°€αЖ中\u0301\u200b\x07"


def test_tokens_are_the_same_before_and_after_the_library_takes_over():
    ids = {piece: number for number, piece in enumerate(word_table().vocabulary)}
    ours = WordPiece(ids, PIECES)

    @settings(derandomize=True, max_examples=200, deadline=None)
    @given(st.lists(st.sampled_from(WORDS) | st.text(LETTERS, max_size=12)).map(" ".join))
    def agrees(text):
        assert ours.encode(text) == ours.compiled.encode(text).ids

    agrees()
