import pytest
from loopback import html, redirect

from salticid.core.blocklist import read_blocklist
from salticid.core.errors import UsageError


@pytest.mark.parametrize(
    "content",
    [
        b"# hosts\n127.0.0.1 localhost\n::1 ip6-localhost\n0.0.0.0 bad.test worse.test # why\n",
        "Bad hosts\r\n\r\nhttp://BAD.test/x?y\r\n worse.test. \r\n".encode("utf-16"),
        b"! filters\n||bad.test^\n*.worse.test\n",
    ],
)
def test_a_blocklist_is_read_however_it_was_saved(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert read_blocklist(tmp_path / "list").hosts == {"bad.test", "worse.test"}


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "list").write_text("bad.test\nwhat is this\n")
    with pytest.raises(UsageError, match="line 2"):
        read_blocklist(tmp_path / "list")


def test_listed_hosts_are_never_contacted(web, crawl, tmp_path):
    (tmp_path / "list").write_text("ads.a.test")
    links = ["http://ads.a.test/", "http://x.ads.a.test:81/", "/away", "http://roads.a.test/"]
    web.routes["http://a.test/"] = html("Home", links=links)
    web.routes["http://a.test/away"] = redirect("http://ads.a.test/in")
    web.routes["http://a.test/robots.txt"] = redirect("http://ads.a.test/robots.txt")
    crawl(["http://a.test/"], blocklist=tmp_path / "list")
    assert {request.url.split("/")[2] for request in web.requests} == {"a.test", "roads.a.test"}
