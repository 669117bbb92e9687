import signal
import subprocess
import sys
import threading
from urllib.parse import parse_qsl

import pytest
from crawlers.databases.apps import Selects, TextBox, car_ids, frame, listings
from loopback import Reply, redirect

ROWS = listings(330)
ALL = [row["id"] for row in ROWS]


def harvest(collection, web, app=None, **options):
    web.fallback = app or web.fallback
    progress = collection.forms(web.url(), harvest=True, delay=0, **{"max_pages": 600} | options)
    return progress, sorted(car_ids(collection.records("records")))


def states(collection):
    return [database["harvest"] for database in collection.databases()]


def test_an_open_query_is_paged_through_and_nothing_more_is_asked(collection, web):
    app = Selects(ROWS[:77], cap=None)
    progress, ids = harvest(collection, web, app)
    assert ids == ALL[:77]
    assert len(app.queries) == 1 + 4  # the probe, and the pages
    assert progress.stop_reason == "finished"
    assert progress.found == {"database": 1, "record": 77}
    assert states(collection) == ["complete"]


@pytest.mark.parametrize("states_total", [True, False])
def test_capped_queries_are_narrowed_by_selects(collection, web, states_total):
    app = Selects(ROWS, cap=40, states_total=states_total)
    assert harvest(collection, web, app)[1] == ALL
    assert {query["sort"] for query in app.queries} == {"id"}


def test_selects_that_cannot_be_left_open_are_gone_through(collection, web):
    app = Selects(ROWS, filters=("region", "make"), has_any=False)
    assert harvest(collection, web, app)[1] == ALL


@pytest.mark.parametrize("states_total", [True, False])
def test_a_text_box_is_fed_from_the_results(collection, web, states_total):
    app = TextBox(ROWS, cap=30, page_size=10, states_total=states_total)
    progress, ids = harvest(collection, web, app)
    assert len(set(ids)) == len(ids) >= 0.95 * len(ROWS)
    assert (progress.stop_reason, states(collection)) == ("finished", ["little new"])


def test_words_are_joined_where_the_box_knows_or(collection, web, tmp_path):
    plain = TextBox(ROWS, page_size=100)
    singly, _ = harvest(type(collection)(tmp_path / "plain"), web, plain)
    app = TextBox(ROWS, page_size=100, knows_or=True)
    progress, ids = harvest(collection, web, app)
    assert len(set(ids)) == len(ids) >= 0.95 * len(ROWS)
    assert max(query.get("q", "").count(" OR ") for query in app.queries) > 1
    assert progress.requests < singly.requests


def test_records_that_share_a_link_stay_apart(collection, web):
    rows = [row | {"id": row["id"] % 7} for row in ROWS[:55]]
    assert len(harvest(collection, web, Selects(rows))[1]) == 55


def test_post_needs_the_flag_and_pages_by_button(collection, web):
    app = Selects(ROWS[:77], method="post")
    progress, ids = harvest(collection, web, app)
    assert (ids, app.queries, states(collection)) == ([], [], ["needs POST"])
    assert "--allow-post" in progress.notes[0]
    assert harvest(collection, web, allow_post=True)[1] == ALL[:77]


def test_searches_that_all_redirect_to_one_page_are_followed(collection, web):
    app, session = Selects(ROWS, cap=40, page_size=40, method="post"), {}

    def search(request):
        session["query"] = dict(parse_qsl(request.body.decode()))
        return redirect("/shown", 303)

    web.routes = {"/find": search, "/shown": lambda _: frame("Cars", app.results(session["query"]))}
    assert harvest(collection, web, app, allow_post=True)[1] == ALL


@pytest.mark.parametrize("rule", ["/find", "/*xqz"])
def test_robots_rules_hold_for_queries(collection, web, rule):
    web.routes["/robots.txt"] = Reply(f"User-agent: *\nDisallow: {rule}", content_type="text/plain")
    app = Selects(ROWS[:77])
    progress, ids = harvest(collection, web, app)
    if rule == "/find":
        assert (app.queries, states(collection)) == ([], ["barred"])
        assert "robots.txt" in progress.notes[0]
    else:
        assert (ids, len(app.queries)) == (ALL[:77], 4)


