"""The Harbour Almanac: a hundred short articles on seven subjects, one of them birds."""

import re
from functools import cache
from html import escape
from importlib.resources import files
from typing import NamedTuple

HOME = "/"
_LINK = re.compile(r"\[([^]]+)\]")
_SECTIONS = ("Cooking", "Music", "Astronomy", "Sport", "Railways", "Computing", "The coast")


class Article(NamedTuple):
    """One page of the almanac. In its text, `[words]` link to the article of that title."""

    subject: str
    title: str
    text: str


@cache
def articles() -> dict[str, Article]:
    """The articles by path, from articles.txt, where `= subject` opens a subject."""
    found: dict[str, Article] = {}
    subject = ""
    for line in files(__package__).joinpath("articles.txt").read_text("utf-8").splitlines():
        if line.startswith("="):
            subject = line[1:].strip()
        else:
            title, text = line.split(" | ")
            found[_path(title) if found else HOME] = Article(subject, title, text)
    return found


def page(path: str) -> str | None:
    article = articles().get(path)
    if article is None:
        return None
    menu = " ".join(_anchor(section) for section in _SECTIONS)
    text = _LINK.sub(lambda link: _anchor(link[1]), escape(article.text, quote=False))
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{article.title}</title>'
        f'<nav><a href="{HOME}">Home</a> {menu}</nav>'
        f"<main><h1>{article.title}</h1><p>{text}</p></main>"
        "<footer>The Harbour Almanac is a made-up site, written for this demo.</footer>"
    )


def _anchor(words: str) -> str:
    return f'<a href="{_path(words)}">{words}</a>'


def _path(title: str) -> str:
    return "/" + title.lower().replace(" ", "-")
