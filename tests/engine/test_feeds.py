import pytest
from loopback import Reply, html

from salticid import SalticidError

POSTS = ["http://blog.test/otters", "http://elsewhere.test/terns?a=1"]
RSS = """<?xml version="1.0"?><!-- by <a> script --><rss version="2.0" xmlns:atom="urn:a"><channel>
<link>http://blog.test/</link><item><atom:link href="/x"/><link> {} </link></item>
<item><guid>{}</guid></item></channel></rss>"""
RDF = """<rdf:RDF xmlns:rdf="urn:r" xmlns="http://purl.org/rss/1.0/"><channel><link>/</link></channel>
<item><link>{}</link></item><item><link><![CDATA[{}]]></link></item></rdf:RDF>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>
<entry><link rel="edit" href="/edit"/><link href="{}"/></entry>
<entry><link href="{}"/></entry></feed>"""


@pytest.mark.parametrize(
    ("feed", "content_type"),
    [
        (RSS, "application/rss+xml"),
        (RSS, "text/html"),
        (RDF, "application/rdf+xml"),
        (ATOM, "text/xml; charset=utf-8"),
    ],
)
def test_a_feed_is_a_seed_for_its_entries_on_any_site(web, crawl, collection, feed, content_type):
    web.routes["/feed"] = Reply(feed.format(*POSTS), content_type=content_type)
    web.fallback = lambda request: html(request.url, links=["http://elsewhere.test/more"])
    crawl("http://feeds.test/feed")
    assert sorted(page["url"] for page in collection.records()) == POSTS


def test_a_feed_is_read_again_for_its_new_entries(web, crawl):
    web.fallback = lambda request: html(request.url)
    web.routes["/feed"] = Reply(RSS.format(*POSTS), content_type="application/rss+xml")
    seeds = ["http://blog.test/feed", "http://blog.test/about"]
    assert crawl(seeds).pages == 3
    assert crawl(seeds[0]).pages == 0
    web.routes["/feed"].body = RSS.format("http://blog.test/voles", POSTS[1])
    assert crawl(seeds).pages == 1


@pytest.mark.parametrize(
    ("body", "cause"), [("<rss><channel/></rss>", "no entries"), ("<recipe/>", "not text")]
)
def test_an_empty_feed_or_other_xml_is_an_error(web, crawl, body, cause):
    web.routes["/"] = Reply(body, content_type="application/xml")
    with pytest.raises(SalticidError, match=cause):
        crawl()
