"""What is and is not a post's own words."""

import msgspec
import pytest

from salticid.crawlers.forum.extraction.members import member_id
from salticid.crawlers.forum.extraction.model import Quote
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.post_body import markdown_of, passages_of

FILLER = [
    "Has anybody rebuilt the gearbox on one of these lathes?",
    "I did mine last winter, and the bearings were the hard part.",
    "A puller makes that job a great deal easier than a hammer.",
]


def post(number, author, body, date=None, extra="", classes=""):
    date = date or f"2023-03-{number + 10} 10:00"
    return f"""<div class="post {classes}" id="p{number}0"><div class="head">
    <a href="/user/{author}">{author}</a> <span class="date">{date}</span>
    <a href="/forum/post/{number}0#p{number}0">#{number}</a></div>
    <div class="post-body">{body}</div>{extra}</div>"""


def thread(body, **options):
    others = map(post, (1, 2, 3), ("ann", "bob", "cy"), FILLER)
    return f"<h1>Gearbox</h1><div>{''.join(others)}{post(4, 'dee', body, **options)}</div>"


@pytest.mark.parametrize(
    ("markup", "author"),
    [
        ("<blockquote><p>WORDS</p></blockquote>", None),
        ("<blockquote><cite>bob wrote:</cite>WORDS</blockquote>", "bob"),
        ("<blockquote><p>On 3/12/2023 at 10:00 AM, bob said:</p><p>WORDS</p></blockquote>", "bob"),
        (
            '<aside class="quote"><div class="title">bob:</div>'
            "<blockquote>WORDS</blockquote></aside>",
            "bob",
        ),
        ('<div class="quote-head">Zitat von bob</div><blockquote>WORDS</blockquote>', "bob"),
        ("<p>bob wrote:</p><blockquote><p>WORDS</p></blockquote>", "bob"),
        ("<p><b>bob</b> a écrit :</p><blockquote>WORDS</blockquote>", "bob"),
        ('<blockquote data-quote="bob">WORDS<div>Click to expand...</div></blockquote>', "bob"),
        (
            "<div><div>Quote:</div><table><tr><td><div>Originally Posted by <b>bob</b></div>"
            "<div>WORDS</div></td></tr></table></div>",
            "bob",
        ),
    ],
)
def test_quotes_are_parted_from_their_captions_and_from_the_reply(view, markup, author):
    words = "The bearings were the hard part."
    last = view(thread(markup.replace("WORDS", words) + "Mine came out with a little heat.")).posts[
        -1
    ]
    assert last.quotes == [Quote(author, words)]
    assert last.text == "Mine came out with a little heat."


def test_a_quote_links_to_its_source(view):
    quote = '<blockquote><cite><a href="/forum/post/20#p20">bob wrote:</a></cite>Hard.</blockquote>'
    last = view(thread(f"{quote}True.")).posts[-1]
    assert last.quotes == [Quote("bob", "Hard.", "https://example.org/forum/post/20#p20")]
    assert last.links == []


@pytest.mark.parametrize(
    "boilerplate",
    [
        '<div class="signature">Measure twice, and then measure once more.</div>',
        "<br>__________________<br>Measure twice, and then measure once more.",
        "<p><em>Last edited by dee (2023-04-01 08:00)</em></p>",
        "<div>Zuletzt bearbeitet: 01.04.2023</div>",
        '<ul class="actions"><li><a href="/like">Like</a></li></ul><button>Report</button>',
    ],
)
def test_the_sites_additions_are_left_out(view, boilerplate):
    last = view(thread(f"<p>Heat the housing first, and then press.</p>{boilerplate}")).posts[-1]
    assert (last.text, last.date) == (
        "Heat the housing first, and then press.",
        "2023-03-14T10:00:00",
    )
    assert last.html.replace("<br>", "") == "<p>Heat the housing first, and then press.</p>"


def test_paragraphs_and_code_keep_their_lines(view):
    body = "<p>Run <b>th</b>is:</p><pre><code>if worn:\n    replace()</code></pre>One<br>Two"
    assert view(thread(body)).posts[-1].text == "Run this:\n\nif worn:\n    replace()\n\nOne\nTwo"


def test_html_is_harmless(view):
    body = """<p onclick="x()" style="a">1 &lt; 2 <a href="javascript:x()">here</a></p><script>x()
    </script><img src='/a.png"onerror="x()' alt='"><b>'><iframe src="/x"></iframe>"""
    assert view(thread(body)).posts[-1].html == (
        "<p>1 &lt; 2 here</p>"
        '<img src="https://example.org/a.png%22onerror=%22x()" alt="&quot;&gt;&lt;b&gt;">'
    )


