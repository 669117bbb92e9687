"""Walls, and the pages that resemble them."""

import json
import lzma

import pytest
from engine.blocking.samples import ANUBIS, CLOUDFLARE, FORM, LOGIN_PAGE, MENU, NOT_FOUND
from loopback import html, prose

from salticid import Page
from salticid.core.fetch import CHALLENGE, LOGIN, MISSING
from salticid.page.blocking.addresses import is_login_url, without_return_address
from salticid.page.blocking.detection import find_block_page

SCRIPT = "<script src='/check.js'></script>"
CAPTCHA = "<div class='g-recaptcha'></div>"


def reason(page, url="http://club.test/doc/7"):
    wall = find_block_page(Page(page, url))
    return wall and wall.reason


@pytest.mark.parametrize(
    ("expected", "page"),
    [
        (CHALLENGE, ANUBIS),
        (CHALLENGE, CLOUDFLARE),
        (CHALLENGE, "<script src='https://ct.captcha-delivery.com/c.js'></script>"),
        (CHALLENGE, f"<title>club.test</title><p>Checking your browser before access.{SCRIPT}"),
        (CHALLENGE, f"<title>Проверка браузера</title>{SCRIPT}"),
        (CHALLENGE, f"<title>Tarkistus</title><form>{CAPTCHA}<button>Jatka</button></form>"),
        (LOGIN, LOGIN_PAGE),
        (LOGIN, f"<title>Anmelden | Verein</title>{MENU}<p>{prose(1)}</p>{FORM}"),
        (LOGIN, f"<title>ログイン</title>{MENU}{FORM}"),
        (LOGIN, f"<title>Kerho</title>{MENU}<h2>Kirjaudu sisään</h2>{FORM}"),
        (LOGIN, f"<title>Club</title>{MENU}<p>You must be logged in to view this page.</p>"),
        (LOGIN, f"<title>Club</title><p>Your session has expired. Please log in again.</p>{FORM}"),
        (LOGIN, "<meta http-equiv='refresh' content='0; url=/login?next=/doc/7'>"),
        (LOGIN, html("Club", f"You are not logged in or lack permission. {prose(7, 100)}") + FORM),
        (LOGIN, html("Club", f"Log in to view this page. {prose(8, 80)}")),
        (MISSING, NOT_FOUND),
        (MISSING, html("Club", "Sorry, the page you are looking for could not be found.")),
        (MISSING, html("Club", "Oops! We can’t find that page. Try a search.")),
        (MISSING, html("404 Not Found", "The requested URL /doc/7 was not found on this server.")),
        (MISSING, html("Verein", "Die angeforderte Seite wurde leider nicht gefunden.")),
        (MISSING, html("Página no encontrada")),
        (MISSING, html("页面不存在", "请返回首页")),
        (MISSING, html("404 - Sivua ei löytynyt", "Palaa etusivulle.")),
        (MISSING, f"<title>Ikke funnet</title><body class='error404'><p>{prose(2)}"),
    ],
)
def test_walls(expected, page):
    assert reason(page) == expected


@pytest.mark.parametrize(
    "page",
    [
        html("Page not found", prose(3, 400)),
        html("How to fix a page not found error", "A 404 says that the page was not found."),
        html("Peugeot 404", "A family car of the 1960s."),
        html("Captchas", 'Sites show "Checking your browser" and set _cf_chl_opt.', head=SCRIPT),
        html("Are you a robot?", "A short story, without a line of script."),
        f"<title>Write to us</title><form><textarea></textarea>{CAPTCHA}</form>",
        f"<title>Terns</title><aside><h2>Log in</h2>{FORM}</aside><p>A picture of terns.",
        f"<title>Terns</title><div>{FORM}</div><p>{prose(4)}",
        f"<title>Catalogue</title>{FORM}<form action='/find'><input name='q'></form>",
        f"<title>Thread</title><div style='display: none'>{FORM}</div>",
        "<title>Join</title><form><input type=password><input type=password></form>",
        html("Terns", "Seen at dawn. You must be logged in to post a comment."),
        html("Profile of Ann", "You are not logged in. Ann has 12 posts."),
        html("Help", "Welcome, Guest. Please login or register.") + FORM + prose(6, 30),
        html("Search", "No results found."),
        "<title>App</title><noscript>Please enable JavaScript.</noscript><div id=app></div>"
        + SCRIPT,
        "<script src='/cdn-cgi/challenge-platform/scripts/jsd/main.js'></script><p>Opening hours",
    ],
)
def test_pages_that_are_no_walls(page):
    assert reason(page) is None


def test_a_manuals_entry_and_page_number_404_are_no_soft_404s():
    assert reason(html("404 Not Found", prose(5)), "http://club.test/status/404") is None
    assert reason(html("404", "A comic."), "http://club.test/404/") is None


def test_login_addresses():
    named = ["/login", "/users/sign_in", "/wp-login.php?x=1", "/ucp.php?mode=login", "/Anmelden/"]
    others = ["/", "/blog/login-forms", "/login/help", "/search?q=login", "/catalogin"]
    assert [path for path in named + others if is_login_url(f"http://a.test{path}")] == named
    assert (
        without_return_address("http://a.test/i.php?do=in&r=%2Fdoc%2F7")
        == "http://a.test/i.php?do=in"
    )


def test_no_real_documentation_or_forum_page_is_a_wall(shared):
    for name in ("documentation", "forum"):
        with lzma.open(shared / "data" / "pages" / f"{name}.jsonl.xz", "rt") as lines:
            pages = map(json.loads, lines)
            assert [page["url"] for page in pages if reason(page["html"], page["url"])] == []
