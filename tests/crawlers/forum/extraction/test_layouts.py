"""One conversation, in the sorts of markup that forums use."""

from datetime import datetime

import pytest

TITLE = "Tomatoes split after rain"
HEAD = f"<title>{TITLE} - Garden Talk</title>"
CRUMBS = '<div><a href="/forum/">Garden Talk</a> » <a href="/forum/board/2">Vegetables</a></div>'
POSTS = [
    ("maren", datetime(2023, 7, 14, 9, 5), "Half my crop split overnight. What went wrong here?"),
    ("Old Tom", datetime(2023, 7, 15, 18, 40), "Uneven watering does it. Mulch keeps soil moist."),
    ("kiko_77", datetime(2023, 7, 17, 7, 12), "Pick them early and let them ripen on a sill."),
    ("maren", datetime(2023, 7, 21, 21, 30), "Straw is down now, and the new fruit looks fine."),
]

CARD = """<div class="entry" id="m{id}"><div class="side"><a href="/member/{id}">{author}</a>
<div>Regular</div><div>Joined: 3 Mar 2019</div><div>Posts: 4{id}</div></div>
<div class="main"><div class="head"><a href="#m{id}">{date:%d %b %Y, %H:%M}</a></div>
<div class="text">{text}</div><a href="/reply/{id}">Quote</a></div></div>"""
ROWS = """<tr><td width=150><b>{author}</b></td><td>Posted: {date:%a %b %d, %Y %I:%M %p}</td></tr>
<tr><td width=150>Location: earth</td><td valign=top>{text}</td></tr>
<tr><td colspan=2><a href="#top">Back to top</a></td></tr>"""
BARE_ROWS = "<tr><td><b>{author}</b> {date:%Y-%m-%d %H:%M}</td></tr><tr><td>{text}</td></tr>"
FLAT = """<h4><a href="/u/{id}">{author}</a> <small>{date:%Y-%m-%d %H:%M}</small></h4>
<div>{text}</div><hr>"""
INLINE = '<div class="note"><b>{author}</b> wrote on {date:%B %d, %Y at %H:%M}<br>{text}</div>'
FOOTED = """<section><div class="words">{text}</div>
<footer>posted by {author} at {date:%H:%M on %d/%m/%Y}</footer></section>"""
MICRODATA = """<div id="post_{id}" itemscope><div class="meta"><span itemprop="author">
<a href="/u/{id}"><span itemprop="name">{author}</span></a></span>
<time datetime="{date:%Y-%m-%dT%H:%M:%SZ}">{date:%B %d}</time>
<meta itemprop="dateModified" content="2024-01-01T00:00:00Z"></div>
<div class="post" itemprop="text"><p>{text}</p></div><div><span>{id} Likes</span></div></div>"""
GERMAN = """<div class="beitrag">
<div class="kopf">von <b>{author}</b> am {date:%d.%m.%Y um %H:%M} Uhr
</div><div class="info">Dabei seit: 01.02.2015</div><div class="inhalt">{text}</div></div>"""
CHINESE = """<table id="pid{id}"><tr><td><a href="/space-uid-{id}.html"><b>{author}</b></a></td><td>
<div><em>发表于 {date:%Y年%m月%d日 %H:%M}</em></div><div class="t_f">{text}</div></td></tr>
</table>"""
BUTTON_DATE = """<li id="post-{id}" class="post"><div class="col"><a href="/u/x/{id}/">{author}</a>
<div>{id} posts</div></div><div class="col"><div class="post-heading"><a class="btn btn-link"
href="/t/7/post/{id}/">{date:%b. %d, %Y, %I:%M %p}</a></div><div class="post-body">
<article><p>{text}</p></article></div></div></li>"""
NESTING = """<ul><li><div class="posting" id="p{id}"><h2>Tomatoes</h2><p class="author">by
<strong>{author}</strong>, {date:%A, %B %d, %Y, %H:%M} (300 days ago)</p>
<div class="body">{text}</div></div>"""
OPENING = """<article><header>Submitted by <a href="/user/{id}">{author}</a> on
<span>{date:%a, %m/%d/%Y - %H:%M}</span></header><div class="story-content"><div class="body">
<p>{text}</p></div>REPLIES</div></article>"""
REPLY = """<article id="comment-{id}" class="comment"><footer><p>
<a href="/user/{id}">{author}</a></p>
<p>{date:%a, %m/%d/%Y - %H:%M}</p></footer><div><h3><a href="#comment-{id}">Reply {id}</a></h3>
<div class="comment-body"><p>{text}</p></div></div></article>"""


