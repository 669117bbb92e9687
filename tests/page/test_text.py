import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid import Page
from salticid.core.errors import UnreadableError
from salticid.page.document import Document
from salticid.page.page import ParsedPage, read_page
from salticid.page.parser_guard import MAX_ATTRIBUTES, MAX_DEPTH, MAX_NAMES, MAX_TAGS, limit_markup

URL = "https://birds.test/"
ARTICLE = "<meta property=og:type content=article>"
STORY = [
    "The arctic tern breeds on northern shores, and winters at the edge of the southern ice.",
    "It follows the prevailing winds, so its route is far longer than the straight line would be.",
    "Pairs return to the same colony each spring, and defend the nest by diving at intruders.",
]


def text(html):
    return ParsedPage(html, URL).text


def menu(name, count):
    items = (f"<li class=item><a href=/{name}/{n}>{name} {n}</a>" for n in range(count))
    return f"<ul class=list>{''.join(items)}</ul>"


def test_a_styled_page_loses_its_template():
    page = ParsedPage(
        f"<title>Arctic tern</title><div class=top>{menu('Section', 15)}</div>"
        f"<div class=story><h1>Arctic tern</h1><p>{'<p>'.join(STORY)} <a href=/map>Map</a></div>"
        f"<div class=side><h3>Most read</h3>{menu('Story', 8)}</div>"
        f"<div class=bottom>{menu('About', 5)}<p>© 2021 Birds. All rights reserved.</div>",
        URL,
    )
    assert page.text.removeprefix("Arctic tern\n") == "\n".join(STORY) + " Map"
    assert [link.text for link in page.links if link.in_main] == ["Map"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Hi", "Hi"),
        ("<h1>Links</h1><ul><li><a href=/a>A</a><li><a href=/b>B</a></ul>", "Links\nA\nB"),
        ("<header><a href=/>Home</a><h1>Tern</h1></header>Hi<footer>©</footer>", "Tern\nHi"),
        ("<div id=menu>Home</div><p hidden>No</p><p>Hi<script>no()</script><!--no-->", "Hi"),
        ("<div class=sidebar><h1>Tern</h1>Hi</div><p>Bye", "Tern\nHi\nBye"),
        ("<nav>All there is</nav>", "All there is"),
        (f"{ARTICLE}<nav>All there is</nav>", "All there is"),
        ("<h2>Terns<a href=#terns>¶</a></h2><p>See <a href=/law>§</a> 3", "Terns\nSee § 3"),
        ("<p>a \n <b>t</b>ern<br><br>flies", "a tern\nflies"),
        ("<span>Price</span><span>12</span> <i>al</i><b>batross</b>", "Price 12 albatross"),
        ("<pre>if a:\n    b</pre>", "if a:\n    b"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a\tb\nc\td"),
        ("<div id=app></div><noscript><p>Posts</p></noscript>", "Posts"),
    ],
)
def test_a_plain_page_keeps_all_but_its_landmarks(html, expected):
    assert text(html) == expected


@pytest.mark.parametrize(
    "opening",
    [
        "<div>" * 100_000,
        "<div class=a><br>" * 20_000,
        "<ul><li><blockquote>" * 5000,
        "<table><tr><td>" * 5000,
        "".join(f"<p><b id={n}>x" for n in range(5000)),
        f"<p title='{'x' * 2_000_000}'>",
        f"<p {' '.join(f'a{n}' for n in range(100_000))}>",
        "<p>\0\ud800\0",
        "<dd><li>" * 20_000,
        f"<select>{'<option>x' * 50_000}</select>",
        "<div><!--</div>-->" * 20_000,
        f"<script type=application/ld+json>{'[' * 100_000}</script>",
    ],
    ids=range(12),
)
def test_pathological_markup_is_read(opening):
    page = ParsedPage(f"{opening}<p>{STORY[0]} <a href=/end>end</a>", URL)
    assert STORY[0] in read_page(page).text
    assert STORY[0] in page.markdown
    assert [link.text for link in page.links] == ["end"]