def test_links_attachments_and_references(view):
    body = """See <a href="https://other.example/guide">the guide</a> for the right order.
    <img src="/img/smilies/wink.gif">
    <a href="/uploads/big.jpg"><img src="/uploads/small.jpg"></a>"""
    files = '<div class="attachments"><a href="/file?id=9">drawing.pdf</a></div>'
    *others, last = view(thread(body, extra=files, classes="accepted")).posts
    assert last.links[0] == "https://other.example/guide"
    assert last.attachments == [
        "https://example.org/uploads/big.jpg",
        "https://example.org/file?id=9",
    ]
    assert (last.id, last.anchor, last.number) == ("40", "p40", 4)
    assert last.permalink == "https://example.org/forum/post/40#p40"
    assert last.accepted
    assert not any(each.accepted for each in others)


def test_an_unmarked_signature_is_learned_across_pages(view):
    signature = "<br>Myford Super 7, and far too many projects"
    template = view(thread(f"Heat the housing first.{signature}")).learn_template()
    template = msgspec.json.decode(msgspec.json.encode(template), type=Template)
    later = view(thread(f"Then press it out.{signature}"), template=template)
    assert later.posts[-1].text == "Then press it out."


def test_reading_a_page_twice_makes_no_signature_of_its_last_line(view):
    html = thread("Heat the housing first.<br>Then press the bearing out from behind.")
    again = view(html, template=view(html).learn_template())
    assert again.posts[-1].text.endswith("from behind.")


@pytest.mark.parametrize(
    ("unambiguous", "day"), [("25/03/2021", "2021-04-03"), ("03/25/2021", "2021-03-04")]
)
def test_the_order_of_day_and_month_comes_from_the_whole_site(view, unambiguous, day):
    ambiguous = thread("Heat the housing first.", date="03/04/2021 10:00")
    assert view(ambiguous).posts[-1].date_order_guessed
    template = view(thread("Press it out.", date=f"{unambiguous} 10:00")).learn_template()
    last = view(ambiguous, template=template).posts[-1]
    assert (last.date[:10], last.date_text, last.date_order_guessed) == (
        day,
        "03/04/2021 10:00",
        False,
    )


@pytest.mark.parametrize(
    ("markup", "date"),
    [
        (
            '<time datetime="2024-05-01T08:00:00+02:00">2 weeks ago</time>',
            "2024-05-01T08:00:00+02:00",
        ),
        ('<abbr data-time="1714550400">May 1</abbr>', "2024-05-01T08:00:00+00:00"),
        ('<span title="May 1, 2024 at 8:00 AM">2 weeks ago</span>', "2024-05-01T08:00:00"),
        ("<b>Yesterday</b>, <span>09:15 PM</span>", "2024-05-14T21:15:00"),
    ],
)
def test_the_most_exact_form_of_a_date_is_taken(view, markup, date):
    assert view(thread("Heat the housing first.", date=markup)).posts[-1].date == date


@pytest.mark.parametrize(
    "markup",
    [
        "<blockquote><cite>bob je napisao:</cite>WORDS</blockquote>",
        "<blockquote><p>bob님이 작성:</p><p>WORDS</p></blockquote>",
        "<blockquote><p>Ysgrifennodd bob 12.03.2023 10:00:</p><p>WORDS</p></blockquote>",
        '<blockquote><div class="c1">Alıntı bob</div><div class="c2">WORDS</div></blockquote>',
        "<div><cite>bob rašė:</cite><blockquote>WORDS</blockquote></div>",
    ],
)
def test_a_caption_in_any_language_is_known_by_the_member_it_names(view, markup):
    last = view(thread(markup.replace("WORDS", FILLER[1]) + "Heat helps.")).posts[-1]
    assert (last.quotes, last.text) == ([Quote("bob", FILLER[1])], "Heat helps.")


def test_a_captions_wording_is_learned_for_members_who_are_not_on_the_page(view):
    quote = "<blockquote><p>{} je napisao:</p><p>It is the bearings.</p></blockquote>Heat helps."
    template = view(thread(quote.format("bob"))).learn_template()
    last = view(thread(quote.format("Zora K")), template=template).posts[-1]
    assert last.quotes == [Quote("Zora K", "It is the bearings.")]


@pytest.mark.parametrize("sentence", ["The manual says:", "I agree with bob:"])
def test_a_members_own_sentence_before_a_quote_stays(view, sentence):
    html = thread(f"<p>{sentence}</p><blockquote>Use heat.</blockquote><p>So I did.</p>")
    last = view(html, template=view(html).learn_template()).posts[-1]
    assert (last.text, last.quotes) == (f"{sentence}\n\nSo I did.", [Quote(None, "Use heat.")])


def test_a_caption_in_a_plain_paragraph_is_known_once_it_is_common(view):
    quote = "<p>{} yazmış:</p><blockquote>It is the bearings.</blockquote><p>Heat helps.</p>"
    template = Template()
    for name in ("ann", "bob", "cy"):
        template = view(thread(quote.format(name))).learn_template(template)
    last = view(thread(quote.format("Zora K")), template=template).posts[-1]
    assert (last.text, last.quotes) == ("Heat helps.", [Quote("Zora K", "It is the bearings.")])


