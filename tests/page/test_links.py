import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from salticid.core.url import web_url
from salticid.page.document import Document
from salticid.page.links import MAX_LINKS
from salticid.page.page import ParsedPage, read_page

URL = "https://birds.test/sea/index.html"


def links(html, url=URL):
    found = ParsedPage(html, url).links
    return {link.url.removeprefix("https://birds.test"): link for link in found}


def test_a_link_has_its_context_heading_and_place():
    found = links(
        "<nav><a href='/'>Home</a></nav><h2>Seabirds</h2><p>Elsewhere."
        "<p>The <em>wandering <a href='albatross'>albatross</a></em> glides.</p>"
        "<footer><a href='/ads' rel='sponsored NoFollow'>Ads</a></footer>"
    )
    link = found["/sea/albatross"]
    assert (link.text, link.context) == ("albatross", "The wandering glides.")
    assert link.heading == "Seabirds"
    assert [link.in_main for link in found.values()] == [False, True, False]
    assert [link.nofollow for link in found.values()] == [False, False, True]


def test_links_in_menus_keep_their_order_and_their_headings_to_themselves():
    found = links(
        "<meta property=og:type content=article>"
        "<h1>Terns</h1><a href=/a>a</a><nav><a href=/b>b</a><h2>Menu</h2>Go <a href=/c>c</a></nav>"
        "<a href=/d>d</a><footer><a href=/e><img></a></footer>"
    )
    assert list(found) == ["/a", "/b", "/c", "/d", "/e"]
    assert [link.heading for link in found.values()] == ["Terns", "Terns", "Menu", "Terns", "Terns"]
    assert [link.in_main for link in found.values()] == [True, False, False, True, False]
    assert found["/c"].context == "Go"


@pytest.mark.parametrize(
    "body",
    [
        b"<h1>Terns</h1><nav>Go <a href=/a>a</a></nav><p>See <a href=/b>b</a>",
        b"See " + URL.encode(),
    ],
)
def test_context_can_be_skipped(body):
    full = read_page(ParsedPage(body, URL)).links
    assert all(link.context for link in full)
    assert read_page(ParsedPage(body, URL), with_context=False).links == [
        replace(link, context="", heading="") for link in full
    ]


def test_context_is_short_and_made_of_whole_words():
    words = "petrels " * 500
    context = links(f"<p>{words}<a href=/x>x</a> {words}")["/x"].context
    assert set(context.split()) == {"petrels"}
    assert 100 < len(context) < 170


def test_links_that_are_not_anchors():
    found = links(
        "<meta http-equiv=Refresh content=\"0; URL='/moved'\"><link rel=next href=/2>"
        "<meta http-equiv=refresh content=30><meta http-equiv=expires content=never>"
        "<link rel=stylesheet href=/style><map><area href=/north alt=North></map>"
        "<iframe src=/inner title=Map></iframe><a href=/tern><img alt='A tern'></a>"
    )
    texts = {url: link.text for url, link in found.items()}
    assert texts == {"/moved": "", "/2": "next", "/north": "North", "/inner": "Map"} | {
        "/tern": "A tern"
    }


def test_frames():
    html = "<frameset><frame src=/left><frame src=/right><noframes><p>No</noframes></frameset>"
    assert list(links(html)) == ["/left", "/right"]


def test_a_target_is_listed_once_with_its_most_informative_anchor():
    found = links(
        "<nav><a href=/t>All about the terns of the world</a></nav><a href=/t><img></a>"
        "<a href=/t#top rel=nofollow>Arctic tern</a> <a href=/t>more</a>"
    )
    assert [(link.text, link.nofollow) for link in found.values()] == [("Arctic tern", False)]


@pytest.mark.parametrize("href", ["http://[x", "javascript:go()", "mailto:a@b.test", "#top", ""])
def test_a_link_to_no_page_is_dropped_alone(href):
    assert list(links(f"<a href='{href}'>no</a><a href>no</a><a href=/ok>yes</a>")) == ["/ok"]


def test_base():
    assert list(links("<base target=_top><base href='../land/'><a href=owl>")) == ["/land/owl"]


def test_a_file_keeps_its_web_links():
    html = "<a href=/local>x</a><a href='https://birds.test/web'>y</a>"
    assert list(links(html, "file:///notes/a.html")) == ["/web"]


def test_links_are_capped():
    assert len(links("".join(f"<a href=/{n}>x</a>" for n in range(MAX_LINKS + 5)))) == MAX_LINKS


HOSTS = [
    "",
    "http://a.test",
    "https://a-1.b.test",
    "http://xn--a.test",
    "http://a.0x1",
    "http://A.b",
]


@given(
    st.sampled_from(["HTTP://user@Birds.test:80/a/b?c", "https://birds.test/a"]),
    st.sampled_from([*HOSTS, "http://a.test:80", "http://a.test@b.test", "http://1.2"]),
    st.lists(st.sampled_from([*"/./aB%(),:+=-~_\\?&;@'#", "%2e", "%2E", ".."]), max_size=8),
)
def test_the_short_cut_for_links_agrees_with_the_url_parser(base, host, parts):
    reference = f"{host}/{''.join(parts)}"
    assert Document("", base).target(reference) == web_url(base, reference)