def fill(markup, posts, first=10):
    return "".join(
        markup.format(id=number, author=author, date=date, text=text)
        for number, (author, date, text) in enumerate(posts, first)
    )


LAYOUTS = {
    "cards": lambda posts: fill(CARD, posts),
    "a post over three rows": lambda posts: f"<table>{fill(ROWS, posts)}</table>",
    "a bare table": lambda posts: f"<table>{fill(BARE_ROWS, posts)}</table>",
    "flat": lambda posts: fill(FLAT, posts),
    "byline within the body": lambda posts: fill(INLINE, posts),
    "byline below": lambda posts: fill(FOOTED, posts),
    "noscript": lambda posts: f"<div id=app></div><noscript>{fill(MICRODATA, posts)}</noscript>",
    "german": lambda posts: fill(GERMAN, posts),
    "chinese": lambda posts: fill(CHINESE, posts),
    "date on a button": lambda posts: f"<ul>{fill(BUTTON_DATE, posts)}</ul>",
    "nested replies": lambda posts: fill(NESTING, posts) + "</li></ul>" * len(posts),
    "replies below an opening": lambda posts: (
        fill(OPENING, posts[:1]).replace("REPLIES", "") + f"<div>{fill(REPLY, posts[1:], 11)}</div>"
    ),
    "replies within an opening": lambda posts: fill(OPENING, posts[:1]).replace(
        "REPLIES", f"<section>{fill(REPLY, posts[1:], 11)}</section>"
    ),
}


def page(layout, posts):
    footer = "<p>All opinions here are those of their authors, and not of the society.</p>"
    return f"{CRUMBS}<div><h1>{TITLE}</h1><div>{LAYOUTS[layout](posts)}</div></div>{footer}"


def summary(posts):
    return [(post.author, post.date and post.date[:16], post.text) for post in posts]


def expected(posts):
    return [(author, date.isoformat()[:16], text) for author, date, text in posts]


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_posts_are_read_with_no_template(view, layout, count):
    thread = view(page(layout, POSTS[:count]), head=HEAD)
    assert summary(thread.read_posts()) == expected(POSTS[:count])
    assert thread.kind == "thread"
    assert thread.title == TITLE


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_template_serves_a_thread_of_one_short_post(view, layout):
    template = view(page(layout, POSTS), head=HEAD).learn_template()
    posts = [("kiko_77", datetime(2023, 8, 3, 10, 0), "Anyone?")]
    assert summary(view(page(layout, posts), head=HEAD, template=template).posts) == expected(posts)


def test_posts_without_dates_are_kept(view):
    markup = '<article><h3 class="name">{author}</h3><div class="Post-body">{text}</div></article>'
    thread = view(f"<noscript><h1>{TITLE}</h1><div>{fill(markup, POSTS)}</div></noscript>")
    assert summary(thread.posts) == [(author, None, text) for author, _, text in POSTS]


def test_a_guest_is_named_and_a_post_with_no_author_is_kept(view):
    html = page("cards", POSTS).replace('<a href="/member/11">Old Tom</a>', "")
    html = html.replace('<a href="/member/12">kiko_77</a>', "<span>passer-by</span>")
    assert [post.author for post in view(html).posts] == ["maren", None, "passer-by", "maren"]


def test_an_xml_style_iframe_does_not_swallow_the_posts(view):
    html = '<noscript><iframe src="/track"/></noscript>' + page("cards", POSTS)
    assert summary(view(html).posts) == expected(POSTS)