def test_a_search_that_fails_is_reported_and_can_be_retried(collection, web):
    app = TextBox(ROWS[:40])
    broken = lambda request: app(request) if request.path == "/" else Reply("", 400)  # noqa: E731
    assert harvest(collection, web, broken)[1] == []
    (database,) = collection.databases()
    assert (database["harvest"], database["harvest_detail"]) == ("failed", "HTTP 400")
    assert harvest(collection, web, app, retry_failed=True)[1] == ALL[:40]


def test_an_endless_pager_is_left(collection, web):
    class Endless(Selects):
        def results(self, given):
            onward = self.onward({"start": int(given.get("start", 0)) + 1})
            return self.show(self.rows, 0, given) + onward

    progress, ids = harvest(collection, web, Endless(ROWS[:13]))
    assert ids == ALL[:13]
    assert progress.requests < 15


def test_budgets_in_turn_ask_what_one_run_asks(collection, web, tmp_path):
    whole, parts = (TextBox(ROWS[:150], cap=30, page_size=10) for _ in range(2))
    expected = harvest(type(collection)(tmp_path / "whole"), web, whole)[1]
    for _ in range(20):
        progress, ids = harvest(collection, web, parts, max_pages=45)
        if progress.stop_reason == "finished":
            break
    assert ids == expected
    assert parts.queries == whole.queries


def test_a_killed_harvest_resumes_with_nothing_lost_or_doubled(collection, web):
    app, is_stored = Selects(ROWS, cap=40), threading.Event()

    def route(request):
        if len(app.queries) > 3 and next(collection.records("records"), None):
            is_stored.set()
        return app(request)

    web.fallback = route
    command = [sys.executable, "-m", "salticid", "forms", web.url(), "--harvest", "--delay", "0.1"]
    with subprocess.Popen([*command, "-c", collection.path]) as process:
        is_stored.wait(50)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert 0 < len(list(collection.records("records"))) < len(ROWS)
    assert harvest(collection, web, app)[1] == ALL


def test_refresh_adds_new_records_and_updates_changed_ones(collection, web):
    harvest(collection, web, Selects(ROWS[:33]))
    later = Selects([ROWS[0] | {"notes": "now sold"}, *ROWS[1:44]])
    assert harvest(collection, web, later)[1] == ALL[:33]
    assert harvest(collection, web, refresh=True)[1] == ALL[:44]
    assert next(collection.records("records"))["fields"]["text"] == "now sold"


ACTING_FORMS = {
    "login": '<input name="user"><input type="password" name="pw"><button>Log in</button>',
    "contact": '<label>Name <input name="name"></label><label>Your message'
    ' <textarea name="message"></textarea></label><button>Send</button>',
    "order": '<input type="hidden" name="product" value="7"><label>Quantity <select name="qty">'
    "<option>1<option>2</select></label><button>Add to cart</button>",
    "subscribe": '<input name="email" placeholder="Your email"><button>Subscribe</button>',
    "alert": '<input name="q" placeholder="Search cars"><input type="email" name="to">'
    "<button>Search and notify me</button>",
}


@pytest.mark.parametrize("method", ["get", "post"])
def test_only_searches_are_ever_submitted(collection, web, method):
    app = Selects(ROWS[:33])
    others = "".join(
        f'<form action="/do/{name}" method="{method}">{inside}</form>'
        for name, inside in ACTING_FORMS.items()
    )
    web.routes["/"] = frame("Used cars", others + app.form())
    assert harvest(collection, web, app, allow_post=True)[1] == ALL[:33]
    assert len(list(collection.records("forms"))) == len(ACTING_FORMS) + 1
    assert [path for path in web.paths if path.startswith("/do/")] == []


def test_nothing_is_submitted_without_harvest(collection, web):
    web.fallback = app = Selects(ROWS)
    collection.forms(web.url(), delay=0)
    assert (app.queries, states(collection)) == ([], [None])


def test_a_broken_form_is_skipped_with_its_reason(collection, web):
    web.routes["/"] = frame("Cars", Selects(ROWS).form().replace("/find", "javascript:find()"))
    harvest(collection, web)
    (database,) = collection.databases()
    assert database["harvest"] == "skipped"
    assert "script" in database["harvest_detail"]
