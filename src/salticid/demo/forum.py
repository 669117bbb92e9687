"""The Hide: a small made-up forum about birdwatching. Its members are invented."""

from datetime import datetime, timedelta
from functools import cache
from html import escape
from importlib.resources import files
from itertools import count
from typing import NamedTuple

ENTRY = "/"
_NAME = "The Hide"
_PER_PAGE = 4
_OPENED = datetime(2024, 4, 13, 8, 40)
_BETWEEN_POSTS = timedelta(hours=19, minutes=7)


class DemoPost(NamedTuple):
    """A post, with the words that it quotes, if any."""

    id: int
    author: str
    quote: str
    text: str


class DemoThread(NamedTuple):
    """A thread and its posts."""

    id: int
    title: str
    posts: list[DemoPost]


class DemoBoard(NamedTuple):
    """A board and its threads."""

    id: int
    name: str
    description: str
    threads: list[DemoThread]


def page(path: str) -> str | None:
    return _pages().get(path)


@cache
def boards() -> list[DemoBoard]:
    """Read forum.txt, where `=` opens a board, `#` a thread, and `> words |` is a quote."""
    found: list[DemoBoard] = []
    threads, posts = count(1), count(1)
    for line in files(__package__).joinpath("forum.txt").read_text("utf-8").splitlines():
        if line.startswith("="):
            name, description = line[2:].split(" | ")
            found.append(DemoBoard(len(found) + 1, name, description, []))
        elif line.startswith("#"):
            found[-1].threads.append(DemoThread(next(threads), line[2:], []))
        else:
            author, words = line.split(": ", 1)
            quote, _, text = words.removeprefix("> ").rpartition(" | ")
            found[-1].threads[-1].posts.append(DemoPost(next(posts), author, quote, text))
    return found


@cache
def _pages() -> dict[str, str]:
    pages = {ENTRY: _entry()}
    for board in boards():
        url = f"/board?id={board.id}"
        rows = [_thread_row(thread) for thread in reversed(board.threads)]
        table = _table(("Thread", "Replies", "Last post"))
        pages |= _paged(url, board.name, [], table, rows)
        for thread in board.threads:
            posts = [_post(thread, post) for post in thread.posts]
            trail = [_link(url, board.name)]
            pages |= _paged(f"/thread?id={thread.id}", thread.title, trail, "<div>{}</div>", posts)
    return pages


def _entry() -> str:
    rows = [
        f"<tr><td>{_link(f'/board?id={board.id}', board.name)}<p>{escape(board.description)}</p>"
        f"<td>{len(board.threads)}<td>{sum(len(thread.posts) for thread in board.threads)}"
        f"<td>{_byline(board.threads[-1].posts[-1])}"
        for board in boards()
    ]
    threads = [thread for board in boards() for thread in board.threads]
    totals = f"<p>Total threads: {len(threads)}. Total posts: {threads[-1].posts[-1].id}.</p>"
    table = _table(("Forum", "Threads", "Posts", "Last post")).format("".join(rows))
    return _frame("Birdwatching forums", [], table + totals)


def _paged(url: str, title: str, trail: list[str], box: str, items: list[str]) -> dict[str, str]:
    starts = range(0, len(items), _PER_PAGE)
    urls = [f"{url}&start={start}" if start else url for start in starts]
    pages = {}
    for own, start in zip(urls, starts, strict=True):
        numbers = [
            f"<b>{number}</b>" if each == own else _link(each, str(number))
            for number, each in enumerate(urls, 1)
        ]
        pager = f'<div class="pages">Pages: {" ".join(numbers)}</div>' if len(urls) > 1 else ""
        body = box.format("".join(items[start : start + _PER_PAGE])) + pager
        pages[own] = _frame(title, [_link(ENTRY, _NAME), *trail, escape(title)], body)
    return pages


def _table(headings: tuple[str, ...]) -> str:
    return f"<table><tr><th>{'<th>'.join(headings)}</tr>{{}}</table>"


def _thread_row(thread: DemoThread) -> str:
    title = _link(f"/thread?id={thread.id}", thread.title)
    return f"<tr><td>{title}<td>{len(thread.posts) - 1}<td>{_byline(thread.posts[-1])}"


def _post(thread: DemoThread, post: DemoPost) -> str:
    quote = ""
    if post.quote:
        source = next(each for each in thread.posts if post.quote in each.text)
        quote = f"<blockquote><cite>{source.author} wrote:</cite>{escape(post.quote)}</blockquote>"
    return (
        f'<div class="post" id="p{post.id}"><div class="byline">{_byline(post)}</div>'
        f'<div class="body">{quote}<p>{escape(post.text)}</p></div>'
        f'<div class="buttons">{_link(f"/reply?quote={post.id}", "Quote")}</div></div>'
    )


def _byline(post: DemoPost) -> str:
    moment = _OPENED + post.id * _BETWEEN_POSTS
    member = _link(f"/member?name={post.author}", post.author)
    return f"{member} <span>{moment:%d %b %Y, %H:%M}</span>"


def _frame(title: str, trail: list[str], body: str) -> str:
    return (
        f'<!doctype html><html lang="en"><title>{escape(title)} - {_NAME}</title>'
        f'<nav class="breadcrumbs">{" » ".join(trail)}</nav><h1>{escape(title)}</h1>{body}'
    )


def _link(url: str, text: str) -> str:
    return f'<a href="{escape(url)}">{escape(text)}</a>'
