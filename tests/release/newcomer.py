"""One who types what the manual shows. Every request goes to a proxy on loopback."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from threading import Event

import click
from release.sample import ORIGIN
from web.harness import serving

import salticid
from salticid.api import running
from salticid.cli.app import app

_FILES = {
    "seeds.txt": f"{ORIGIN}/tern\n",
    "hosts.txt": "0.0.0.0 ads.example.net\n",
    "cookies.txt": "# Netscape HTTP Cookie File\nexample.org\tFALSE\t/\tFALSE\t0\tuser\tann\n",
    "cookies.json": '[{"domain": "example.org", "path": "/", "name": "user", "value": "ann"}]',
    "papers/terns.txt": "Terns migrate from pole to pole.\n",
}
_STARTERS = ("crawl", "forum", "forms", "table", "add")
_SERVER = "http://127.0.0.1:8000"


def on_loopback(text):
    """The proxy speaks no TLS, which a URL without a scheme would ask for."""
    return re.sub(r"https://example\.org|^example\.org", ORIGIN, text)


class Newcomer:
    """A collection that the page reads before it has made one is a copy of the sample."""

    def __init__(self, folder, sample, proxy, monkeypatch):
        self._sample = sample
        self._proxy = proxy
        self._names = {"__name__": "__main__"}
        self._monkeypatch = monkeypatch
        monkeypatch.chdir(folder)
        Path("papers").mkdir()
        for name, text in _FILES.items():
            Path(name).write_text(text, "utf-8")
        shutil.copy(next(sample.glob("warc/*.gz")), "site.warc.gz")
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, str(folder))
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, proxy)
        self._spare_the_waiting()

    def run_python(self, code):
        exec(on_loopback(code), self._names)

    def run(self, command):
        program, *words = map(on_loopback, command.words)
        with self._monkeypatch.context() as patch:
            for name, value in command.variables.items():
                patch.setenv(name, value)
            if program == "salticid":
                self._salticid(words)
            elif program == "curl":
                self._curl(words)

    def _salticid(self, words):
        if words[0] == "demo":  # it has sites of its own, and a test of its own
            return
        name = _value_of("-c", words) or "collection"
        is_start = words[0] in _STARTERS and "--refresh" not in words
        if not (is_start or Path(name).exists()):
            shutil.copytree(self._sample, name)
        for other in {"forum", "theirs"} & set(words[1:]):
            shutil.copytree(self._sample, other, dirs_exist_ok=True)
        assert _value_of("--ray", words) is None, "mark a block that needs Ray as `not run`"
        words = [self._proxy if word == _value_of("--proxy", words) else word for word in words]
        status = app.main(words, "salticid", standalone_mode=False)
        assert not status or "--fail-on" in words, words

    def _curl(self, words):
        (url,) = (word for word in words if word.startswith(_SERVER))
        body = _value_of("--json", words)
        # The client is to reach the server itself.
        self._monkeypatch.setenv("no_proxy", "127.0.0.1")
        with serving(salticid.Collection("birds"), proxy=self._proxy) as server:
            answer = server.client().request(
                "POST" if body else "GET",
                url.removeprefix(_SERVER),
                content=body,
                headers={"Content-Type": "application/json"},
            )
        assert answer.is_success, answer.text

    def _spare_the_waiting(self):
        """Short crawls with no delay, and a server that stops as soon as it has started."""
        settings_from, serve, stop = running.settings_from, salticid.serve, Event()
        stop.set()
        quick = {"delay": 0, "max_pages": 12, "proxy": self._proxy}
        brief = {"host": "127.0.0.1", "port": 0, "stop": stop}
        patch = self._monkeypatch.setattr
        patch(running, "settings_from", lambda given, *more: settings_from(given | quick, *more))
        patch(salticid, "serve", lambda collection, **given: serve(collection, **given | brief))


def check_usage(words):
    """Raises if a command or a flag does not exist, or if a value is not of its kind."""
    if words and not words[0].startswith("-"):
        with suppress(click.exceptions.Exit):
            app.commands[words[0]].make_context(words[0], words[1:])


def _value_of(flag, words):
    return words[words.index(flag) + 1] if flag in words else None
