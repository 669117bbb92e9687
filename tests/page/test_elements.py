"""`Page.html` and `Page.css`."""

import pytest

import salticid

URL = "https://books.test/"
MARKUP = """<title>Shop</title><script type="application/ld+json">{"price": 5}</script>
<div class="book new" data-id="7"><h2>Puffins
   &amp; <i>terns</i></h2><p>£<b>5</b>.99<br>each</p><script>track()</script><!-- x -->
<div class="inner"><input disabled></div></div><h2>Café</h2>"""


def test_elements_have_their_text_and_attributes():
    page = salticid.analyze(MARKUP, URL)
    assert [each.text for each in page.css("h2")] == ["Puffins & terns", "Café"]
    (book,) = page.css(".book, .new")
    assert (book.tag, book.attributes) == ("div", {"class": "book new", "data-id": "7"})
    assert book.text == "Puffins & terns £5.99 each"
    assert [each.html for each in book.css("div")] == [
        '<div class="inner"><input disabled=""></div>'
    ]
    assert page.css("input")[0].attributes == {"disabled": ""}
    assert page.css("script[type$=json]")[0].text == '{"price": 5}'
    assert page.css("table") == []


def test_html_is_the_decoded_markup():
    headers = {"content-type": "text/html; charset=windows-1252"}
    assert salticid.analyze(MARKUP.encode("cp1252"), URL, headers=headers).html == MARKUP


def test_plain_text_has_no_markup():
    page = salticid.analyze("a <b> c", URL, headers={"content-type": "text/plain"})
    assert (page.html, page.css("b")) == ("", [])


@pytest.mark.parametrize("selector", ["a[=]", "", "h2::text"])
def test_a_malformed_selector_is_named(selector):
    with pytest.raises(salticid.UsageError, match="is not a CSS selector"):
        salticid.analyze(MARKUP, URL).css(selector)
