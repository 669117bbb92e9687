import random
import sys
import zlib

import pytest

from salticid.core.errors import UnreadableError
from salticid.page.formats.pdf import read_pdf
from salticid.page.page import ParsedPage, read_page

URL = "https://birds.test/report"
DRAWING = "BT /F 12 Tf 20 100 Td (Terns dive for fish.) Tj 0 -40 Td (Survey) Tj ET"


def pdf(trailer="", drawing=DRAWING):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        "/Annots[<</Subtype/Link/Rect[15 55 90 75]/A<</S/URI/URI(/survey)>>>>]>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        "<</Title(Terns)/Author(The Editors)/CreationDate(D:20210304050607Z)>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>",
    ]
    body = "".join(f"{n} 0 obj\n{source}\nendobj\n" for n, source in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 5 0 R{trailer}>>\n%%EOF".encode()


def test_a_pdf_page_that_draws_too_much_is_refused(monkeypatch):
    monkeypatch.setattr("salticid.page.formats.pdf.MAX_PAGE_OBJECTS", 100)
    assert read_pdf(pdf(drawing=f"{DRAWING} " * 50), URL).metadata.title == "Terns"
    with pytest.raises(UnreadableError, match="draws more than 100 objects"):
        read_pdf(pdf(drawing=f"{DRAWING} " * 51), URL)


def packed_pdf(unit, count):
    """Its drawing is `unit` so many times, packed twice."""
    packer = zlib.compressobj(1)
    once = b"".join(packer.compress(unit) for _ in range(count)) + packer.flush()
    stream = zlib.compress(once)
    head = b"<</Filter[/FlateDecode/FlateDecode]/Length %d>>stream\n" % len(stream)
    return pdf(drawing="").replace(b"<</Length 0>>stream\n", head + stream)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps the limit on memory")
def test_a_small_pdf_that_unpacks_past_the_limit_fails_alone():
    assert "Terns dive" in ParsedPage(packed_pdf(DRAWING.encode(), 1), URL).text
    bomb = packed_pdf(b" " * 1_000_000, 700)
    assert len(bomb) < 100_000
    with pytest.raises(UnreadableError, match="takes over 600 MB"):
        read_page(ParsedPage(bomb, URL))
    assert ParsedPage(pdf(), URL).title == "Terns"


def test_a_pdf_that_takes_too_long_fails_alone(monkeypatch):
    slow = packed_pdf(b"q Q " * 250_000, 20)
    with monkeypatch.context() as patch, pytest.raises(UnreadableError, match=r"0\.01 s"):
        patch.setattr("salticid.page.formats.process.PDF_SECONDS", 0.01)
        read_page(ParsedPage(slow, URL))
    assert ParsedPage(pdf(), URL).title == "Terns"


def test_colour_codes_leave_plain_text():
    assert ParsedPage(b"\x1b[1;32mpassed\x1b[0m", URL).text == "passed"


@pytest.mark.parametrize("content_type", ["application/pdf", "text/html", ""])
def test_pdf(content_type):
    page = ParsedPage(pdf(), URL, {"content-type": content_type, "x-robots-tag": "noindex"})
    assert (page.title, page.text) == ("Terns", "Terns dive for fish.\nSurvey")
    assert (page.author, page.published, page.noindex) == ("The Editors", "2021-03-04", True)
    assert [(link.url, link.text) for link in page.links] == [
        ("https://birds.test/survey", "Survey")
    ]


@pytest.mark.parametrize(
    ("body", "content_type", "reason"),
    [
        (pdf()[:60], "application/pdf", "damaged"),
        (b"", "application/pdf", "damaged"),
        (pdf("/Encrypt 6 0 R/ID[<01><01>]"), "application/pdf", "password"),
        (random.Random(1).randbytes(5000), "text/html", "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "", "binary"),
    ],
    ids=range(5),
)
def test_unreadable(body, content_type, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_page(ParsedPage(body, URL, {"content-type": content_type}))


@pytest.mark.parametrize("content_type", ["text/plain", "application/octet-stream", ""])
def test_plain_text(content_type):
    body = b"\r\nField notes\r\n\r\n3 <terns> (see https://birds.test/terns).\r\n"
    page = ParsedPage(body, URL, {"content-type": content_type})
    assert page.title == "Field notes"
    assert page.text == "Field notes\n\n3 <terns> (see https://birds.test/terns)."
    assert [link.url for link in page.links] == ["https://birds.test/terns"]


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream", ""])
def test_html_under_another_name(content_type):
    assert ParsedPage(b"<h1>Gone</h1>", URL, {"content-type": content_type}).text == "Gone"
