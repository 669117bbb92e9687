"""Users' cookie files, and where secrets may go."""

import gzip
import json

import pytest
from engine.blocking.samples import club, cookie_file, members_only
from loopback import html, redirect
from provider_servers import BRAVE_KEY, serve_brave

from salticid.core.errors import UsageError
from salticid.net.cookies import Cookies

LATER = 4102444800
SECRET = "s3cr3t-value"
ROWS = [
    ["#HttpOnly_.club.test", "TRUE", "/", "TRUE", str(LATER), "id", SECRET],
    ["www.club.test", "FALSE", "/", "FALSE", "0", "theme", "dark"],
]
PLAIN = [
    {"domain": ".club.test", "path": "/", "secure": True, "name": "id", "value": SECRET},
    {"domain": "www.club.test", "path": "/", "secure": False, "name": "theme", "value": "dark"},
]


def table(delimiter="\t", quote=""):
    return "".join(delimiter.join(f"{quote}{cell}{quote}" for cell in row) + "\n" for row in ROWS)


def entries(first, second):
    return [PLAIN[0] | first, PLAIN[1] | second]


def quick_manager(entry, expiry):
    return {
        "Host raw": f"http://{entry['domain']}/",
        "Name raw": entry["name"],
        "Path raw": "/",
        "Content raw": entry["value"],
        "Expires": "01-01-2100 00:00:00",
        "Expires raw": str(expiry),
        "Send for raw": str(entry["secure"]).lower(),
        "This domain only raw": str(not entry["domain"].startswith(".")).lower(),
    }


EXTENSION = entries(
    {"expirationDate": LATER + 0.25, "hostOnly": False, "session": False},
    {"hostOnly": True, "session": True, "sameSite": None},
)
EXCHANGE = {
    "request": {"url": "http://www.club.test/a", "cookies": [{"name": "theme", "value": "dark"}]},
    "response": {"cookies": [PLAIN[0] | {"expires": "2100-01-01T00:00:00.000Z"}]},
}
FILES = {
    "cookies.txt": "# Netscape HTTP Cookie File\n\n" + table(),
    "spaces": table("   "),
    "a spreadsheet's": "domain;flag;path;secure;expiry;name;value\n" + table(";", '"'),
    "Cookie-Editor": json.dumps(EXTENSION, indent=4),
    "EditThisCookie": "// Cookie file\n" + json.dumps(EXTENSION),
    "Cookie Quick Manager": json.dumps(list(map(quick_manager, PLAIN, (LATER, 0)))),
    "Playwright": json.dumps({"cookies": entries({"expires": LATER}, {"expires": -1})}),
    "Selenium": json.dumps(entries({"expiry": LATER}, {})),
    "milliseconds, a line each": "\n".join(map(json.dumps, entries({"expires": LATER * 1000}, {}))),
    "HAR": json.dumps({"log": {"entries": [EXCHANGE]}}),
}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize("kind", FILES)
def test_every_export_gives_the_same_cookies(tmp_path, kind, encoding, newline):
    (tmp_path / "file").write_text(FILES[kind], encoding, newline=newline)
    header = Cookies(tmp_path / "file").header
    assert sorted(header("https://www.club.test/").split("; ")) == [f"id={SECRET}", "theme=dark"]
    assert header("http://www.club.test/") == "theme=dark"
    assert header("https://a.www.club.test/") == f"id={SECRET}"
    assert header("https://otherclub.test/") is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{table()}id={SECRET}; theme=dark", "line 3: a cookie has seven fields"),
        (f"a.test\tTRUE\t/\t{SECRET}\t0\tid\tx", "line 1: TRUE or FALSE"),
        (f"a.test\tTRUE\t/\tTRUE\t{SECRET}\tid\tx", "line 1: its expiry"),
        (json.dumps(EXTENSION, indent=1)[:-4], r"line \d+: the JSON is cut short"),
        (json.dumps({"id": SECRET}), "cookie 1: it needs a name and a domain"),
        (json.dumps(entries({}, {"value": f"{SECRET}\r\nX: y"})), "cookie 2: .*control"),
        (json.dumps({"log": SECRET}), "no list of cookies"),
        ("[]", "holds no cookies"),
    ],
)
def test_a_bad_file_is_explained_without_its_secrets(tmp_path, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(UsageError, match=cause) as error:
        Cookies(tmp_path / "file")
    assert SECRET not in str(error.value)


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
