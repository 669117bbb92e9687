"""Simulations of the sorts of forum that large sites run, each with its own URLs and markup."""

from functools import partial
from hashlib import md5

from forum.content import MEMBERS
from forum.server import Engine, a, pages_of
from loopback import html, redirect


class Slugs(Engine):
    """In a folder of a site. Cards for rows, labels that filter, the first post on every page."""

    entry = "/community/"

    def board_url(self, board, page=1):
        return f"/community/forums/{board.slug}.{board.id}/" + (f"page-{page}" * (page > 1))

    def thread_url(self, thread, page=1):
        return f"/community/threads/{thread.slug}.{thread.id}/" + (f"page-{page}" * (page > 1))

    def post_url(self, thread, post):
        return f"/community/posts/{post.id}/"

    def user_url(self, name):
        return f"/community/members/{name}.{MEMBERS.index(name) + 1}/"

    def other_routes(self):
        links = [("/about", "About us"), ("/shop", "Shop"), (self.entry, "Community")]
        return super().other_routes() | {"/": html("Millpond", links=links), "/shop": html("Shop")}

    def thread_table(self, threads):
        return f'<div class="cards">{"".join(map(self.thread_row, threads))}</div>'

    def thread_row(self, thread):
        label = a(f"{self.board_url(thread.board)}?prefix_id=2", "Question") * (thread.id % 3 == 0)
        first = thread.posts[0]
        return (
            f'<div class="card"><div class="card-title">{label} '
            f"{a(self.thread_url(thread), thread.title)}</div>"
            f"<ul><li>{self.user(first.author)}</li><li>{self.date(first.time)}</li></ul>"
            f"<dl><dt>Replies</dt><dd>{len(thread.posts) - 1}</dd></dl>"
            f"<dl><dt>Views</dt><dd>{next(self.views)}</dd></dl>"
            f"<div>{self.last_post(thread)}</div></div>"
        )

    def shown_posts(self, thread, number):
        return thread.posts[: number > 1] + super().shown_posts(thread, number)

    def post(self, thread, post):
        place = a(self.post_url(thread, post), f"#{thread.posts.index(post) + 1}")
        return (
            f'<article class="message" id="post-{post.id}"><section><h4>{self.user(post.author)}'
            f"</h4><h5>Member</h5></section><div><header>{self.date(post.time)} {place}</header>"
            f'<div class="message-body">{self.words(post)}</div>'
            f'<aside class="message-signature">Greetings from {post.author}</aside></div></article>'
        )


class Scripts(Engine):
    """Keys without values, a fresh session on every page, and boards that hide older threads."""

    entry = "/forum.php"

    def __init__(self, content):
        super().__init__(content)
        self.session = ""

    def __call__(self, request):
        self.session = md5(f"{request.path}{request.time}".encode()).hexdigest()
        return super().__call__(request)

    def link(self, url, text, extra=""):
        return a(f"{url}{'&' if '?' in url else '?'}s=a1{self.session}", text, extra)

    def board_url(self, board, page=1):
        rest = f"/page{page}&daysprune=-1" if page > 1 else ""
        return f"/forumdisplay.php?{board.id}-{board.slug.title()}{rest}"

    def thread_url(self, thread, page=1):
        return f"/showthread.php?{thread.id}-{thread.slug.title()}" + f"/page{page}" * (page > 1)

    def post_url(self, thread, post):
        return f"/showthread.php?{thread.id}-{thread.slug.title()}&p={post.id}"

    def user_url(self, name):
        return f"/member.php?{MEMBERS.index(name) + 1}-{name}"

    def routes(self):
        routes = super().routes()
        for board in self.content.boards:
            routes[f"{self.board_url(board)}&daysprune=-1"] = routes[self.board_url(board)]
            routes[self.board_url(board)] = partial(self.recent_page, board)
        return routes

    def other_routes(self):
        return super().other_routes() | {"/": redirect(self.entry)}

    def recent_page(self, board):
        menu = (
            '<form action="/forumdisplay.php"><select name="daysprune"><option value="1">Last Day'
            '<option value="30" selected>Last Month<option value="-1">Beginning</select></form>'
        )
        body = self.board_table(self.boards_in(board)) + self.thread_table(self.listed(board)[:3])
        return self.frame(board.name, body + menu, [board.parent, board])

    def date(self, time):
        return f"{time:%d/%m/%Y, %H:%M}"

    def frame(self, title, body, trail=()):
        tools = self.link("/forumdisplay.php?do=markread", "Mark Forums Read")
        return super().frame(title, f"{body}{tools} {a('/archive/index.php', 'Archive')}", trail)

    def post(self, thread, post):
        place = self.link(f"/showpost.php?p={post.id}", f"#{thread.posts.index(post) + 1}")
        return (
            f'<table id="post{post.id}"><tr><td>{self.date(post.time)}</td><td>{place}</td></tr>'
            f"<tr><td>{self.user(post.author)}<div>Join Date: Jan 2019</div><div>Posts: 212</div>"
            f'</td><td><div id="post_message_{post.id}">{self.words(post)}</div></td></tr></table>'
        )


