"""What the crawls make of walls."""

import pytest
from crawlers.databases.apps import Selects, car_ids, listings
from crawlers.forum.checks import collect, collected, expected, serve
from engine.blocking.samples import (
    ANUBIS,
    CLOUDFLARE,
    CLUB,
    LAPSES,
    LOGIN_PAGE,
    NOT_FOUND,
    club,
    cookie_file,
    members_only,
)
from loopback import Reply, html, redirect

import salticid
from salticid.core.fetch import CHALLENGE, LOGIN, MISSING


def paths(collection):
    return sorted("/" + page["url"].split("/", 3)[3] for page in collection.records())


@pytest.fixture
def crawl(web, collection, tmp_path):
    def run(session=None, **options):
        cookies = session and cookie_file(tmp_path, session)
        return collection.crawl(web.url(), delay=0, proxy=web.origin, cookies=cookies, **options)

    return run


@pytest.mark.parametrize("good_for", [1, 20])
@pytest.mark.parametrize("lapse", LAPSES)
def test_a_lapsed_login_keeps_the_whole_queue(web, collection, crawl, lapse, good_for):
    site = web.fallback = members_only(club, lapse)
    site.open_for("old", good_for)
    progress = crawl("old")
    status = collection.status()
    assert (progress.stop_reason, status["pages"], status["failed"]) == ("blocked", good_for, 0)
    assert status["queued"] == 40
    assert "login has lapsed" in " ".join(progress.notes)

    site.open_for("new")
    assert crawl("new").stop_reason == "finished"
    assert paths(collection) == sorted(site.served) == sorted(CLUB)


def test_a_lapse_in_a_chain_of_pages_exits_with_3_until_the_cookies_are_fresh(web, cli, tmp_path):
    def chain(request):
        number = int(request.path.removeprefix("/page/"))
        return html(request.path, links=[f"/page/{min(number + 1, 9)}"])

    site = web.fallback = members_only(chain)
    site.open_for("old", 4)
    command = "crawl", web.url("/page/1"), "--delay", 0
    done = cli(*command, "--cookies", cookie_file(tmp_path, "old"))
    assert (done.returncode, "--cookies" in done.stderr) == (3, True)
    assert cli(*command).returncode == 3
    site.open_for("new")
    assert cli(*command, "--cookies", cookie_file(tmp_path, "new")).returncode == 0
    assert site.served == [f"/page/{n}" for n in range(1, 10)]


@pytest.mark.parametrize("lapse", LAPSES)
def test_a_refresh_that_meets_a_wall_changes_nothing(web, collection, crawl, lapse):
    site = web.fallback = members_only(club, lapse)
    site.open_for("old", len(CLUB) + 10)
    crawl("old")
    before = [(page["url"], page["text"]) for page in collection.records()]
    assert crawl("old", refresh=True, full=True).stop_reason == "blocked"
    assert list(collection.changes()) == []
    site.open_for("new")
    assert crawl("new", refresh=True, full=True).stop_reason == "finished"
    assert list(collection.changes()) == []
    assert sorted((page["url"], page["text"]) for page in collection.records()) == sorted(before)


def test_pages_for_the_staff_do_not_pause_a_member(web, collection, crawl):
    staff = [f"/staff/{n}" for n in range(12)]
    site = web.fallback = members_only(club)
    site.open_for("good")
    web.routes = dict.fromkeys(staff, Reply("", 403)) | {"/doc/3": LOGIN_PAGE}
    web.routes["/doc/39-more"] = html("Last", links=staff)
    for _ in range(2):
        progress = crawl("good")
        assert progress.stop_reason == "finished"
        assert "Your login did not open 13 URLs" in " ".join(progress.notes)
    assert set(paths(collection)) == CLUB - {"/doc/3", "/doc/3-more"}


def test_a_long_run_of_closed_pages_is_got_past_by_running_again(web, collection, crawl):
    site = web.fallback = members_only(club)
    site.open_for("good")
    closed = {f"/doc/{n}{more}" for n in range(5, 35) for more in ("", "-more")}
    web.routes = dict.fromkeys(closed, LOGIN_PAGE)
    assert "finished" in (crawl("good").stop_reason for _ in range(6))
    assert set(paths(collection)) == CLUB - closed


def test_a_run_that_ends_in_doubt_keeps_those_urls_queued(web, collection, crawl):
    site = web.fallback = members_only(club, "form")
    site.open_for("old", 10)
    assert crawl("old", max_pages=13).stop_reason == "budget"
    assert collection.status()["queued"] >= 37
    site.open_for("new")
    crawl("new")
    assert paths(collection) == sorted(CLUB)


def test_a_redirect_through_the_login_page_that_comes_back_is_followed(web, collection, crawl):
    def home(request):
        is_in = "fresh=1" in request.headers.get("cookie", "")
        return html("Club") if is_in else redirect("/login?next=/")

    web.routes = {"/": home, "/login?next=/": redirect("/", **{"Set-Cookie": "fresh=1; Path=/"})}
    assert crawl("remember-me").stop_reason == "finished"
    assert paths(collection) == ["/"]


