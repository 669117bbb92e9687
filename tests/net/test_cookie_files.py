"""Cookie files, as browsers, extensions and tools export them."""

import json

import pytest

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