class Folders(Engine):
    """Pages as folders, a next page that only the head names, and links that sort and act."""

    def board_url(self, board, page=1):
        return f"/forum/{board.id}-{board.slug}/" + f"page/{page}/" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/topic/{thread.id}-{thread.slug}/" + f"page/{page}/" * (page > 1)

    def post_url(self, thread, post):
        return f"{self.thread_url(thread)}?do=findComment&comment={post.id}"

    def user_url(self, name):
        return f"/profile/{MEMBERS.index(name) + 1}-{name}/"

    def pager(self, url, number, last):
        sorts = "".join(a(f"{url(1)}?sortby={key}", key.title()) for key in ("title", "views"))
        following = f'<link rel="next" href="{url(number + 1)}">' * (number < last)
        return f"<div>{sorts} {a(f'{url(1)}?do=follow', 'Follow')}</div>{following}"


class Stream(Engine):
    """One list of all threads with a label in each row, for browsers a script, next links only."""

    def board_url(self, board, page=1):
        address = f"/c/{board.slug}/{board.id}" if board else "/latest" if page > 1 else "/"
        return address + f"?page={page - 1}" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/t/{thread.slug}/{thread.id}" + f"?page={page}" * (page > 1)

    def post_url(self, thread, post):
        return f"{self.thread_url(thread)}/{thread.posts.index(post) + 1}"

    def user_url(self, name):
        return f"/u/{name}"

    def routes(self):
        pages = range(1, len(pages_of(self.content.threads, self.threads_a_page)) + 1)
        latest = {self.board_url(None, n): partial(self.latest_page, n) for n in pages}
        return super().routes() | latest

    def latest_page(self, number):
        pages = pages_of(self.listed(None), self.threads_a_page)
        pager = self.pager(partial(self.board_url, None), number, len(pages))
        return self.frame("Latest topics", self.thread_table(pages[number - 1]) + pager)

    def thread_row(self, thread):
        return (
            f"<tr><td>{a(self.thread_url(thread), thread.title)}"
            f"<div>{a(self.board_url(thread.board), thread.board.name)}</div></td>"
            f"<td>{len(thread.posts) - 1}</td><td>{next(self.views)}</td>"
            f"<td>{thread.latest.time:%B %d, %Y}</td></tr>"
        )

    def pager(self, url, number, last):
        return a(url(number + 1), "next page →", ' rel="next"') if number < last else ""

    def frame(self, title, body, trail=()):
        inside = f"{a('/', self.name)}<h1>{title}</h1>{self.crumbs(trail)}{body}"
        return (
            f"<!doctype html><title>{title} - {self.name}</title><body><div id=app></div>"
            f'<script src="/app.js"></script><noscript>{inside}</noscript>'
        )

    def post(self, thread, post):
        place = thread.posts.index(post) + 1
        return (
            f'<div id="post_{place}" itemscope itemtype="http://schema.org/Comment"><div>'
            f'<span itemprop="author">{self.user(post.author)}</span> {self.date(post.time)} '
            f'<span itemprop="position">{place}</span></div>'
            f'<div class="post" itemprop="text">{self.words(post)}</div></div>'
        )


class Bare(Stream):
    """No boards, no breadcrumbs, no dates and no ids: a list of titles, and names over words."""

    shows_boards = shows_dates = False

    def board_url(self, board, page=1):
        return "/" + f"?page={page}" * (page > 1) if board is None else f"/unlinked/{board.id}"

    def thread_url(self, thread, page=1):
        return f"/d/{thread.id}-{thread.slug}" + f"?page={page}" * (page > 1)

    def latest_page(self, number):
        return super().latest_page(number).replace("Latest topics", "All Discussions")

    def thread_table(self, threads):
        return f"<ul>{''.join(f'<li>{a(self.thread_url(t), t.title)}</li>' for t in threads)}</ul>"

    def pager(self, url, number, last):
        earlier = a(url(number - 1), "« Previous Page") if number > 1 else ""
        return earlier + (a(url(number + 1), "Next Page »") if number < last else "")

    def frame(self, title, body, trail=()):
        return f"<!doctype html><title>{title} - {self.name}</title><h1>{title}</h1>{body}"

    def post(self, thread, post):
        return (
            f'<article><div class="PostUser"><h3>{post.author}</h3></div>'
            f'<div class="Post-body">{self.words(post)}</div></article><hr>'
        )
