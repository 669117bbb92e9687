"""Routes in the fragment, "Load more" and endless scrolling, in a real Chromium."""

import json

import pytest
from engine.rendering.apps import data, shell
from loopback import html, prose

pytestmark = pytest.mark.usefixtures("chromium")

NEXT_PART = """let part = 0;
const more = async (options) => {
    const items = await (await fetch("/part/" + ++part, options)).json();
    %s;
    if (!items) window.button?.remove();
};"""
ADDS = NEXT_PART % "list.insertAdjacentHTML('beforeend', items)"
REPLACES = NEXT_PART % "list.innerHTML = items || list.innerHTML"
BUTTON = "<div><button id=button onclick='more()'>Ещё</button></div>"
OBSERVES = "new IntersectionObserver(([end]) => end.isIntersecting && more()).observe(end)"


def item(number):
    return f'<li><a href="/item/{number}">{prose(number, 3)}</a>'


def serve_list(web, code, after="", parts=3):
    start = f"<title>News</title><p>{prose('news', 200)}</p><ul id=list>{item(0)}</ul>"
    web.routes["/"] = f"{start}{after}<script>{code}</script>"

    def serve(request):
        kind, _, number = request.path[1:].partition("/")
        if kind == "part":
            return data(item(number) if int(number) < parts else "")
        return html(request.path)

    web.fallback = serve


def test_routes_in_the_fragment_are_pages(web, crawl, stored):
    views = {"": "<a href='#/voles'>Voles</a> <a href='#!/newts'>Newts</a> <a href='#top'>Up</a>"}
    views |= {"#/voles": f"<p>{prose(1)}</p>", "#!/newts": f"<p>{prose(2)}</p>"}
    web.routes["/"] = shell(f"app.innerHTML = {json.dumps(views)}[location.hash]")
    crawl()
    pages = stored()
    assert sorted(pages) == ["/", "/#!/newts", "/#/voles"]
    assert (pages["/#/voles"]["text"], pages["/#!/newts"]["text"]) == (prose(1), prose(2))
    assert set(web.paths) == {"/"}


@pytest.mark.parametrize(
    ("code", "after"),
    [(REPLACES, BUTTON), (ADDS + OBSERVES, "<div id=end></div>")],
    ids=["button", "scrolling"],
)
def test_a_list_is_read_to_its_end(web, crawl, stored, code, after):
    serve_list(web, code, after)
    progress = crawl()
    assert sorted(stored()) == ["/", "/item/0", "/item/1", "/item/2"]
    assert progress.complete is True


def test_an_endless_list_leaves_half_of_the_budget_for_its_items(web, crawl, stored):
    serve_list(web, ADDS + "addEventListener('scroll', () => more())", parts=1000)
    progress = crawl(max_pages=8)
    assert "/item/1" in stored()
    assert progress.requests <= 8
    assert any(note.startswith("Did not reach the end of the list") for note in progress.notes)


def test_a_list_that_loads_by_post_is_reported(web, crawl):
    serve_list(web, ADDS, BUTTON.replace("more()", 'more({method: "POST"})'))
    progress = crawl()
    assert {request.method for request in web.requests} == {"GET"}
    assert any(note.startswith("Did not reach the end of the list") for note in progress.notes)
    assert progress.complete is None


def test_a_button_that_leads_to_another_view_does_not_replace_the_page(web, crawl, stored):
    other = f"history.pushState(0, '', '/other'); document.body.innerHTML = '<p>{prose(5)}</p>'"
    serve_list(web, f"const more = () => {{ {other} }}", BUTTON)
    crawl()
    assert prose("news", 200) in stored()["/"]["text"]
    assert prose(5) not in stored()["/"]["text"]


def test_without_a_browser_the_summary_names_the_list(web, crawl, monkeypatch):
    monkeypatch.setenv("SALTICID_CHROMIUM", "no-such-browser")
    serve_list(web, ADDS, BUTTON)
    progress = crawl()
    assert any("seems to load more" in note for note in progress.notes)
    assert progress.complete is None


@pytest.mark.parametrize("button", [">Alle Einträge löschen", "aria-label='すべて削除'>×"])
def test_a_button_that_acts_is_not_pressed(web, crawl, button):
    serve_list(web, ADDS, f"<div><button onclick='more()' {button}</button></div>")
    crawl(render="always")
    assert web.paths == ["/", "/item/0"]


def test_a_button_for_comments_does_not_stand_in_for_the_lists(web, crawl, stored):
    serve_list(web, ADDS, f"{BUTTON}<p>So far.</p><button class=show-comments>Comments</button>")
    crawl()
    assert sorted(stored()) == ["/", "/item/0", "/item/1", "/item/2"]
