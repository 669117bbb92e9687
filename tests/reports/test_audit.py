import json
import ssl

import pytest
import trustme
from loopback import Reply, Web, html, prose, redirect

from salticid.reports.audit.markup import ExternalAnchor, SuspiciousLinks
from salticid.reports.audit.report import CHECKS


def page(name, body="", title=None, description=None, text=None):
    head = f'<meta name="description" content="{description or name}">'
    return html(name if title is None else title, text or prose(name), head=head) + body


@pytest.fixture
def servers(tmp_path, monkeypatch):
    """A site over HTTPS, and a neighbour whose certificate is for another name."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def server(name):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        return Web(tls=context)

    with server("127.0.0.1") as site, server("other.test") as neighbour:
        yield site, neighbour


def build(site, faulty):
    """The site with one fault of each kind, or with each of them mended."""

    def either(bad, good=""):
        return bad if faulty else good

    outward = either(
        '<a href="https://evil.test/">https://www.bank.test/</a>'
        '<a href="https://paypa1.test/">pay</a><a href="https://xn--bcher-kva.test/">books</a>'
        '<a href="https://192.0.2.7/">mirror</a><a href="https://files.test/setup.exe">get</a>'
        '<div style="display: none"><a href="https://pills.test/">pills</a></div>'
        '<a href="https://ads.blocked.test/">offer</a><a href="http://[oops">oops</a>',
        '<a href="https://www.bank.test/">bank.test</a><a href="mailto:ann@example.org">mail</a>'
        '<ul class="menu" style="display: none"><li><a href="https://friend.test/">friend</a></ul>',
    )
    scheme = either("http", "https")
    site.routes = {
        "/out": page("out", outward),
        "/mixed": page("mixed", f'<img src="{scheme}://cdn.test/a.png">'),
        "/login": page("login", f'<form action="{scheme}://id.test/"><input type=password></form>'),
        "/missing": either(Reply(status=404), page("missing")),
        "/soft": either(page("soft", title="Page not found", text="Sorry."), page("soft")),
        "/test": either(Reply(status=403, headers={"cf-mitigated": "challenge"}), page("test")),
        "/members": either(Reply(status=401), page("members")),
        "/loop": either(redirect("/loop2"), page("loop")),
        "/old": redirect(either("/older", "/out")),
        "/thin": page("thin", text=either("Hardly a word.", None)),
        "/long": page("long", text=prose("long", 900)),
        "/copy": page("copy", text=either(prose("long", 900), None)),
        "/untitled": page("untitled", title=either("", None)),
        "/twin": page("twin", title=either("out", None), description=either("out", None)),
        "/plain": either(html("plain"), page("plain")),
        "/unlisted": page("unlisted"),
    }
    linked = [*site.routes, either(None, "/orphan")]
    listed = ["/", "/orphan", *(path for path in site.routes if path != either("/unlisted"))]
    site.routes |= {
        "/": page("home", "".join(f'<a href="{path}">more</a>' for path in linked if path)),
        "/loop2": redirect("/loop"),
        "/older": redirect("/out"),
        "/orphan": page("orphan"),
        "/sitemap.xml": Reply("\n".join(map(site.url, listed)), content_type="text/plain"),
    }


@pytest.fixture
def blocklist(tmp_path):
    (tmp_path / "blocklist").write_text("0.0.0.0 blocked.test\n")
    return tmp_path / "blocklist"


def test_every_planted_fault_is_found(servers, collection, blocklist, cli):
    site, neighbour = servers
    build(site, faulty=True)
    collection.crawl([site.url(), neighbour.url()], delay=0)
    findings = collection.audit(blocklist=blocklist)["findings"]
    # The login form's address is mixed content too.
    assert sorted(finding["check"] for finding in findings) == sorted([*CHECKS, "mixed_content"])
    by_check = {finding["check"]: finding for finding in findings}
    for check, path in {
        "broken": "/missing",
        "soft_404": "/soft",
        "login_wall": "/members",
        "redirect_chain": "/old",
    }.items():
        assert (by_check[check]["url"], by_check[check]["pages"]) == (site.url(path), [site.url()])
    assert by_check["redirect_loop"]["pages"] == [site.url()]
    assert by_check["unlinked"]["url"] == site.url("/orphan")
    assert by_check["look_alike"]["evidence"] == "paypa1.test looks like paypal"
    done = cli("audit", "--fail-on", "error")
    assert (done.returncode, "Broken links" in done.stdout) == (1, True)


def test_the_mended_site_has_none(servers, collection, blocklist, cli):
    build(servers[0], faulty=False)
    collection.crawl(servers[0].url(), delay=0)
    done = cli("audit", "--json", "--blocklist", blocklist, "--fail-on", "warning")
    report = json.loads(done.stdout)
    assert (report["findings"], done.returncode) == ([], 0)
    assert report["protocols"]["http_versions"] == {"HTTP/1.1": 17}
    assert report["protocols"]["link_schemes"]["mailto"] == 1


def test_a_refresh_sees_the_mending(servers, collection):
    site = servers[0]
    build(site, faulty=True)
    site.routes["/out"] += '<a href="/never">soon removed</a>'
    collection.crawl(site.url(), delay=0)
    build(site, faulty=False)
    site.routes["/loop2"] = site.routes["/older"] = Reply(status=404)
    collection.crawl(delay=0, refresh=True)
    assert collection.audit()["findings"] == []


def test_outside_links_are_checked_on_request_alone(web, collection):
    links = ["http://b.test/gone", "http://b.test/fine", "http://b.test/logout", "/photo.png"]
    web.routes["http://a.test/"] = html("Home", links=[*links, "http://b.test/private"])
    web.routes["http://b.test/fine"] = html("Fine", links=["/further"])
    web.routes["http://b.test/robots.txt"] = Reply("User-agent: *\nDisallow: /private")
    collection.crawl("a.test", proxy=web.origin, delay=0)
    assert collection.audit()["counts"]["error"] == 0
    assert web.paths == ["/"]
    report = collection.audit(outside=True, proxy=web.origin, delay=0)
    broken = {each["url"] for each in report["findings"] if each["check"] == "broken"}
    assert broken == {"http://b.test/gone", "http://a.test/photo.png"}
    assert sorted(web.paths) == ["/", "/fine", "/gone", "/photo.png"]
    assert collection.status()["pages"] == 1


def test_the_html_report_keeps_crawled_text_as_text(web, collection, tmp_path):
    title = "&lt;script&gt;alert(1)&lt;/script&gt;"
    web.routes = {"/": html(title, prose(1), ["/b"]), "/b": html(title, prose(2))}
    collection.crawl(web.url(), delay=0)
    collection.audit(html=tmp_path / "audit.html")
    report = (tmp_path / "audit.html").read_text("utf-8")
    assert title in report
    assert "<script" not in report
    assert "src=" not in report


@pytest.mark.parametrize(
    ("written", "text", "is_suspicious"),
    [
        ("https://evil.test/", "paypal.com", True),
        ("https://paypal.com@evil.test/", "pay", True),
        ("https://github.com/a/b", "setup.py", False),
        ("https://microsoft.com/", "ASP.NET", False),
        ("https://amazon.de/", "amazon.com", False),
        ("https://web.archive.org/web/2020/http://a.org/", "http://a.org/", False),
    ],
)
def test_text_that_names_another_domain(written, text, is_suspicious):
    anchor = ExternalAnchor(written.replace("paypal.com@", ""), written, text, None)
    assert bool(list(SuspiciousLinks([]).of_anchor("https://me.test/", anchor))) == is_suspicious


@pytest.mark.parametrize(
    ("host", "is_look_alike"),
    [
        ("rnicrosoft.com", True),
        ("paypal.com.evil.test", True),
        ("xn--pple-43d.com", True),
        ("harbuorside.org", True),
        ("google.co.uk", False),
        ("google.github.io", False),
        ("harbour.org", False),
    ],
)
def test_look_alike_hosts(host, is_look_alike):
    checks = dict(SuspiciousLinks(["harbourside.org"]).of_url(f"https://{host}/"))
    assert ("look_alike" in checks) == is_look_alike


def broken(report):
    return {each["url"]: each["pages"] for each in report["findings"] if each["check"] == "broken"}


def test_links_of_noindex_pages_count_and_unchecked_files_are_told(web, crawl, collection, cli):
    media = '<a href="/lost.zip">zip</a><img src="/lost.png"><img src="/there.png">'
    web.routes["/"] = page("home", f'<a href="/tags">tags</a><a href="/barred.zip">b</a>{media}')
    noindex = '<meta name="robots" content="noindex,follow">'
    web.routes["/tags"] = html("Tags", links=["/lost"], head=noindex)
    web.routes["/there.png"] = Reply(b"\x89PNG", headers={"Content-Type": "image/png"})
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /barred")
    crawl()
    report = collection.audit()
    assert broken(report) == {web.url("/lost"): [web.url("/tags")]}
    assert report["unchecked"] == {"files and images": 4}
    assert "4 linked URLs went unchecked" in cli("audit").stdout

    report = collection.audit(outside=True, delay=0)
    assert set(broken(report)) == {web.url(path) for path in ("/lost", "/lost.zip", "/lost.png")}
    assert list(report["unchecked"].items()) == [("barred by robots.txt", 1)]
    assert web.paths.count("/tags") == 1


def test_a_link_that_redirects_to_a_404_is_named_as_written(web, crawl, collection):
    web.routes["/"] = page("home", '<a href="/offer">offer</a>')
    web.routes["/offer"] = redirect("/offers/spring")
    crawl()
    (finding,) = (each for each in collection.audit()["findings"] if each["severity"] == "error")
    assert (finding["url"], finding["pages"]) == (web.url("/offer"), [web.url()])
    assert finding["evidence"] == f"it leads to {web.url('/offers/spring')}: HTTP 404"


@pytest.mark.parametrize("mended", ["link", "redirect"])
def test_a_mended_chain_is_no_longer_listed(web, crawl, collection, mended):
    def chains():
        findings = collection.audit()["findings"]
        return [each["url"] for each in findings if each["check"] == "redirect_chain"]

    web.routes |= {"/a": redirect("/b"), "/b": redirect("/c"), "/c": page("c")}
    web.routes["/"] = page("home", '<a href="/a">on</a>')
    crawl()
    assert chains() == [web.url("/a")]
    if mended == "link":
        web.routes["/"] = page("home", '<a href="/c">on</a>')
    else:
        web.routes["/a"] = redirect("/c")
    crawl(refresh=True)
    assert chains() == []
