"""What the browser adds, where it is used, and what is stored. In a real Chromium."""

import gzip
import json

import pytest
from crawlers.forum.checks import collect, collected, expected, serve
from crawlers.forum.content import Content
from crawlers.forum.server import Engine
from engine.rendering.apps import data, script, serve_app, shell, shows
from loopback import Reply, html, prose, redirect
from warcio.archiveiterator import ArchiveIterator

import salticid

pytestmark = pytest.mark.usefixtures("chromium")


def archived(collection, url):
    with next((collection.path / "warc").iterdir()).open("rb") as file:
        return [
            (record.rec_type, record.content_stream().read().decode())
            for record in ArchiveIterator(file, check_digests="raise")
            if record.rec_headers["WARC-Target-URI"] == url
        ]


def test_a_site_made_by_scripts_is_read_archived_and_refreshed(web, crawl, stored, collection):
    [item] = serve_app(web, 1)
    progress = crawl(workers=2)
    assert stored()[item]["text"] == prose(item)
    assert sorted(web.paths) == ["/", "/api/", "/api/item/0", "/app.js", item]
    assert progress.requests == 5
    assert any(note.startswith("Ran the scripts of 2 pages") for note in progress.notes)

    (first_kind, served), (second_kind, rendered) = archived(collection, web.url(item))
    assert (first_kind, served) == ("response", web.routes[item].body)
    assert second_kind == "conversion" and prose(item) in rendered
    assert salticid.inspect(web.url(item), collection=collection.path).markdown == prose(item)

    web.routes[f"/api{item}"] = data({"title": item, "html": f"<p>{prose('news')}</p>"})
    progress = crawl(refresh=True)
    assert not any("if-none-match" in request.headers for request in web.requests)
    assert stored()[item]["text"] == prose("news")
    assert "0 new pages, 1 changed" in progress.notes[0]


def test_content_comes_by_every_usual_means(web, crawl, stored):
    web.routes["/old.js"] = redirect("/new.js")
    packed = gzip.compress(shows("from a moved script").encode())
    web.routes["/new.js"] = script(packed, **{"Content-Encoding": "gzip"})
    web.routes["/module.js"] = script(shows("from a module"))
    web.routes["/worker.js"] = script("fetch('/work').then(r => r.json()).then(postMessage)")
    web.routes["/work"] = data("from a worker")
    web.routes["/graphql"] = lambda request: data(f"from {request.headers['content-type']}")
    failures = iter([Reply("later", 502)])
    web.routes["/shaky"] = lambda _: next(failures, data("from a second try"))
    web.routes["/"] = shell(
        """
        const show = text => app.insertAdjacentHTML("beforeend", `<p>${text}</p>`);
        import("/module.js");
        new Worker("/worker.js").onmessage = message => show(message.data);
        const headers = {"Content-Type": "application/json"};
        fetch("/graphql", {method: "POST", headers, body: '{"query": "{ items }"}'})
            .then(r => r.json()).then(show);
        const old = new XMLHttpRequest();
        old.onload = () => setTimeout(show, 1000, JSON.parse(old.response) + ", späte 鳥");
        old.open("GET", "/shaky");
        old.send();
        const card = app.appendChild(document.createElement("div"));
        card.innerHTML = "<b>shadow</b>";
        card.attachShadow({mode: "open"}).innerHTML = "<p>from a <slot></slot> tree</p>";
        alert("in the way");
        """,
        ["/old.js"],
    )
    crawl()
    assert sorted(stored()["/"]["text"].splitlines()) == [
        "from a module",
        "from a moved script",
        "from a second try, späte 鳥",
        "from a shadow tree",
        "from a worker",
        "from application/json",
    ]


def test_a_site_that_gains_nothing_is_left_alone_in_later_runs_too(web, crawl, stored):
    paths = [f"/{number}" for number in range(5)]
    for path in paths:
        web.routes[path] = html(path, head=f"<script>fetch('/count{path}')</script><main></main>")
    web.routes["/"] = html("Home", links=paths[:4])
    crawl(delay=0.01)
    assert sum(path.startswith("/count") for path in web.paths) == 3
    web.requests.clear()
    crawl(paths[4])
    assert web.paths == [paths[4]]
    assert len(stored()) == 6


def test_a_shell_that_moves_on_leaves_a_link_and_full_pages_are_then_tried(web, crawl, stored):
    web.routes["/"] = shell("location.replace('/story')")
    more = f"<script>story.append({prose('rest', 100)!r})</script>"
    web.routes["/story"] = f"<title>Story</title><p id=story>{prose('start', 200)} </p>{more}"
    crawl()
    assert prose("rest", 100) in stored()["/story"]["text"]


def test_always_needs_no_sign_of_a_shell(web):
    web.routes["/"] = html("Story", prose("a", 200)) + "<script>document.title = 'Told'</script>"
    assert salticid.inspect(web.url(), delay=0).title == "Story"
    assert salticid.inspect(web.url(), delay=0, render="always").title == "Told"


class ScriptedThreads(Engine):
    def thread_page(self, thread, number):
        page = json.dumps(super().thread_page(thread, number)).replace("</", "<\\/")
        return shell(f"document.documentElement.innerHTML = {page}")


def test_a_forum_s_threads_may_be_shells(web, collection):
    engine = serve(web, ScriptedThreads, Content(threads=3))
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)


def test_a_spent_budget_leaves_the_page_for_the_next_run(web, crawl, stored, collection):
    paths = serve_app(web, 2)
    progress = crawl(max_pages=6)
    assert len(web.paths) == 6
    assert (progress.stop_reason, progress.pages, progress.queued) == ("budget", 2, 1)
    assert "Left 1 page" in progress.notes[-1]
    assert crawl().stop_reason == "finished"
    for path in paths:
        assert stored()[path]["text"] == prose(path)
        assert len(archived(collection, web.url(path))) == 2


def test_a_users_crawler_sees_the_rendered_page(chromium, web, collection, caplog):
    class Items(salticid.Crawler):
        def start(self):
            yield salticid.Request(web.url(), meta="list")

        @staticmethod
        def extract(page, meta):
            if meta == "list":
                return [link.attributes["href"] for link in page.css("ul")[0].css("a")]
            return page.title

        def on_page(self, request, data):
            return map(salticid.Request, data) if request.meta else {"title": data}

    paths = serve_app(web)
    assert collection.run(Items(), delay=0).failed == 0 and "Traceback" not in caplog.text
    assert sorted(record["fields"]["title"] for record in collection.records("records")) == paths
