import pytest

from salticid.model.errors import UsageError
from salticid.model.files import read_seeds
from salticid.model.settings import parse_duration, parse_size

SEEDS = ["https://a.org/", "https://b.org/x?y=1,2"]


@pytest.mark.parametrize(
    "content",
    [
        b"https://a.org/\nhttps://b.org/x?y=1,2",
        b"\xef\xbb\xbf a.org \r\n\r\n# a comment\r\nb.org/x?y=1,2  # another\r\n",
        "a.org\r\nb.org/x?y=1,2\r\n".encode("utf-16"),
        "a.org\rb.org/x?y=1,2\r".encode("utf-16-le"),
        b'My sites\n\nname,url\nA,https://a.org/\n"B, Ltd","https://b.org/x?y=1,2"\n,\n',
        "url;Größe\nhttps://a.org/;1\nhttps://b.org/x?y=1,2;2\n".encode("cp1252"),
        b'```csv\nA,https://a.org/\nB,"https://b.org/x?y=1,2"\n```\n',
        b"https://a.org/\tfirst\nhttps://b.org/x?y=1,2\tsecond\n",
    ],
)
def test_seeds_are_read_however_they_were_saved(tmp_path, content):
    (tmp_path / "seeds").write_bytes(content)
    assert read_seeds(tmp_path / "seeds") == SEEDS


@pytest.mark.parametrize(
    ("content", "message"),
    [("a.org\n\nnot a url\n", "line 3"), ("htp://a.org\nb.org", "line 1"), ("\n", "no web")],
)
def test_a_bad_seed_file_names_the_line(tmp_path, content, message):
    (tmp_path / "seeds").write_text(content)
    with pytest.raises(UsageError, match=message):
        read_seeds(tmp_path / "seeds")


def test_amounts_take_units():
    assert [parse_duration(each) for each in ("90", "2h", "1h 30m", 5)] == [90, 7200, 5400, 5]
    assert [parse_size(each) for each in ("5GB", "1.5 mb", "2KiB")] == [5e9, 1.5e6, 2048]


@pytest.mark.parametrize("text", ["soon", "-1h", "0", "2 weeks", "", "1,5h"])
def test_a_bad_amount_is_refused(text):
    with pytest.raises(UsageError, match="--max-time"):
        parse_duration(text)
