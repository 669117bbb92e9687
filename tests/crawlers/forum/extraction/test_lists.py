"""Entry and index pages, and the pages that look like them."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.crawlers.forum.extraction.model import Crumb, Totals
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.extraction.view import ForumView
from salticid.page.document import Document

SITE = "https://example.org/forum"
BOARDS = ["Vegetables", "Fruit", "Tools and sheds"]
THREADS = [
    "Tomatoes split after rain",
    "When to lift the garlic?",
    "How to add user accounts to our seed swap",
    "Slugs again, and nothing helps",
]
TRAIL = '<div class="breadcrumbs"><a href="/forum/">Garden Talk</a> › <span>{}</span></div>'


def boards(names):
    rows = "".join(
        f"""<tr><td><a href="/forum/board/{n}">{name}</a>
<br>All that there is to say on {name}.</td>
        <td>1,20{n}</td><td>9{n}</td><td><a href="/forum/thread/{n}#last">{THREADS[n]}</a><br>
        2024-03-1{n} 10:00 by <a href="/user/{n}">ann</a></td></tr>"""
        for n, name in enumerate(names)
    )
    return f"<table><tr><th>Forum<th>Posts<th>Topics<th>Last post</tr>{rows}</table>"


def threads(titles):
    rows = "".join(
        f"""<li><div><a href="/forum/thread/{n}/{"-".join(title.split())}">{title}</a></div>
        <div>by <a href="/user/{n}">bob</a> 2024-01-01</div><div>{n + 3} replies</div>
        <div>2024-04-2{9 - n} 10:00</div></li>"""
        for n, title in enumerate(titles)
    )
    return f"<ul>{rows}</ul>"


def board_page(view, main):
    html = f"{TRAIL.format('Vegetables')}<h1>Vegetables</h1>{main}"
    return view(html, f"{SITE}/board/5", head="<title>Vegetables - Page 2 - Garden Talk</title>")


def test_an_entry_lists_boards_and_not_their_longer_last_posts(view):
    totals = "<p>Total posts <b>3,603</b> • Total topics <b>273</b></p>"
    entry = view(f"<h1>Garden Talk</h1>{boards(BOARDS)}{totals}", f"{SITE}/")
    assert entry.kind == "entry"
    assert [(row.kind, row.title) for row in entry.rows] == [("board", name) for name in BOARDS]
    row = entry.rows[1]
    assert (row.url, row.numbers, row.date) == (
        f"{SITE}/board/1",
        [1201, 91],
        "2024-03-11T10:00:00",
    )
    assert [link.role for link in row.links] == ["last_post", "user"]
    assert entry.totals == Totals(threads=273, posts=3603)


@pytest.mark.parametrize("board_count", [0, 1, 3])
@pytest.mark.parametrize("thread_count", [1, 4])
def test_an_index_has_sub_boards_and_threads(view, board_count, thread_count):
    names, titles = BOARDS[:board_count], THREADS[:thread_count]
    index = board_page(view, (boards(names) if names else "") + threads(titles))
    assert index.kind == "index"
    assert [(row.kind, row.title) for row in index.rows] == [
        *(("board", name) for name in names),
        *(("thread", title) for title in titles),
    ]
    assert index.rows[board_count].date == "2024-04-29T10:00:00"
    assert index.posts == []


def test_an_empty_board_is_an_index_with_a_title_and_a_trail(view):
    index = board_page(view, "<p>There are no topics in this forum.</p>")
    assert (index.kind, index.rows, index.title) == ("index", [], "Vegetables")
    assert index.breadcrumbs == [Crumb("Garden Talk", f"{SITE}/"), Crumb("Vegetables", None)]


def test_a_bare_list_made_for_crawlers(view):
    items = "".join(
        f'<li><a href="/d/{n}-talk">{title}</a></li>' for n, title in enumerate(THREADS)
    )
    index = board_page(view, f"<noscript><ul>{items}</ul></noscript>")
    assert [row.title for row in index.rows] == THREADS


MEMBERS = "".join(
    f'<tr><td><a href="/user/{n}">member{n}</a><td>{n * 9}<td>2020-01-1{n}</tr>' for n in range(8)
)
HITS = "".join(
    f'<div><h3><a href="/forum/thread/{n}">{title}</a></h3><a href="/user/{n}">ann</a> '
    f"2024-01-1{9 - n} 10:00<p>… so we asked the allotment society about {title} …</p></div>"
    for n, title in enumerate(THREADS)
)


@pytest.mark.parametrize(
    ("path", "title", "main"),
    [
        ("members", "Members", f"<table><tr><th>Name<th>Posts<th>Joined</tr>{MEMBERS}</table>"),
        ("user/3", "ann", "<dl><dt>Joined<dd>2020-01-13<dt>Posts<dd>27</dl><p>I grow leeks.</p>"),
        ("search?q=rain", "Search results", HITS),
        ("login", "Log in", "<form><input name=user><input type=password></form>"),
    ],
)
def test_a_forums_other_pages(view, path, title, main):
    html = f"{TRAIL.format(title)}<h1>{title}</h1>{main}"
    assert view(html, f"{SITE}/{path}", Template(), f"<title>{title}</title>").kind == "other"


def test_a_plain_article_is_dismissed_unread(view):
    article = view("<h1>Leek</h1><p>The leek is a vegetable.</p>", "https://example.org/wiki/Leek")
    assert article.kind_scores == {"entry": 0, "index": 0, "thread": 0, "other": 1}


PIECES = [
    *("<div class=post>", "</div>", "<table><tr><td>", "<li>", "<blockquote>", "<pre>", "<h1>"),
    *("<a href=?page=2>", "<a href='http://['>", "<a href=/user/1>", "<a href>", "</a>", "<br>"),
    *("<time datetime=9999999999999>", "<ul class=breadcrumb>", "<img src>", "<cite>", "Quote:"),
    *("2", "²", "#3", "»", "03/04/2021 10:00", "ann", "Some words that make up a sentence. "),
]


@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_any_markup_can_be_read(pieces):
    document = Document("".join(pieces), f"{SITE}/")
    before = document.tree.html
    page = ForumView(document, datetime(2024, 5, 15, tzinfo=UTC), Template())
    page.read_posts(), page.rows, page.title, page.totals, page.learn_template()
    assert sum(page.kind_scores.values()) == pytest.approx(1, abs=1e-4)
    assert all(url.startswith("https://") for url in page.pagination)
    assert document.tree.html == before


LABELLED_ROW = """<div class="item js-item-{n}"><div class="cell"><a href="/members/bo.1/">
<img></a></div>
<div class="cell main"><div class="item-title"><a href="/forums/veg.5/?prefix_id=1">
<span>Solved</span></a>
<a href="/threads/talk.{n}/">{title}</a></div><ul><li><a href="/members/bo.1/">bo</a></li>
<li><a href="/threads/talk.{n}/"><time datetime="2024-01-01T10:00:00Z">Jan 1</time></a></li>
</ul></div>
<div class="cell"><dl><dt>Replies<dd>1{n}</dl><dl><dt>Views<dd>2K</dl></div></div>"""
TAGGED_ROW = """<tr><td><span><a href="/t/a-long-talk/{n}" class="title">{title}</a></span>
<div><a href="/c/vegetables-and-salad-crops/5">Vegetables and salad crops</a></div>
<p>So far…</p></td>
<td><a href="/u/bo"><img></a></td><td><span>{n}</span></td><td>January 5, 2024</td></tr>"""


@pytest.mark.parametrize("titles", [THREADS, THREADS[:1], ["Help", "Why?"]])
@pytest.mark.parametrize(
    ("holder", "row"), [("div", LABELLED_ROW), ("table", TAGGED_ROW)], ids=["labels", "tags"]
)
def test_a_rows_main_link_is_not_its_label_or_its_board(view, holder, row, titles):
    rows = "".join(row.format(n=n, title=title) for n, title in enumerate(titles, 1))
    index = board_page(view, f"<{holder}>{rows}</{holder}>")
    assert [(each.kind, each.title) for each in index.rows] == [("thread", t) for t in titles]


def test_the_sites_name_is_not_the_title_even_where_it_comes_first(view):
    html = '<div class="site-name"><h1>Garden Talk</h1></div><h2>Fruit</h2>'
    assert view(html, head="<title>Garden Talk - Fruit</title>").title == "Fruit"


def test_totals_whose_labels_stand_before_them(view):
    totals = "<dl><dt>Threads<dd>273<dt>Posts<dd>3,603<dt>Members<dd>40</dl>"
    assert view(f"{boards(BOARDS)}{totals}", f"{SITE}/").totals == Totals(threads=273, posts=3603)


def test_a_title_may_be_a_number_or_a_date(view):
    titles = [*THREADS, *(f"Re: {title}" for title in THREADS[:2]), "2024", "3 May 2024"]
    assert [row.title for row in board_page(view, threads(titles)).rows] == titles


def test_a_feed_is_no_board(view):
    table = boards(BOARDS).replace("<br>All", '<a href="/forum/feed?type=RSS2">Its feed</a><br>All')
    rows = view(table, f"{SITE}/").rows
    assert [[link.role for link in row.links] for row in rows] == [["last_post", "user"]] * 3


STEPS = '<li><a href="/forum/">Garden Talk</a><li><a href="/forum/board/5">Vegetables</a>'
MENU = "".join(f'<li><a href="/{word}">{word}</a>' for word in ("New", "Unread", "Help"))


@pytest.mark.parametrize(
    "html",
    [
        f'<nav class="breadcrumb"><ul><li><a href="/new">Activity</a></ul><ul>{STEPS}</ul></nav>',
        f'<div class="breadcrumb"><ol class="crumbs">{STEPS}</ol><ul>{MENU}</ul></div>',
        f'<ul class="breadcrumb">{STEPS}</ul><p>Text</p><ul class="breadcrumb">{STEPS}</ul>',
        f'<ul class="crumbs">{MENU}</ul><ol itemtype="https://schema.org/BreadcrumbList">{STEPS}',
    ],
    ids=["a link beside it", "a menu beside it", "shown twice", "marked"],
)
def test_a_trail_is_told_from_what_stands_around_it(view, html):
    assert [crumb.text for crumb in view(html).breadcrumbs] == ["Garden Talk", "Vegetables"]
