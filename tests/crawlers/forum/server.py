"""A small forum engine for tests. Its subclasses change its URLs and its markup."""

import re
from functools import partial
from itertools import count

from crawlers.forum.content import MEMBERS
from loopback import Reply, redirect

COOKIE = "member=yes"
_SESSION = re.compile(r"(?<=[?&])(?:s|sid|ticket)=[\w:]+&?")


def without_session(path):
    return _SESSION.sub("", path).rstrip("?&")


def pages_of(items, size):
    return [items[at : at + size] for at in range(0, len(items), size)] or [[]]


def a(url, text, extra=""):
    return f'<a href="{url.replace("&", "&amp;")}"{extra}>{text}</a>'


class Engine:
    """Call it with a Request. It serves its content as that is at the moment."""

    name = "Millpond Makers"
    language = "en"
    entry = "/"
    threads_a_page = 6
    posts_a_page = 5
    shows_boards = True
    shows_dates = True
    robots = None

    def __init__(self, content):
        self.content = content
        self.is_private = False
        self.accepts_cookie = True
        self.views = count(40, 7)
        self.wasted = []
        """The requests for anything but the entry, a board or a thread."""

    def __call__(self, request):
        path = without_session(request.path)
        if path == "/.well-known/tdmrep.json":
            return Reply("Not found", 404)
        self.is_member = self.accepts_cookie and COOKIE in request.headers.get("cookie", "")
        if path == "/robots.txt" and self.robots:
            return Reply(self.robots, content_type="text/plain")
        if path.startswith("/login"):
            return self.login_page()
        if self.is_private and not self.is_member and path != "/robots.txt":
            return redirect("/login")
        if page := self.routes().get(path):
            return page()
        if path != "/robots.txt":
            self.wasted.append(path)
        page = self.other_routes().get(path)
        return page() if page else Reply("Not found", 404)

    def routes(self):
        routes = {self.entry: self.entry_page}
        for board in self.content.boards:
            for number, _ in enumerate(pages_of(self.listed(board), self.threads_a_page), 1):
                page = partial(self.board_page, board, number)
                routes[self.board_url(board, number)] = partial(self._guarded, board, page)
        for thread in self.content.threads:
            for number, _ in enumerate(pages_of(thread.posts, self.posts_a_page), 1):
                page = partial(self.thread_page, thread, number)
                routes[self.thread_url(thread, number)] = partial(self._guarded, thread.board, page)
        return routes

    def other_routes(self):
        routes = {self.user_url(name): partial(self.profile, name) for name in MEMBERS}
        for thread in self.content.threads:
            for at, post in enumerate(thread.posts):
                page = self.thread_url(thread, at // self.posts_a_page + 1)
                routes[self.post_url(thread, post)] = partial(redirect, f"{page}#post-{post.id}")
        return routes

    def _guarded(self, board, page):
        return redirect("/login") if board.is_private and not self.is_member else page()

    def listed(self, board):
        threads = [thread for thread in self.content.threads if board in (None, thread.board)]
        return sorted(threads, key=lambda t: (t.is_sticky, t.latest.time), reverse=True)

    def last_page(self, thread):
        return len(pages_of(thread.posts, self.posts_a_page))

    def boards_in(self, parent):
        return [board for board in self.content.boards if board.parent is parent]

    def board_url(self, board, page=1):
        return f"/board?id={board.id}" + (f"&page={page}" if page > 1 else "")

    def thread_url(self, thread, page=1):
        return f"/read?id={thread.id}" + (f"&page={page}" if page > 1 else "")

    def post_url(self, thread, post):
        return f"/jump?post={post.id}"

    def user_url(self, name):
        return f"/member?name={name}"

    def link(self, url, text, extra=""):
        return a(url, text, extra)

    def user(self, name):
        return self.link(self.user_url(name), name, ' class="username"')

    def date(self, time):
        return f'<time datetime="{time:%Y-%m-%dT%H:%M}">{time:%b %d, %Y %H:%M}</time>'

    def frame(self, title, body, trail=()):
        menu = " ".join(self.link(f"/{word.lower()}", word) for word in ("Search", "Help", "Login"))
        return (
            f'<!doctype html><html lang="{self.language}"><title>{title} | {self.name}</title>'
            f"<header>{self.link(self.entry, self.name)} <nav>{menu}</nav></header>"
            f"{self.crumbs(trail)}<main><h1>{title}</h1>{body}</main>"
            "<footer>All times are local.</footer>"
        )

    def crumbs(self, boards):
        steps = [self.link(self.entry, "Forums")]
        steps += [self.link(self.board_url(board), board.name) for board in boards if board]
        items = "".join(f"<li>{step}</li>" for step in steps)
        return f'<ol class="breadcrumbs">{items}</ol>' if boards else ""

    def pager(self, url, number, last):
        near = [n for n in range(1, last + 1) if abs(n - number) < 2 or n in (1, last)]
        links = [f"<b>{n}</b>" if n == number else self.link(url(n), n) for n in near]
        links += [self.link(url(number + 1), "Next")] if number < last else []
        return f'<div class="pagination">{" ".join(links)}</div>' if last > 1 else ""

    def entry_page(self):
        threads, posts = len(self.content.threads), len(self.content.posts)
        totals = f"<p>Total threads: {threads}. Total posts: {posts}.</p>"
        return self.frame("Forums", self.board_table(self.boards_in(None)) + totals)

    def board_table(self, boards):
        head = "<tr><th>Forum</th><th>Threads</th><th>Posts</th><th>Last post</th></tr>"
        return f"<table>{head}{''.join(map(self.board_row, boards))}</table>" if boards else ""

    def board_facts(self, board):
        threads = self.listed(board)
        latest = max(threads, key=lambda thread: thread.latest.time, default=None)
        last = self.last_post(latest) if latest else "Never"
        return len(threads), sum(len(thread.posts) for thread in threads), last

    def board_row(self, board):
        threads, posts, last = self.board_facts(board)
        return (
            f"<tr><td>{self.link(self.board_url(board), board.name)}"
            f"<p>Everything that belongs under {board.name.lower()}.</p></td>"
            f"<td>{threads}</td><td>{posts}</td><td>{last}</td></tr>"
        )

    def last_post(self, thread):
        post = thread.latest
        when = self.link(self.post_url(thread, post), self.date(post.time))
        return f"{when} by {self.user(post.author)}"

    def board_page(self, board, number):
        pages = pages_of(self.listed(board), self.threads_a_page)
        pager = self.pager(partial(self.board_url, board), number, len(pages))
        threads = self.thread_table(pages[number - 1]) if pages[0] else "<p>No threads yet.</p>"
        body = self.board_table(self.boards_in(board)) + threads + pager
        return self.frame(board.name, body, [board.parent, board])

    def thread_table(self, threads):
        head = "<tr><th>Thread</th><th>Replies</th><th>Views</th><th>Last post</th></tr>"
        return f"<table>{head}{''.join(map(self.thread_row, threads))}</table>"

    def thread_row(self, thread):
        return (
            f"<tr><td>{'Sticky: ' * thread.is_sticky}"
            f"{self.link(self.thread_url(thread), thread.title)}"
            f"<br>by {self.user(thread.posts[0].author)}</td><td>{len(thread.posts) - 1}</td>"
            f"<td>{next(self.views)}</td><td>{self.last_post(thread)}</td></tr>"
        )

    def shown_posts(self, thread, number):
        return pages_of(thread.posts, self.posts_a_page)[number - 1]

    def thread_page(self, thread, number):
        pager = self.pager(partial(self.thread_url, thread), number, self.last_page(thread))
        posts = "".join(self.post(thread, post) for post in self.shown_posts(thread, number))
        trail = [thread.board.parent, thread.board]
        return self.frame(thread.title, f"<div>{posts}</div>{pager}", trail)

    def post(self, thread, post):
        return (
            f'<div class="post" id="post-{post.id}"><div class="author">{self.user(post.author)}'
            f'</div><div class="meta">{self.date(post.time)}</div>'
            f'<div class="content">{self.words(post)}</div>'
            f'<div class="buttons">{self.link(f"/reply?quote={post.id}", "Quote")}</div></div>'
        )

    def words(self, post):
        quote = self.quote(post.quoted) if post.quoted else ""
        picture = f'<img src="{post.picture}" alt="A photo">' if post.picture else ""
        return f"{quote}<p>{post.text}</p>{picture}"

    def quote(self, post):
        return f"<blockquote><cite>{post.author} wrote:</cite><p>{post.text}</p></blockquote>"

    def profile(self, name):
        return self.frame(f"Profile of {name}", "<dl><dt>Joined</dt><dd>Jan 3, 2020</dd></dl>")

    def login_page(self):
        form = '<form method="post"><input name="user"><input type="password" name="pass"></form>'
        return self.frame("Log in", f"<p>You must be logged in to see this page.</p>{form}")