def with_source(number, author, shown, source):
    hidden = f'<div class="markdown-source" hidden>{source}</div>'
    return post(number, author, f'<div class="rendered">{shown}</div>{hidden}')


def test_the_hidden_source_beside_a_post_is_not_its_text(view):
    posts = [with_source(n, "ann", f"<p>{text}</p>", text) for n, text in enumerate(FILLER, 1)]
    shown = "<blockquote>Use a puller.</blockquote><p>That <b>worked</b>.</p>"
    posts.append(with_source(4, "dee", shown, "&gt; Use a puller.\n\nThat **worked**."))
    found = view(f"<h1>Gearbox</h1><div>{''.join(posts)}</div>").posts
    assert [each.text for each in found] == [*FILLER, "That worked."]
    assert found[-1].quotes == [Quote(None, "Use a puller.")]


def test_hidden_text_that_says_something_else_stays(view):
    body = '<p>My whole script is below.</p><div class="source hidden">spindle = 400</div>'
    assert view(thread(body)).posts[-1].text.endswith("spindle = 400")


def test_a_hidden_editor_is_no_part_of_a_post(view):
    editor = '<div style="display: none"><textarea></textarea><p>Vorschau</p></div>'
    assert view(thread(f"<p>Use heat.</p>{editor}")).posts[-1].text == "Use heat."


def test_a_line_of_the_threads_log_is_no_comment(view):
    event = """<div class="log event"><a href="/user/bob">bob</a> marked this thread as resolved
    <span class="date">2023-03-20 11:00</span></div>"""
    html = thread("Heat the housing first.", extra=event)
    assert [each.author for each in view(html).posts] == ["ann", "bob", "cy", "dee"]
    comment = view(html.replace("log event", "remark")).posts[-1]
    assert (comment.author, comment.is_comment) == ("bob", True)


def test_a_dialog_is_no_post(view):
    warning = "Members whom you ignore can no longer write to you, nor see what you post. " * 4
    dialog = post(2, "ann", f"<p>{warning}</p>")
    html = f"<h1>Gearbox</h1><div>{post(1, 'ann', 'Any tips?')}</div><dialog>{dialog}</dialog>"
    assert [each.text for each in view(html).read_posts()] == ["Any tips?"]


def test_a_quote_that_opens_with_a_mention_keeps_it(view):
    quote = '<p><a href="/user/bob">@bob</a> is that so?</p><p>I doubt it.</p>'
    last = view(thread(f"<blockquote>{quote}</blockquote>It is.")).posts[-1]
    assert last.quotes == [Quote(None, "@bob is that so?\n\nI doubt it.")]


def test_markdown_keeps_the_quotes_where_they_stood(view):
    body = (
        '<div class="quote"><cite>ann wrote:</cite><blockquote>Anybody?</blockquote></div>'
        '<p>Me, and <a href="/user/cy">@cy</a>.</p>'
        "<p><b>bob</b> said:</p><blockquote>Hard.</blockquote><p>Not very.</p>"
    )
    last = view(thread(body)).posts[-1]
    assert markdown_of(last.html, "https://example.org/").split("\n\n") == [
        "> **ann:**\n>\n> Anybody?",
        "Me, and [@cy](https://example.org/user/cy).",
        "> **bob:**\n>\n> Hard.",
        "Not very.",
    ]
    assert [is_quote for is_quote, _ in passages_of(last.html)] == [True, False, True, False]


@pytest.mark.parametrize(
    ("path", "name", "expected"),
    [
        ("/forum2/memberlist.php?mode=viewprofile&u=115&sid=0a1b", "Ann", "115"),
        ("/index.php?action=profile;u=7", "Ann", "7"),
        ("/members/ann-lee.52/", "Ann Lee", "52"),
        ("/profile/52-ann-lee/", "Ann Lee", "52"),
        ("/users/52/ann/", "Ann", "52"),
        ("/u/ann-52/summary", "ann-52", "ann-52"),
        ("/user/lee.1985", "Ann Lee", "lee.1985"),
        ("/@ann", "Ann Lee", "ann"),
    ],
)
def test_a_members_id_comes_from_the_link_to_their_profile(path, name, expected):
    assert member_id(f"https://example.org{path}", name) == expected


def test_replies_in_a_tree_name_their_parents(view):
    def reply(number, *below):
        words = f"Reply {'abcde'[number - 1]} to it. {FILLER[number % 3]}"
        return post(number, f"user{number}", words, extra=f"<div>{''.join(below)}</div>")

    posts = view(f"<div>{reply(1, reply(2, reply(3)), reply(4))}{reply(5)}</div>").posts
    assert [each.parent for each in posts] == [None, 0, 1, 0, None]
    assert [each.author_id for each in posts] == [f"user{number}" for number in range(1, 6)]
