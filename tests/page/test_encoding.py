import codecs

import pytest

from salticid.page.page import ParsedPage

RUSSIAN = "Альбатрос живёт над южным океаном и почти не машет крыльями."


def text(body, content_type="text/html"):
    return ParsedPage(body, "https://birds.test/", {"Content-Type": content_type}).text


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_beats_the_header(codec):
    assert text(f"<p>{RUSSIAN}".encode(codec), "text/html; charset=koi8-r") == RUSSIAN


def test_big_endian_utf_16_without_a_content_type():
    assert text(codecs.BOM_UTF16_BE + "<p>Möwe</p>".encode("utf-16-be"), "") == "Möwe"


def test_the_header_beats_the_page():
    body = "<meta charset=utf-8><p>ёж".encode("koi8-r")
    assert text(body, 'text/html; charset="KOI8-R"') == "ёж"


@pytest.mark.parametrize(
    "declaration",
    [
        "<meta charset='koi8-r'>",
        '<META content="text/html; charset=koi8-r" HTTP-EQUIV="Content-Type">',
        '<?xml version="1.0" encoding="koi8-r"?>',
        "<!-- <meta charset=utf-8> --><meta charset=koi8-r>",
        "<meta name=description content='charset=utf-8'><meta charset=koi8-r>",
        f"<script>{' ' * 5000}</script><meta charset=koi8-r>",
    ],
    ids=range(6),
)
def test_the_page_is_heard_when_the_header_names_no_known_encoding(declaration):
    assert text(f"{declaration}<p>ё".encode("koi8-r"), "text/html; charset=base64") == "ё"


@pytest.mark.parametrize(
    ("label", "codec", "words"),
    [
        ("GB2312", "gb18030", "信天翁 镕 𠀀"),
        ("latin1", "cp1252", "“€5”"),
        ("us-ascii", "cp1252", "café"),
        ("shift_jis", "cp932", "①鳥"),
        ("ks_c_5601-1987", "cp949", "똠"),
        ("utf-16", "utf-8", "Möwe"),
    ],
)
def test_labels_mean_what_they_mean_to_browsers(label, codec, words):
    assert text(f"<meta charset={label}><p>{words}".encode(codec)) == words


@pytest.mark.parametrize(
    ("codec", "words"),
    [
        ("utf-8", RUSSIAN),
        ("cp1251", RUSSIAN),
        ("cp1252", "Café crème à Paris"),
        ("gbk", "信天翁是一种大型海鸟，生活在南方的海洋上。"),
        ("cp932", "アホウドリは大きな海鳥です。"),
        ("iso2022_jp", "アホウドリは大きな海鳥です。"),
    ],
)
def test_an_undeclared_encoding_is_guessed(codec, words):
    assert text(f"<p>{words}</p>".encode(codec)) == words


def test_one_stray_byte_does_not_spoil_utf_8():
    assert text(f"<p>{RUSSIAN}".encode() + b"\xff") == RUSSIAN + "\ufffd"
