import gzip

import pytest

from salticid.model.fetch import FetchError
from salticid.net.sitemap import read_sitemap

URL = "http://a.org/sitemap.xml.gz"
LIST = b"""
<?xml version="1.0"?><urlset xmlns="x" xmlns:image="y">
<url><loc> http://a.org/1?a=1&amp;b=2 </loc>
<image:image><image:loc>http://a.org/i</image:loc></image:image></url>
<url><loc><![CDATA[http://a.org/2]]></loc></url></urlset>"""


@pytest.mark.parametrize("body", [LIST, gzip.compress(LIST), LIST.replace(b"</urlset>", b"<b & ")])
def test_a_sitemap_is_judged_by_its_bytes(body):
    assert read_sitemap(body, URL).pages == ["http://a.org/1?a=1&b=2", "http://a.org/2"]


def test_indexes_and_plain_lists():
    index = b"<sitemapindex><sitemap><loc>/s1.xml</loc></sitemap></sitemapindex>"
    assert read_sitemap(index, URL).sitemaps == ["http://a.org/s1.xml"]
    assert len(read_sitemap(b"http://a.org/1\r\nhttp://a.org/2\r\n", URL).pages) == 2


def test_entities_are_never_expanded():
    body = b'<!DOCTYPE x [<!ENTITY a "aaaa">]><urlset><url><loc>&a;</loc></url></urlset>'
    with pytest.raises(FetchError, match="entities"):
        read_sitemap(body, URL)
