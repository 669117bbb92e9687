"""The crawl's rules hold for all that the browser loads. In a real Chromium."""

import gzip
import select
import socket
from itertools import pairwise

import pytest
from engine.rendering.apps import data, script, serve_app, shell, shows
from loopback import Reply, prose, redirect

pytestmark = pytest.mark.usefixtures("chromium")

SITE = "http://app.test/"
TRIES = """
const attempt = (url, options) => fetch(url, options).then(r => r.json()).catch(() => "refused")
    .then(text => app.insertAdjacentHTML("beforeend", `<p>${url} gave ${text}</p>`));
"""


def test_robots_the_blocklist_the_delay_and_the_proxy_hold(web, crawl, stored, tmp_path):
    (tmp_path / "hosts.txt").write_text("ads.test\n")
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /barred", content_type="text/plain")
    web.routes["/detour"] = redirect("/barred/data")
    web.routes["/open.js"] = script(shows(prose("open")))
    web.routes["/one"] = web.routes["/two"] = data("data")
    asked = ["/one", "/two", "/barred/data", "/detour", "/logout", "http://ads.test/data"]
    web.routes["/"] = shell(
        f"{TRIES} {asked}.forEach(url => attempt(url));"
        "for (const method of ['POST', 'DELETE']) attempt('/cart', {method, body: '{}'});"
        "navigator.sendBeacon('/beacon'); window.open('/window')",
        ["/barred.js", "http://cdn.test/barred.js", "http://cdn.test/open.js"],
        "<img src=/a.png><link rel=stylesheet href=/a.css><iframe src=/frame></iframe>",
    )
    crawl(SITE, max_depth=0, delay=0.2, blocklist=tmp_path / "hosts.txt", user_agent="tester/1")
    assert {request.url for request in web.page_requests} == {
        "http://cdn.test/open.js",
        *(SITE + path for path in ("", "one", "two", "detour")),
    }
    assert {request.headers["user-agent"] for request in web.requests} == {"tester/1"}
    times = [request.time for request in web.requests if request.url.startswith(SITE)]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.2
    assert prose("open") in stored()["/"]["text"]


def test_the_browser_has_no_way_out_of_its_own(web, crawl, stored):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        inside, stun = (f"127.0.0.1:{each.getsockname()[1]}" for each in (tcp, udp))
        web.routes["/detour"] = redirect(f"http://{inside}/")
        web.routes["/worker.js"] = script(f"new WebSocket('ws://{inside}/'); fetch('//{inside}/')")
        hints = "".join(
            f"<link rel={kind} href=//{inside}/{kind}>" for kind in ("preconnect", "prefetch")
        )
        web.routes["/"] = shell(
            f"""{TRIES}
            attempt("//{inside}/"); attempt("/detour");
            new WebSocket("ws://{inside}/"); new EventSource("//{inside}/");
            new Worker("/worker.js"); new SharedWorker("/worker.js");
            navigator.serviceWorker.register("/worker.js");
            const call = new RTCPeerConnection({{iceServers: [{{urls: "stun:{stun}"}}]}});
            call.createDataChannel("chat"); call.setLocalDescription();
            setTimeout(() => {{ {shows("all was tried")} }}, 1000);
            """,
            body=f"{hints}<iframe src=//{inside}/></iframe><script type=speculationrules>"
            f'{{"prefetch": [{{"urls": ["http://{inside}/"]}}]}}</script>',
        )
        crawl()
        assert select.select([tcp, udp], [], [], 0)[0] == []
    text = stored()["/"]["text"]
    assert text.count("gave refused") == 2 and "all was tried" in text


def test_cookies_serve_their_own_site_and_are_never_stored(
    web, crawl, stored, collection, tmp_path
):
    lines = [f"{host}\tFALSE\t/\tFALSE\t0\tid\tsecret\n" for host in ("app.test", "bank.test")]
    (tmp_path / "cookies.txt").write_text("".join(lines))
    given = {"Set-Cookie": "more=secret", "Access-Control-Allow-Origin": "*"}
    web.routes["/me"] = lambda sent: data(
        "member" if "cookie" in sent.headers else "guest", **given
    )
    web.routes["/unshared"] = data("theirs")
    web.routes["/detour"] = redirect("http://bank.test/unshared")
    asked = ["/me", "//bank.test/me", "//bank.test/unshared", "/detour"]
    code = (
        f"{TRIES} Promise.all({asked}.map(u => attempt(u))).then(() => app.append(document.cookie))"
    )
    web.routes["/"] = Reply(shell(code), headers=given)
    crawl(SITE, cookies=tmp_path / "cookies.txt")
    assert set(stored()["/"]["text"].splitlines()) == {
        "/me gave member",
        "//bank.test/me gave guest",
        "//bank.test/unshared gave refused",
        "/detour gave refused",
    }
    [warc] = (collection.path / "warc").iterdir()
    assert b"secret" not in gzip.decompress(warc.read_bytes())


def test_a_barred_script_is_named(web, crawl):
    serve_app(web)
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /app.js", content_type="text/plain")
    assert "robots.txt bars what the scripts load" in crawl().notes[0]
    assert web.paths == ["/"]


def test_a_challenge_is_never_run(web, crawl, stored):
    web.routes["/"] = Reply(shell(sources=["/solve.js"]), headers={"cf-mitigated": "challenge"})
    assert crawl(render="always").stop_reason == "blocked"
    assert "/solve.js" not in web.paths and not stored()


def test_a_page_whose_data_is_refused_or_down_is_not_stored(web, crawl, stored):
    challenged, down = serve_app(web)
    web.routes[f"/api{challenged}"] = Reply("wait", 403, {"cf-mitigated": "challenge"})
    web.routes[f"/api{down}"] = Reply("", 500)
    progress = crawl()
    assert list(stored()) == ["/"]
    assert web.paths.count(f"/api{challenged}") == 1 and web.paths.count(f"/api{down}") == 3
    assert "challenge" in " ".join(progress.notes)


def test_an_unknown_challenge_earns_no_pass(web, crawl):
    web.routes["/prove"] = data("good", **{"Set-Cookie": "pass=1"})
    web.routes["/"] = shell(
        "document.cookie = 'pass=2'; fetch('/prove').then(() => fetch('/again'))"
        ".then(() => location = '/enter?answer=42')"
    )
    crawl()
    assert web.paths == ["/", "/prove", "/again"]
    assert not any("cookie" in request.headers for request in web.requests)


def test_a_login_form_made_by_scripts_is_a_wall(web, crawl, stored):
    form = "<form method=post><input name=user><input type=password name=p><button>Log in</button>"
    web.routes["/"] = shell(shows(f"{prose('home')} <a href=/private>Private</a>"))
    web.routes["/private"] = shell(
        f"document.title = 'Log in'; {shows(f'You must log in to see this page.{form}')}"
    )
    crawl()
    assert "/private" in web.paths and list(stored()) == ["/"]