def test_a_guests_walls_are_reported_and_open_with_a_login(web, collection, crawl):
    site = web.fallback = members_only(lambda request: html(request.path))
    site.open_for("good")
    private = [f"/doc/{n}" for n in range(30)]
    web.routes = {
        "/": html("Club", links=["/login", "/soft", "/test", *private, "/open"]),
        "/soft": NOT_FOUND,
        "/test": ANUBIS,
        "/open": html("Open", links=["/last"]),
        "/last": html("Last"),
    }
    progress = crawl()
    assert progress.stop_reason == "finished"
    assert paths(collection) == ["/", "/last", "/login", "/open"]
    assert collection.status()["failed_reasons"] == {LOGIN: 30, MISSING: 1, CHALLENGE: 1}
    notes = " ".join(progress.notes)
    assert all(words in notes for words in ("30 URLs", "1 soft 404", "1 URL met a challenge"))
    assert collection.why(web.url("/test"))["detail"] == "Anubis"
    counts = {check["check"]: check["count"] for check in collection.audit()["checks"]}
    assert [counts[each] for each in ("login_wall", "soft_404", "challenge", "broken")] == [
        30,
        1,
        1,
        0,
    ]
    assert not {"/honeypot", "/from-the-404"} & set(web.paths)
    assert sum(path.startswith("/login") for path in web.paths) == 1

    crawl("good")
    assert set(paths(collection)) >= set(private)


def test_a_seed_behind_a_login_names_the_remedy(web, crawl):
    web.fallback = members_only(club)
    web.fallback.open_for("good")
    with pytest.raises(salticid.SalticidError, match=r"behind a login.*cookies=FILE"):
        crawl()


@pytest.mark.parametrize(
    "challenge",
    [
        Reply(status=403, headers={"cf-mitigated": "challenge"}),
        Reply(CLOUDFLARE, 403),
        Reply(ANUBIS),
        Reply(status=202, headers={"x-amzn-waf-action": "challenge"}),
        redirect("/are-you-human"),
    ],
)
def test_a_challenged_site_is_blocked_and_keeps_its_queue(web, collection, crawl, challenge):
    web.routes = {"/": club, "/are-you-human": ANUBIS, "/robots.txt": Reply("", 404)}
    web.fallback = challenge
    progress = crawl()
    status = collection.status()
    assert (progress.stop_reason, status["pages"], status["failed"]) == ("blocked", 1, 0)
    assert "challenge" in " ".join(status["hosts_set_aside"].values())
    web.fallback = club
    assert crawl().stop_reason == "finished"
    assert paths(collection) == sorted(CLUB)


@pytest.mark.parametrize("command", ["forum", "forms"])
def test_a_challenge_blocks_the_other_crawls_too(web, collection, command):
    web.fallback = ANUBIS
    assert getattr(collection, command)(web.url(), delay=0).stop_reason == "blocked"
    assert (web.paths, paths(collection)) == (["/"], [])


@pytest.mark.parametrize("lapse", ["redirect", "two redirects", "401", "403", "form"])
def test_a_forum_is_finished_after_a_lapse(web, collection, tmp_path, lapse):
    engine = serve(web)
    site = web.fallback = members_only(engine, lapse)
    site.open_for("old", 15)
    progress = collect(collection, web, "/", cookies=cookie_file(tmp_path, "old"))
    assert progress.stop_reason == "blocked"
    site.open_for("new")
    progress = collect(collection, web, "/", cookies=cookie_file(tmp_path, "new"))
    assert progress.stop_reason == "finished"
    assert collected(collection, engine) == expected(engine)
    assert not any("Sign in" in page["title"] for page in collection.records())


@pytest.mark.parametrize("lapse", ["redirect", "redirect to another site", "403", "form"])
def test_a_harvest_is_finished_after_a_lapse(web, collection, tmp_path, lapse):
    def harvest(session, **options):
        cookies = cookie_file(tmp_path, session)
        return collection.forms(
            web.url(), harvest=True, delay=0, proxy=web.origin, cookies=cookies, **options
        )

    rows = listings(150)
    site = web.fallback = members_only(Selects(rows, cap=None), lapse)
    site.open_for("old", 6)
    assert harvest("old", same_site=True).stop_reason == "blocked"
    site.open_for("new")
    assert harvest("new", same_site=True).stop_reason == "finished"
    assert sorted(car_ids(collection.records("records"))) == [row["id"] for row in rows]

    site.open_for("newer")
    assert harvest("new", same_site=True, refresh=True).stop_reason == "blocked"
    assert not any(form["gone_at"] for form in collection.records("forms"))


@pytest.mark.parametrize("link", ["/login", "/members"])
def test_forms_classifies_the_login_form_whether_it_is_a_page_or_a_wall(web, collection, link):
    web.routes = {"/": html("Club", links=[link]), "/login": LOGIN_PAGE}
    web.routes["/members"] = redirect("/login")
    assert collection.forms(web.url(), delay=0).stop_reason == "finished"
    assert [form["type"] for form in collection.records("forms")] == ["login"]
    assert ("/login" in paths(collection)) == (link == "/login")
