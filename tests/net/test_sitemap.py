import gzip

import pytest

from salticid.core.limits import SITEMAP_URLS
from salticid.net.sitemap import read_sitemap

URL = "http://a.org/sitemap.xml.gz"
LIST = b"""
<?xml version="1.0"?><urlset xmlns="x" xmlns:image="y">
<url><loc> http://a.org/1?a=1&amp;b=2 </loc>
<image:image><image:loc>http://a.org/i</image:loc></image:image></url>
<url><loc><![CDATA[http://a.org/2]]></loc></url></urlset>"""


@pytest.mark.parametrize(
    "body",
    [
        LIST,
        gzip.compress(LIST),
        LIST.replace(b"</urlset>", b"<b & "),
        LIST.replace(b"&amp;", b"&"),
        LIST.replace(b'"1.0"', b'"1.0" encoding="GB2312"'),
        LIST.decode().encode("utf-16"),
        b"<b>Warning</b>: line 3<br>" + LIST,
    ],
    ids=["plain", "packed", "cut", "bare ampersand", "other charset", "UTF-16", "after a warning"],
)
def test_an_untidy_sitemap_is_read(body):
    assert read_sitemap(body, URL).pages == ["http://a.org/1?a=1&b=2", "http://a.org/2"]


def test_indexes_and_plain_lists():
    index = b"<sitemapindex><sitemap><loc>/s1.xml</loc></sitemap></sitemapindex>"
    assert read_sitemap(index, URL).sitemaps == ["http://a.org/s1.xml"]
    assert len(read_sitemap(b"http://a.org/1\r\nhttp://a.org/2\r\n", URL).pages) == 2


def test_entities_are_never_expanded():
    body = b'<!DOCTYPE x [<!ENTITY a "aaaa">]><urlset><url><loc>&a;</loc></url></urlset>'
    assert read_sitemap(body, URL).pages == ["http://a.org/&a;"]


def test_feeds_serve_as_sitemaps():
    rss = b"<rss><channel><link>/</link><item><link>/1</link></item></channel></rss>"
    atom = b'<feed><entry><link href="/1"/><link rel="edit" href="/2"/></entry></feed>'
    assert read_sitemap(rss, URL).pages == read_sitemap(atom, URL).pages == ["http://a.org/1"]


def test_a_long_sitemap_is_cut():
    body = b"<urlset>" + b"<url><loc>/1</loc></url>" * (SITEMAP_URLS + 1)
    assert len(read_sitemap(body, URL).pages) == SITEMAP_URLS
