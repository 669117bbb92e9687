"""Well-formed inputs for each target to start from."""

import gzip
import re
import zlib

import brotli

from salticid.core.fetch import Response
from salticid.core.warc import info_record, response_record
from salticid.demo import forum

_HEAD = """<html lang=en><title>Terns</title><base href=/a/><meta charset=koi8-r>
<meta name=robots content=noindex><link rel=next href=?page=2><link rel=canonical href=/t>
<script type=application/ld+json>{"@type": "DiscussionForumPosting", "text": "Hi",
"author": {"name": "Ann"}, "datePublished": "2020-01-02T03:04+01:00", "comment": [{}]}</script>"""
_BLOCKS = """<h2>Kinds</h2><ol start=3><li>Arctic<ul><li><code>x</code></ul></ol><pre>a</pre>
<table><tr><th colspan=2>A<tr><td rowspan=2>1<td><a href=b><img alt=B src=c></a></table>
<blockquote><cite>Ann wrote:</cite>Hi &amp; &#x9ce5;</blockquote><svg><title>x</title></svg>"""
_FORM = """<form action="/find?a=1" method=get><label for=q>Title</label><input id=q name=q>
<select name=s><option value=1 selected>One<option>Two</select><textarea name=t></textarea>
<input type=radio checked><input type=password name=p><button>Search</button></form>"""
_SITEMAP = """<?xml version="1.0"?><urlset><url><loc>http://a.test/?a&amp;b</loc>
<lastmod>2020-01-02T03:04:05+01:00</lastmod></url><url><loc><![CDATA[/2]]></loc></url></urlset>"""


def _demo_pages() -> list[str]:
    """The demo forum's entry, and the pages that it links to."""
    entry = forum.page(forum.ENTRY)
    paths = sorted({path.partition("#")[0] for path in re.findall('href="([^"]+)', entry)})
    return [entry, *filter(None, map(forum.page, paths))]


def _warc() -> bytes:
    headers = [("content-type", "text/html"), ("location", "/b")]
    response = Response(
        "http://a.test/", 200, "OK", "HTTP/1.1", headers, b"hi", "2020-01-02T03:04Z"
    )
    return info_record("a.warc.gz") + response_record(response)


SAMPLES: dict[str, list[str | bytes]] = {
    "page": [_HEAD + _BLOCKS, _FORM, "Plain\n=====\n\nhttp://a.test/ text", *_demo_pages()],
    "encodings": [
        "text/html; charset=gb2312\n<p>信天翁",
        "\n<meta charset=shift_jis><?xml encoding='utf-16'?>",
        b"\n" + "<p>Möwe".encode("utf-16"),
    ],
    "packings": [
        b"gzip\n" + gzip.compress(b"a" * 999) * 2,
        b"deflate, br\n" + brotli.compress(zlib.compress(b"a" * 2000)),
    ],
    "dates": [
        "Wed, 21 Oct 2015 07:28:30 GMT",
        "2020-01-02T03:04:05.678+01:00",
        "03/04/2021, 12:30 pm",
        "Yesterday at 23:59",
        "3 years, 2 months ago",
        "2021年3月4日 5:06",
        "Feb 29th",
        "1600000000",
    ],
    "sitemaps": [_SITEMAP, "http://a.test/1\n", '<feed><entry><link href="/1"/></entry></feed>'],
    "robots": ["User-agent: *\nDisallow: /*?t=$\nAllow: /%7E\nCrawl-delay: 1.5\nSitemap: /s.xml"],
    "warcs": [
        _warc(),
        gzip.decompress(_warc()),
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <http://a.test/>\r\n"
        "Content-Length: 59\r\n\r\n"
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n\r\n\r\n",
    ],
    "queries": ['tern "sea bird" -gull site:a.test/b kind:post author:ann date:2020-01..2021 海鸟'],
    "seeds": [
        "# birds\nhttp://a.test/\nb.test:81/x\n",
        'Name;URL\r\n"A; b";http://a.test/\r\n',
        '<!DOCTYPE NETSCAPE-Bookmark-file-1><DT><A HREF="http://a.test/">A</A>',
        '{"roots": {"children": [{"url": "http://a.test/"}]}}',
    ],
    "cookies": [
        "# Netscape HTTP Cookie File\n#HttpOnly_.a.test\tTRUE\t/\tFALSE\t4000000000\tid\tann\n",
        '[{"domain": "a.test", "name": "id", "value": "1", "path": "/", "expirationDate": 4e9}]',
    ],
    "blocklists": ["0.0.0.0 a.test b.test # ads\n||c.test^\nhttp://d.test/x\n*.e.test\n"],
    "urls": ["//ann:x@bücher.test:81/a/../%7e;jsessionid=1?b=2&sid=3#c", "http://[::1]/", "0x7f.1"],
}
