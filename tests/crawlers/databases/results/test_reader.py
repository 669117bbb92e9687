import pytest
from crawlers.databases.apps import frame
from hypothesis import given
from hypothesis import strategies as st

from salticid.crawlers.databases.results.reader import read_results
from salticid.page.document import Document
from salticid.page.listing.model import ListTemplate

BOOKS = [(n, f"Volume {n} of the annals", f"Author{n} Smith", 1900 + n) for n in range(1, 9)]


def each(template, books):
    return "".join(template.format(*book) for book in books)


def grid(books):
    card = '<div class="col"><a href="/b/{}"><h4>{}</h4></a><p class="by">{}</p><p>{}</p></div>'
    rows = (each(card, books[at : at + 3]) for at in range(0, len(books), 3))
    return "".join(f'<div class="row">{row}</div>' for row in rows)


def layout(before, template, after=""):
    return lambda books: before + each(template, books) + after


LAYOUTS = {
    "table": (
        layout(
            "<table><tr><th>Title<th>Author ▼<th>Year",
            '<tr><td><a href="/b/{}">{}</a><td>{}<td>{}',
            "</table>",
        ),
        ["Title", "Author", "Year"],
    ),
    "list": (
        layout("<ol>", '<li><a href="/b/{}">{}</a><br>Author: {}<br><b>Year:</b> {}', "</ol>"),
        ["title", "Author", "Year"],
    ),
    "classes": (
        layout(
            "",
            '<article><h2><a href="/b/{}">{}</a></h2><span class="author">{}</span>'
            " | <time>{}</time></article>",
        ),
        ["title", "author", "date"],
    ),
    "grid": (grid, ["title", "by", "text"]),
    "terms": (
        layout("<dl>", '<dt><a href="/b/{}">{}</a></dt><dd><p>{}</p><p>{}</p></dd>', "</dl>"),
        ["title", "text", "text 2"],
    ),
    "flat": (
        layout("<section>", '<h3><a href="/b/{}">{}</a></h3><p>{}<br>{}</p>', "</section>"),
        ["title", "text", "text 2"],
    ),
    "linked cards": (
        layout("<div>", '<a href="/b/{}"><h3>{}</h3><div>{}</div><div>{}</div></a>', "</div>"),
        ["title", "text", "text 2"],
    ),
    "paragraphs": (
        layout(
            "<p>8 results</p>",
            '<p><a href="/b/{}">{}</a><br>{}<br>{}</p>',
            '<p><a href="?page=2">Next</a></p>',
        ),
        ["title", "text", "text 2"],
    ),
    "two rows": (
        layout("<table>", '<tr><td><a href="/b/{}">{}</a><tr class="sub"><td>{}<td>{}', "</table>"),
        ["title", "text", "text 2"],
    ),
}


def read(body, template=None):
    return read_results(
        Document(frame("Books", body), "http://a.test/find"), template or ListTemplate()
    )


@pytest.mark.parametrize("name", LAYOUTS)
def test_records_and_fields_are_found_in_any_layout(name):
    draw, names = LAYOUTS[name]
    results = read(draw(BOOKS))
    assert [record.url for record in results.records] == [f"http://a.test/b/{b[0]}" for b in BOOKS]
    assert results.records[0].fields == dict(zip(names, map(str, BOOKS[0][1:]), strict=True))

    template = ListTemplate(results.pattern, is_proved=True)
    assert read(draw(BOOKS[2:3]), template).records == results.records[2:3]


def test_boilerplate_is_never_taken_for_a_short_list():
    boilerplate = read("<p>Nichts.</p>").texts
    results = read('<ul><li><a href="/b/1">Dune</a></ul>', ListTemplate(boilerplate=boilerplate))
    assert [record.text for record in results.records] == ["Dune"]


@pytest.mark.parametrize(
    "message", ["No results.", "Your search did not match any books", "0 records", "Keine Treffer"]
)
def test_suggestions_below_no_results_are_no_records(message):
    results = read(f"<p>{message}</p><h2>Popular</h2>{LAYOUTS['list'][0](BOOKS)}")
    assert results.says_none
    assert results.records == []


@pytest.mark.parametrize(
    ("message", "total", "capped"),
    [
        ("Results 1–20 of 5,000", 5000, False),
        ("Showing the first 100 of 1234 matches", 1234, True),
        ("20 results per page. 310 books found.", 310, False),
        ("Only the first 100 results are shown", None, True),
        ("Page 1 of 25", None, False),
        ("1.234 Treffer", 1234, False),
    ],
)
def test_totals_and_caps_are_read(message, total, capped):
    results = read(f"<p>{message}</p>{LAYOUTS['table'][0](BOOKS)}")
    assert (results.total, results.says_capped, len(results.records)) == (total, capped, len(BOOKS))


def test_a_pager_of_numbers_gives_the_next_page():
    pager = "<b>1</b> " + " ".join(f'<a href="/find?page={n}">{n}</a>' for n in (2, 3, 4))
    results = read(f'{LAYOUTS["table"][0](BOOKS)}<div class="pagination">{pager}</div>')
    assert results.next_url == "http://a.test/find?page=2"


def test_a_pager_that_is_marked_up_like_a_record_is_none():
    records = each('<div><a href="/b/{}">{}</a> by {} ({})</div>', BOOKS)
    results = read(f'{records}<div><b>1</b> <a href="/find?page=2">2</a></div>')
    assert len(results.records) == len(BOOKS)


def test_deep_and_wide_pages_are_read():
    assert len(read("<div>" * 200 + "<li><b>x</b> y</li>" * 5_000).records) == 5_000


_PARTS = "<table> <tr> <td> <th> </table> <li> <dt> <dd> <div> </div> <p> <h3> <br> x 1. Name:"


@given(st.lists(st.sampled_from([*_PARTS.split(), '<a href="/x">', "</a>"]), max_size=60))
def test_broken_markup_gives_records_that_are_on_the_page(parts):
    document = Document("".join(parts), "http://a.test/")
    shown = "".join(document.tree.body.text().split())
    for record in read_results(document, ListTemplate()).records:
        assert "".join(record.text.split()) in shown
