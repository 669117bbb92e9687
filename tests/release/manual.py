"""Reading the manual: its pages, their blocks of code, their links and their headings."""

import re
import shlex
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_NOT_RUN = "<!-- not run:"
_ASSIGNMENT = re.compile(r"\w+=")


class Block(NamedTuple):
    language: str
    code: str
    is_run: bool
    """False if a comment `<!-- not run: the reason -->` stands right above it."""


class Command(NamedTuple):
    variables: dict
    words: list


def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def inline(page, kind):
    return [
        child for token in _tokens(page) for child in token.children or () if child.type == kind
    ]


def blocks(page):
    tokens = _tokens(page)
    return [
        Block(token.info, token.content, not before.content.startswith(_NOT_RUN))
        for before, token in pairwise(tokens)
        if token.type == "fence"
    ]


def links(page):
    targets = [each.attrs["href"] for each in inline(page, "link_open")]
    return targets + [each.attrs["src"] for each in inline(page, "image")]


def anchors(page):
    """As GitHub makes them of the headings."""
    tokens = _tokens(page)
    headings = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", each.content.lower()).replace(" ", "-") for each in headings}


def commands(code):
    """Each command of a shell's block, without the file that its output goes to."""
    for line in code.replace("\\\n", " ").splitlines():
        words = []
        for word in [*shlex.split(line, comments=True), ";"]:
            if word not in ("&&", "||", "|", ";", "&"):
                words.append(word)
            elif words:
                yield _command(words)
                words = []


def _command(words):
    variables = {}
    while words[1:] and _ASSIGNMENT.match(words[0]):
        name, _, variables[name] = words.pop(0).partition("=")
    end = next((at for at, word in enumerate(words) if word in (">", ">>", "2>", "<")), None)
    return Command(variables, words[:end])