def test_only_nesting_that_is_too_deep_is_flattened():
    assert len(Document("<div>" * 20_000, URL).tree.tags("div")) == MAX_DEPTH
    wide = "<div><span><p><b>x</b></div>" * 5000
    assert len(Document(wide, URL).tree.css("body > div > span b")) == 5000


@pytest.mark.parametrize("attribute", [" a{}", " a{}='>'", ' a{} = "<b>"', "/a<{}"])
def test_surplus_attributes_are_dropped_however_they_are_written(attribute):
    crowded = "".join(map(attribute.format, range(8000)))
    link = Document(f"{menu('Story', 200)}<a id=x href=/x{' ' + crowded}>x</a>", URL).tree.css("#x")
    assert len(link[0].attributes) == MAX_ATTRIBUTES
    assert (link[0].attributes["href"], link[0].text()) == ("/x", "x")


def test_new_names_are_dropped_past_the_limit():
    paragraphs = (f"<p class=c {' '.join(f'a{n}-{k}' for k in range(30))}>x" for n in range(1500))
    found = Document("".join(paragraphs), URL).tree.tags("p")
    assert [node.attributes["class"] for node in found] == ["c"] * 1500
    assert len({name for node in found for name in node.attributes}) <= MAX_NAMES


@pytest.mark.parametrize("ending", ["", "<!--</b>-->"])
def test_unclosed_formatting_is_not_copied_without_end(ending):
    html = "".join(f"<p><b id={n}>x{ending}" for n in range(2000))
    assert len(Document(html, URL).tree.tags("b")) < 20 * 2000


def test_text_astray_in_a_table_is_kept_but_not_piled_into_one_node():
    page = ParsedPage("<table>" + f"<tr><td class=cell>x</td>{STORY[0]} " * 2000, URL)
    assert page.text.count(STORY[0]) == 2000
    assert max(map(len, page.document.layout.pieces)) < 200


def test_a_large_ordinary_page_reaches_the_parser_untouched():
    script = f"<script>if (a<b) f({'x, ' * 3000})</script>"
    markup = f"{menu('Story', 2000)}{script}<img alt='{'a > b ' * 2000}'>".encode()
    assert limit_markup(markup) == markup


def test_a_page_of_too_many_tags_is_refused():
    with pytest.raises(UnreadableError, match="more than 500,000 tags"):
        text("<p>" * (MAX_TAGS + 5))


def test_a_menu_that_is_never_closed_does_not_hide_the_story():
    story = f"<div class=story><h1>Arctic tern</h1><p>{'<p>'.join(STORY)}</div>"
    assert "\n".join(STORY) in text(f"{ARTICLE}<p>Welcome</p><nav>{menu('Section', 25)}{story}")


@pytest.mark.parametrize("body", ["", b"", " \n", "<html></html>"])
def test_an_empty_page(body):
    page = ParsedPage(body, URL)
    reading = read_page(page)
    assert (reading.title, reading.text, reading.links, page.markdown) == ("", "", [], "")


TAGS = "a b br code div h1 header li ol nav p pre svg table td tr frameset template x-y"
SOUP = [form.format(tag) for tag in TAGS.split() for form in ("<{} class=c href=/x>", "</{}>")]


@given(st.lists(st.sampled_from([*SOUP, *["word ", "\0", "\xa0", "鳥"] * 5])), st.booleans())
def test_any_markup_is_read_and_the_tree_is_left_alone(parts, styled):
    page = ParsedPage("".join(parts) + (menu("Section", 25) if styled else ""), URL)
    tree = page._source.document.tree
    before = tree.html
    assert "\0" not in read_page(page).text + page.markdown
    assert tree.html == before


def test_only_html_can_be_part_of_a_forum():
    page = Page("Notes", URL, {"content-type": "text/plain"})
    assert (read_page(page).kind, page.posts, page.pagination) == ("other", [], [])
