import pytest

from salticid.store.packing import pack, unpack


@pytest.mark.parametrize("text", ["", "Short.", "Sterna paradisaea 🐦 北极燕鸥\n" * 40])
def test_text_comes_back_whole_or_cut_to_a_length(text):
    assert unpack(pack(text)) == unpack(text) == text
    for length in (1, 19, 22, 5000):
        assert unpack(pack(text), length) == text[:length]


def test_only_long_text_is_packed():
    assert pack("Short.") == "Short."
    assert len(pack("A tern dives. " * 100)) < 100
