import json
import socket
import sqlite3
import ssl

import pytest
import trustme
from loopback import Reply, Web, html, redirect

import salticid
from salticid.api.diagnosis import machine
from salticid.net import tls
from salticid.net.browser.locations import installed_browser


@pytest.fixture(autouse=True)
def no_browser(monkeypatch, request):
    """Starting one for each test would be slow."""
    if "real_browser" not in request.node.name:
        monkeypatch.setenv("SALTICID_CHROMIUM", "no-such-browser")


def checks(*url, **options):
    return {check["name"]: check for check in salticid.doctor(*url, **options)}


def test_a_sound_installation_has_no_fault_and_makes_no_collection(cli, tmp_path):
    done = cli("doctor", "--json")
    states = {check["name"]: check["state"] for check in json.loads(done.stdout)}
    assert done.returncode == 0
    assert states.pop("Browser") == "warning"
    assert {"SQLite", "Certificates", "Proxy", "Model", "Disk"} <= states.keys()
    assert "fault" not in states.values()
    assert not list(tmp_path.iterdir())


def test_each_fault_of_the_machine_has_its_remedy(cli, tmp_path, monkeypatch):
    (tmp_path / "collection").write_text("a file")
    (tmp_path / "model.onnx").write_text("no model")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    monkeypatch.setenv("SALTICID_MODEL", str(tmp_path))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = cli("doctor", "--proxy", f"socks5://me:secret@127.0.0.1:{closed.getsockname()[1]}")
    lines = done.stdout.splitlines()
    faults = {line.split()[1]: lines[n + 1] for n, line in enumerate(lines) if line[0] == "f"}
    assert faults.keys() == {"Certificates", "Proxy", "Model", "Disk"}
    assert all("Remedy: " in line for line in faults.values())
    assert done.returncode == 1
    assert "secret" not in done.stdout


def test_an_old_sqlite_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    assert machine.check_sqlite()["state"] == "fault"
    with pytest.raises(salticid.SalticidError, match=r"has SQLite 3\.31\.1, .* needs 3\.35"):
        salticid.Collection(tmp_path).status()


def test_a_real_browser_is_started():
    if installed_browser() is None:
        pytest.skip("there is no Chromium")
    assert "version" in checks()["Browser"]["finding"]


@pytest.mark.parametrize(
    ("platform", "program"),
    [
        ("darwin", "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        (
            "darwin",
            "Library/Caches/ms-playwright/chromium-9/m/Chromium.app/Contents/MacOS/Chrome",
        ),
        ("win32", "Local/Google/Chrome/Application/chrome.exe"),
        ("win32", "Local/ms-playwright/chromium-1200/chrome-win64/chrome.exe"),
    ],
)
def test_browsers_are_found_where_they_are_installed(monkeypatch, tmp_path, platform, program):
    monkeypatch.delenv("PLAYWRIGHT_BROWSERS_PATH", raising=False)
    for name, folder in {"PATH": "bin", "HOME": "", "LOCALAPPDATA": "Local"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    assert installed_browser(platform) is None
    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch(0o755)
    assert installed_browser(platform) == str(tmp_path / program)


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_macos_and_windows_use_the_systems_certificates(monkeypatch, platform):
    for name in tls.VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(tls.sys, "platform", platform)
    assert type(tls.tls_context()).__module__.startswith("truststore")


def test_a_url_is_requested_once(web):
    web.routes["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 30\nContent-Signal: ai-train=no")
    web.routes["/"] = html("Terns", links=["/a", "/b"], head='<meta name="robots" content="none">')
    found = checks(web.url())
    assert [request.path for request in web.requests] == ["/robots.txt", "/"]
    assert "120 pages" in found["robots.txt"]["remedy"]
    assert "Terns" in found["Page"]["finding"]
    assert "ai-train" in found["Opt-outs"]["finding"]
    assert found["Robots tag"]["state"] == "warning"


@pytest.mark.parametrize(
    ("reply", "state", "words"),
    [
        (Reply("", 503), "fault", "try again later"),
        (Reply("", 401), "fault", "--cookies"),
        (Reply("", 403, {"cf-mitigated": "challenge"}), "fault", "Cloudflare"),
        (html("Page not found", "Sorry."), "fault", "check the address"),
        (Reply(b"\x89PNG\r\n", content_type="image/png"), "fault", "image/png"),
        (redirect("/elsewhere"), "warning", "/elsewhere"),
    ],
)
def test_what_a_crawl_would_meet(web, reply, state, words):
    web.routes["/"] = reply
    page = checks(web.url())["Page"]
    assert page["state"] == state
    assert words in page["finding"] + page["remedy"]
    assert web.paths == ["/"]


@pytest.mark.parametrize("rules", [Reply("User-agent: *\nDisallow: /"), Reply("", 500)])
def test_a_page_that_robots_txt_bars_is_not_requested(web, rules):
    web.routes["/robots.txt"] = rules
    assert checks(web.url())["robots.txt"]["state"] == "fault"
    assert web.paths == []


def test_an_unknown_issuer_has_a_remedy_that_works(monkeypatch, tmp_path):
    issuer, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("127.0.0.1").configure_cert(context)
    with Web(context) as web:
        web.routes["/"] = html("Terns")
        assert "SSL_CERT_FILE" in checks(web.url())["Site"]["remedy"]
        issuer.cert_pem.write_to_path(tmp_path / "issuer.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "issuer.pem"))
        assert checks(web.url())["Page"]["state"] == "ok"
