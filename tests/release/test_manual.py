"""Every page of the manual: what it shows runs, and what it names exists."""

import re
from urllib.parse import urlsplit

import pytest
from provider_servers import serve_searxng
from release import manual
from release.manual import PAGES, ROOT
from release.newcomer import Newcomer, check_usage
from release.sample import CATALOGUE, ORIGIN, demo_site

from salticid.cli.app import app

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

_OWN_FILE = re.compile(r"(?:benchmarks|docs|examples|fuzz|src|tests|training|\.ci)/[\w./-]*")
_RUNNERS = ("python", "python3", "pytest", "make", "bash", "sh")
# A path, a script, or a placeholder for a folder, such as DATA.
_FILE = re.compile(r"[^:]*/[^:]*|.*\.(?:py|sh)|[A-Z]{3,}")


@pytest.fixture
def newcomer(tmp_path, sample, web, monkeypatch):
    serve_searxng(web, monkeypatch, [f"{ORIGIN}/tern", CATALOGUE])
    provider = web.fallback
    web.fallback = lambda request: (provider if "/searx/" in request.path else demo_site)(request)
    return Newcomer(tmp_path, sample, web.origin, monkeypatch)


def shell_commands(block):
    return list(manual.commands(block.code)) if block.language == "sh" else []


@each_page
def test_what_it_shows_runs(page, newcomer):
    for block in manual.blocks(page):
        if block.language == "python":
            compile(block.code, page.name, "exec")
            if block.is_run:
                newcomer.run_python(block.code)
        for command in shell_commands(block):
            if command.words[0] == "salticid":
                check_usage(command.words[1:])
            if block.is_run:
                newcomer.run(command)


@each_page
def test_its_links_lead_somewhere(page):
    for link in map(urlsplit, manual.links(page)):
        if not link.scheme:
            target = page.parent / link.path if link.path else page
            assert target.exists(), link.path
            assert not link.fragment or link.fragment in manual.anchors(target), link.geturl()


@each_page
def test_the_flags_and_files_that_it_names_exist(page):
    spans = [each.content for each in manual.inline(page, "code_inline")]
    typed = [each.words for block in manual.blocks(page) for each in shell_commands(block)]
    words = {word for words in [*map(str.split, spans), *typed] for word in words}
    assert [
        each for each in words if _OWN_FILE.fullmatch(each) and not (ROOT / each).exists()
    ] == []

    # A flag may also be that of a benchmark, or of another program that the page runs.
    known = {"--help", "--version"}
    known |= {flag for each in app.commands.values() for part in each.params for flag in part.opts}
    known |= {word for words in typed if words[0] != "salticid" for word in words}
    for script in [
        *ROOT.glob("benchmarks/*.py"),
        *ROOT.glob("training/*.py"),
        *ROOT.glob("fuzz/*.py"),
    ]:
        known |= set(re.findall(r'"(--[a-z-]+)"', script.read_text("utf-8")))
    ours = [span for span in spans if span.startswith(("--", "salticid", *app.commands))]
    assert {flag for span in ours for flag in re.findall(r"--[a-z][a-z-]+", span)} <= known


def missing_files(words):
    """The files that a command needs and a clone lacks. salticid's arguments are the user's own."""
    program = words[0]
    named = words if program in _RUNNERS or _FILE.fullmatch(program) else []
    paths = {word: (ROOT / word).resolve() for word in named if _FILE.fullmatch(word)}
    return [
        word for word, path in paths.items() if not (path.is_relative_to(ROOT) and path.exists())
    ]


@each_page
def test_its_commands_need_no_file_that_a_clone_lacks(page):
    spans = [each.content.split() for each in manual.inline(page, "code_inline")]
    commands = [words for words in spans if words[1:] and words[0] in _RUNNERS]
    commands += [each.words for block in manual.blocks(page) for each in shell_commands(block)]
    assert [file for words in commands for file in missing_files(words)] == []


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("python fuzz/run.py 30", []),
        ("python SHARED/tools/score.py posts", ["SHARED/tools/score.py"]),
        ("python ../shared/tools/replay.py", ["../shared/tools/replay.py"]),
        ("python benchmarks/kills.py DATA", ["DATA"]),
        ("tools/replay.py --port 8899", ["tools/replay.py"]),
    ],
)
def test_a_file_outside_the_clone_is_noticed(command, missing):
    assert missing_files(command.split()) == missing


def test_the_readme_leads_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in manual.links(PAGES[0])}
    assert set(PAGES[1:]) - linked == set()
