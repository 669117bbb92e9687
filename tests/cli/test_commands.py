import json
import socket
import subprocess
import sys
from typing import get_args

import pytest
from loopback import Reply, html, redirect

from salticid.api import crawl_spec
from salticid.cli.app import app
from salticid.cli.export import EXPORT_NAMES
from salticid.crawlers import registry


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


def assert_one_line(done, status, words):
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1), done
    assert words in done.stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("crawl", 2, "nowhere to start"),
        ("crawl htp://a.test", 2, "not a web address"),
        ("crawl a.test --max-pages 0", 2, "--max-pages"),
        ("crawl a.test --delay nan", 2, "--delay"),
        ("crawl a.test --proxy ftp://127.0.0.1:1", 2, "not an HTTP or SOCKS proxy"),
        ("crawl a.test --topic ?", 2, "no words"),
        ("crawl a.test --max-page 3", 2, "--max-pages"),
        ("crawl --seeds missing.txt", 2, "missing.txt"),
        ("inspect missing.html", 2, "missing.html"),
        ("-c birds status", 2, "options follow the command"),
        ("history --clear --forget owl", 2, "not both"),
        ("search owl --profession cook --no-profession", 2, "not both"),
        ("forum a.test --provider nope", 2, "no provider"),
        ("status", 1, "no collection"),
        ("export pages", 1, "no collection"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(cli, tmp_path, words, status, message):
    assert_one_line(cli(*words.split()), status, message)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_of_other_files_is_left_alone(web, cli, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert_one_line(cli("crawl", web.url(), "-c", "."), 1, "not a collection")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_an_unreachable_seed(cli, closed_port):
    assert_one_line(cli("crawl", f"127.0.0.1:{closed_port}", "--delay", 0), 1, "cannot connect")


def test_an_unreachable_proxy(cli, closed_port):
    done = cli("crawl", "a.test", "--proxy", f"127.0.0.1:{closed_port}")
    assert_one_line(done, 1, "the proxy cannot be reached")


def test_a_barred_seed_and_then_a_mended_site(web, cli):
    web.routes = {"/robots.txt": Reply("User-agent: *\nDisallow: /"), "/": html("Home")}
    assert_one_line(cli("crawl", web.url(), "--delay", 0), 1, "barred by robots.txt")
    del web.routes["/robots.txt"]
    assert cli("crawl", web.url(), "--delay", 0).returncode == 0


def test_a_missing_seed(web, cli):
    web.routes["/"] = redirect("/gone")
    assert_one_line(cli("crawl", web.url(), "--delay", 0), 1, "/gone: HTTP 404")


def test_crawl_status_why_and_inspect(web, cli):
    web.routes["/"] = html("Home", links=[("/old", "the \x1b[2Jway"), "/a.png"])
    web.routes["/old"] = redirect("/new")
    web.routes["/new"] = html("Terns \x1b[2J", "Terns are sea birds.")
    crawl = cli("crawl", web.url(), "--delay", 0)
    assert (crawl.returncode, crawl.stdout) == (0, "")
    assert crawl.stderr.splitlines()[-3].startswith("Finished")
    assert crawl.stderr.splitlines()[-1].startswith("Complete")
    status = json.loads(cli("status", "--json").stdout)
    assert (status["stop_reason"], status["pages"], status["skipped"]) == ("finished", 2, 1)
    assert "not text: 1" in cli("status").stdout
    why = cli("why", web.url("/new")).stdout
    assert [line.split()[0] for line in why.splitlines()[-3:]] == ["seed", "link", "redirect"]
    shown = cli("inspect", web.url("/old"), "--topic", "birds").stdout
    assert "Terns are sea birds." in shown
    assert "\x1b" not in why + shown


def test_the_demo_can_be_run_twice_but_spares_other_collections(web, cli):
    for _ in range(2):
        done = cli("demo")
        assert done.returncode == 0
    found = {line.split()[0]: line.count("#") for line in done.stdout.splitlines() if ".." in line}
    assert found["Focused"] >= found["Breadth"] + 10
    web.routes["/"] = html("Mine")
    cli("crawl", web.url(), "--delay", 0, "--max-pages", 1, "-c", "demo-collection")
    assert_one_line(cli("demo"), 2, "holds a collection")


def test_help_and_status_load_nothing_heavy():
    code = "import sys, salticid.cli.app; salticid.Collection; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "truststore", "onnxruntime", "rich"} & set(loaded)


def test_the_faces_offer_what_the_registry_has():
    assert sorted(EXPORT_NAMES) == sorted(registry.EXPORTS)
    commands = tuple(kind.command for kind in registry.KINDS)
    assert get_args(crawl_spec.Kind) == commands
    assert set(commands) <= app.commands.keys()
