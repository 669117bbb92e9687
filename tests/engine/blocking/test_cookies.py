"""Where a user's cookies and other secrets may go."""

import gzip

import pytest
from engine.blocking.samples import club, cookie_file, members_only
from loopback import html, redirect
from provider_servers import BRAVE_KEY, serve_brave

SECRET = "s3cr3t-value"


@pytest.mark.parametrize(
    ("options", "said"),
    [({"expiry": 1000}, "have expired"), ({"host": "other.test"}, "no cookie for 127.0.0.1")],
)
def test_cookies_that_cannot_work_are_pointed_out(web, collection, tmp_path, caplog, options, said):
    web.routes["/"] = html("Club")
    collection.crawl(web.url(), delay=0, cookies=cookie_file(tmp_path, SECRET, **options))
    assert said in caplog.text
    assert not any("cookie" in request.headers for request in web.requests)


def test_secrets_go_to_their_own_hosts_and_are_written_nowhere(web, cli, tmp_path, monkeypatch):
    secrets = [SECRET, "set-by-site", "proxy-word", "seed-word", BRAVE_KEY]
    serve_brave(web, monkeypatch, ["http://club.test/"])
    provider, site = web.fallback, members_only(club)
    site.open_for(SECRET, 12)
    hosts = {"club.test": site, "other.test": lambda request: html("Elsewhere")}
    web.fallback = lambda request: hosts.get(request.url.split("/")[2], provider)(request)
    web.routes["http://club.test/out"] = redirect(
        "http://other.test/", **{"Set-Cookie": "token=set-by-site"}
    )
    options = [
        *("--proxy", web.origin.replace("//", "//me:proxy-word@"), "--delay", 0),
        *("--cookies", cookie_file(tmp_path, SECRET, "club.test")),
    ]
    seed = "http://me:seed-word@club.test/out"
    runs = [
        cli("crawl", seed, "--topic", "club", "--provider", "brave", "--max-pages", 60, *options),
        cli("crawl", "http://me:seed-word@club test/", *options),
        cli("status", "--json"),
        cli("export", "pages"),
    ]
    assert [run.returncode for run in runs] == [3, 2, 0, 0]

    written = [(run.stdout + run.stderr).encode() for run in runs]
    for path in filter(lambda each: each.is_file(), (tmp_path / "collection").rglob("*")):
        content = path.read_bytes()
        written.append(gzip.decompress(content) if path.suffix == ".gz" else content)
    assert any(b"WARC/1.1" in each for each in written)
    assert [word for word in secrets if any(word.encode() in each for each in written)] == []

    def hosts_given(word):
        return {each.url.split("/")[2] for each in web.requests if word in str(each.headers)}

    assert hosts_given(SECRET) == hosts_given("set-by-site") == {"club.test"}
    assert hosts_given(BRAVE_KEY) == {web.origin.split("/")[2]}
    assert any("other.test" in each.url for each in web.requests)
