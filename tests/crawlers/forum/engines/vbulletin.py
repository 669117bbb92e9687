"""Simulations of vBulletin 3, 4 and 5."""

import re
from functools import partial
from hashlib import md5

from crawlers.forum.content import MEMBERS
from crawlers.forum.server import Engine, a, pages_of
from loopback import redirect

_PERIODS = {1: "Last Day", 7: "Last Week", 30: "Last Month", 365: "Last Year", -1: "Beginning"}


class VBulletin3(Engine):
    """Nested tables, and a fresh session in the links of every page."""

    entry = "/index.php"
    recent = None
    """How many threads a board lists until it is asked for them all."""

    def __call__(self, request):
        self.session = md5(f"{request.path}{request.time}".encode()).hexdigest()
        return super().__call__(request)

    def link(self, url, text, extra=""):
        script, _, query = url.partition("?")
        return a(f"{script}?s={self.session}{'&' * bool(query)}{query}", text, extra)

    def board_url(self, board, page=1):
        rest = f"&order=desc{'&daysprune=-1' * (self.recent is not None)}&page={page}"
        return f"/forumdisplay.php?f={board.id}" + rest * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/showthread.php?t={thread.id}" + f"&page={page}" * (page > 1)

    def post_url(self, thread, post):
        return f"/showthread.php?p={post.id}"

    def user_url(self, name):
        return f"/member.php?u={MEMBERS.index(name) + 1}"

    def routes(self):
        routes = super().routes()
        for board in self.content.boards * (self.recent is not None):
            routes[f"{self.board_url(board)}&daysprune=-1"] = routes[self.board_url(board)]
            routes[self.board_url(board)] = partial(self.recent_page, board)
        return routes

    def other_routes(self):
        """A post's link shows its page of the thread, with no redirect."""
        routes = super().other_routes() | {"/": self.entry_page}
        threads = self.content.threads
        titles = "".join(f"<li>{a(f'/archive/index.php/t-{t.id}.html', t.title)}" for t in threads)
        routes["/archive/index.php"] = partial(self.frame, "Archive", f"<ol>{titles}</ol>")
        for thread, neighbour in zip(threads, [*threads[1:], threads[0]], strict=True):
            routes[f"/archive/index.php/t-{thread.id}.html"] = partial(self.thread_page, thread, 1)
            for way in ("nextoldest", "nextnewest"):
                jump = partial(redirect, self.thread_url(neighbour))
                routes[f"{self.thread_url(thread)}&goto={way}"] = jump
            for at, post in enumerate(thread.posts):
                number = at // self.posts_a_page + 1
                routes[self.post_url(thread, post)] = partial(self.thread_page, thread, number)
                single = partial(self.frame, "View Single Post", self.post(thread, post))
                routes[f"/showpost.php?p={post.id}"] = single
        return routes

    def date(self, time):
        return f'{time:%m-%d-%Y}, <span class="time">{time:%I:%M %p}</span>'

    def frame(self, title, body, trail=()):
        login = '<form action="/login.php?do=login" method="post"><label>User Name</label>'
        login += '<input name="user"><input type="password" name="pass"></form>'
        tools = {"/faq.php": "FAQ", "/forumdisplay.php?do=markread": "Mark Forums Read"}
        menu = "".join(f"<td>{self.link(url, text)}</td>" for url, text in tools.items())
        return (
            f'<!doctype html><html lang="en"><title>{title} - {self.name}</title>'
            f'<table class="tborder"><tr><td>{self.crumbs(trail, title)}</td><td>{login}</td></tr>'
            f"</table><table><tr>{menu}</tr></table>{body}"
            '<div class="smallfont">All times are GMT. The time now is <span class="time">'
            f"09:41 AM</span>.</div><div>{a('/archive/index.php', 'Archive')}</div>"
        )

    def crumbs(self, boards, title=""):
        steps = [self.link(self.entry, self.name)]
        steps += [f"&gt; {self.link(self.board_url(b), b.name)}" for b in boards if b]
        trail = " ".join(f'<span class="navbar">{step}</span>' for step in steps)
        return f'<table><tr><td>{trail}<tr><td class="navbar"><strong>{title}</strong></table>'

    def pager(self, url, number, last):
        cells = [f"Page {number} of {last}", self.link(url(number - 1), "&lt;") * (number > 1)]
        cells += [
            f"<strong>{n}</strong>" if n == number else self.link(url(n), n)
            for n in range(1, last + 1)
        ]
        cells.append(self.link(url(number + 1), "&gt;", ' rel="next"') * (number < last))
        row = "".join(f"<td>{cell}</td>" for cell in cells if cell)
        return f'<div class="pagenav"><table><tr>{row}</tr></table></div>' * (last > 1)

    def entry_page(self):
        totals = f"Threads: {len(self.content.threads)}, Posts: {len(self.content.posts)}"
        return self.frame("Forums", f"{self.board_table(self.boards_in(None))}<div>{totals}</div>")

    def board_row(self, board):
        feed = a(f"/external.php?type=RSS2&forumids={board.id}", "View this forum's RSS feed")
        return super().board_row(board).replace("</p>", f"</p>{feed}")

    def last_post(self, thread):
        post = thread.latest
        arrow = self.link(f"{self.post_url(thread, post)}#post{post.id}", '<img alt="Last post">')
        poster = self.link(f"/member.php?find=lastposter&t={thread.id}", post.author)
        return f'<div class="smallfont">{self.date(post.time)}<br>by {poster} {arrow}</div>'

    def board_page(self, board, number):
        pages = pages_of(self.listed(board), self.threads_a_page)
        pager = self.pager(partial(self.board_url, board), number, len(pages))
        return self._list(board, pager + self.thread_table(pages[number - 1]) + pager, -1)

    def recent_page(self, board):
        return self._list(board, self.thread_table(self.listed(board)[: self.recent]), 30)

    def _list(self, board, threads, days):
        options = "".join(
            f'<option value="{value}"{" selected" * (value == days)}>{text}'
            for value, text in _PERIODS.items()
        )
        menu = (
            f'<form action="/forumdisplay.php"><select name="daysprune">{options}</select></form>'
        )
        body = self.board_table(self.boards_in(board)) + threads + menu
        return self.frame(board.name, body, [board.parent])

    def thread_table(self, threads):
        names = ("Thread / Thread Starter", "Last Post", "Replies", "Views")
        head = "".join(f'<td class="thead">{name}</td>' for name in names)
        rows = "".join(map(self.thread_row, threads))
        rows = rows or "<tr><td>There have been no posts in the last 30 days in this forum."
        return f'<table class="tborder" id="threadslist"><tr>{head}</tr>{rows}</table>'

    def thread_row(self, thread):
        last = self.last_page(thread)
        pages = " ".join(self.link(self.thread_url(thread, n), n) for n in range(1, last + 1)[:2])
        pages += f" ... {self.link(self.thread_url(thread, last), 'Last Page')}" * (last > 2)
        replies = self.link(f"/misc.php?do=whoposted&t={thread.id}", len(thread.posts) - 1)
        return (
            f'<tr><td class="alt1"><div>{"Sticky: " * thread.is_sticky}'
            f"{self.link(self.thread_url(thread), thread.title, f' id=thread_title_{thread.id}')}"
            f'<span class="smallfont">{f" ({pages})" * (last > 1)}</span></div>'
            f'<div class="smallfont"><span>{thread.posts[0].author}</span></div></td>'
            f'<td class="alt2">{self.last_post(thread)}</td><td class="alt1">{replies}</td>'
            f'<td class="alt2">{next(self.views)}</td></tr>'
        )

    def thread_page(self, thread, number):
        url = self.thread_url(thread)
        jumps = (
            f'<div class="smallfont">« {self.link(f"{url}&goto=nextoldest", "Previous Thread")} | '
            f"{self.link(f'{url}&goto=nextnewest', 'Next Thread')} »</div>"
        )
        return super().thread_page(thread, number) + jumps

    def post(self, thread, post):
        place = self.link(f"/showpost.php?p={post.id}", thread.posts.index(post) + 1)
        subject = f"{'Re: ' * (post is not thread.posts[0])}{thread.title}"
        return (
            f'<div id="edit{post.id}"><table class="tborder" id="post{post.id}"><tr>'
            f'<td class="thead"><div>#{place}</div><div>{self.date(post.time)}</div></td></tr>'
            f'<tr><td class="alt2"><div>{self.user(post.author)}</div><div class="smallfont">'
            "Senior Member</div><div>Join Date: Jan 2019</div><div>Posts: 212</div></td></tr>"
            f'<tr><td class="alt1"><div class="smallfont"><strong>{subject}</strong></div><hr>'
            f'<div id="post_message_{post.id}">{self.words(post)}</div>'
            f"<div>{self.link(f'/newreply.php?p={post.id}', '<img alt=Quote>')}</div></td></tr>"
            "</table></div>"
        )

    def words(self, post):
        return super().words(post).replace("<p>", "").replace("</p>", "")

    def quote(self, post):
        return (
            '<div><div class="smallfont">Quote:</div><table><tr><td class="alt2"><div>Originally '
            f"Posted by <strong>{post.author}</strong></div><div>{post.text}</div></table></div>"
        )


class VBulletin4(VBulletin3):
    """Keys without values, lists for tables, and posts in <blockquote>."""

    entry = "/forum.php"

    def link(self, url, text, extra=""):
        address, sign, fragment = url.partition("#")
        return a(f"{address}{'?&'['?' in url]}s={self.session}{sign}{fragment}", text, extra)

    def board_url(self, board, page=1):
        rest = f"/page{page}&order=desc{'&daysprune=-1' * (self.recent is not None)}"
        return f"/forumdisplay.php?{board.id}-{board.slug.title()}" + rest * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/showthread.php?{thread.id}-{thread.slug.title()}" + f"/page{page}" * (page > 1)

    def post_url(self, thread, post):
        return f"{self.thread_url(thread)}&p={post.id}&viewfull=1"

    def user_url(self, name):
        return f"/member.php?{MEMBERS.index(name) + 1}-{name}"

    def crumbs(self, boards, title=""):
        steps = [self.link(self.entry, "Forum")]
        steps += [self.link(self.board_url(board), board.name) for board in boards if board]
        items = "".join(f'<li class="navbit">{step}</li>' for step in [*steps, title])
        return f'<div id="breadcrumb"><ul>{items}</ul></div>'

    def thread_table(self, threads):
        return f'<ol id="threads">{"".join(map(self.thread_row, threads))}</ol>'

    def thread_row(self, thread):
        first = thread.posts[0]
        return (
            f'<li class="threadbit"><div class="threadinfo"><h3 class="threadtitle">'
            f"{self.link(self.thread_url(thread), thread.title, ' class=title')}</h3>"
            f'<div class="author">Started by {self.user(first.author)}, '
            f'{first.time:%m-%d-%Y %I:%M %p}</div></div><ul class="threadstats">'
            f"<li>Replies: {len(thread.posts) - 1}<li>Views: {next(self.views)}</ul>"
            f'<dl class="threadlastpost"><dd>{self.last_post(thread)}</dd></dl></li>'
        )

    def post(self, thread, post):
        url = f"{self.post_url(thread, post)}#post{post.id}"
        return (
            f'<li class="postcontainer" id="post_{post.id}"><div class="posthead">'
            f'<span class="date">{self.date(post.time)}</span> '
            f"{self.link(url, f'#{thread.posts.index(post) + 1}')}</div>"
            f'<div class="userinfo">{self.user(post.author)}<dl><dt>Join Date<dd>Jan 2019</dl>'
            f'</div><div class="postbody"><div id="post_message_{post.id}">'
            f'<blockquote class="postcontent restore">{self.words(post)}</blockquote></div></div>'
        )

    def quote(self, post):
        return (
            '<div class="bbcode_container"><div class="bbcode_quote"><div class="bbcode_postedby">'
            f'Originally Posted by <strong>{post.author}</strong></div><div class="message">'
            f"{post.text}</div></div></div>"
        )


class VBulletin5(Engine):
    """Boards and threads share their folders, and a thread has a tab of its latest activity."""

    entry = "/forum/"

    def board_url(self, board, page=1):
        folder = f"{board.parent.slug}/" if board.parent else ""
        return f"/forum/forum/main/{folder}{board.slug}" + f"/page{page}" * (page > 1)

    def thread_url(self, thread, page=1):
        address = f"{self.board_url(thread.board)}/{thread.id}-{thread.slug}"
        return address + f"/page{page}" * (page > 1)

    def post_url(self, thread, post):
        return f"{self.thread_url(thread)}?p={post.id}"

    def user_url(self, name):
        return f"/forum/member/{MEMBERS.index(name) + 1}-{name}"

    def pager(self, url, number, last):
        """The arrows at either end lead nowhere, and the page's number is in a field."""
        earlier = a(url(number - 1) if number > 1 else "#", "Previous", " class=js-pagenav-prev")
        later = a(url(number + 1) if number < last else "#", "Next", " class=js-pagenav-next")
        return (
            f'<div class="pagenav-container">Page <input value="{number}"> of <span>{last}</span>'
            f"{earlier} {later}</div>"
        )

    def board_row(self, board):
        inner = "".join(
            f'<tr class="subforum-list"><td colspan="4">Sub-Forums: {a(self.board_url(b), b.name)} '
            f"<span>({len(self.listed(b))}/{self.board_facts(b)[1]})</span></td></tr>"
            for b in self.boards_in(board)
        )
        return super().board_row(board) + inner

    def thread_row(self, thread):
        first = thread.posts[0]
        return (
            '<tr class="topic-item"><td class="cell-topic"><div class="topic-wrapper">'
            f"{a(self.thread_url(thread), thread.title, ' class=topic-title')}</div>"
            f'<div class="topic-info">Started by {self.user(first.author)}, {self.date(first.time)}'
            f'</div></td><td class="cell-count"><div>{len(thread.posts) - 1} responses</div>'
            f"<div>{next(self.views)} views</div><div>0 likes</div></td>"
            f'<td class="cell-lastpost">{self.last_post(thread)}</td></tr>'
        )

    def thread_page(self, thread, number):
        tabs = a(self.thread_url(thread), "Posts")
        tabs += a(f"{self.thread_url(thread)}?view=stream", "Latest Activity")
        return super().thread_page(thread, number).replace("</h1>", f"</h1><div>{tabs}</div>")

    def post(self, thread, post):
        url = f"{self.post_url(thread, post)}#post{post.id}"
        stars = re.sub(".", "<i></i>", post.author[:5])
        return (
            f'<li class="b-post" data-node-id="{post.id}"><a name="post{post.id}"></a>'
            f'<div class="b-userinfo"><div class="author"><strong>{self.user(post.author)}</strong>'
            f'</div><div class="usertitle">Member</div>{stars}<ul><li><label>Join Date:</label> '
            '<span>Jan 2019</span></ul></div><div class="b-post__content">'
            f"{a(url, f'#{thread.posts.index(post) + 1}', ' class=b-post__count')}"
            f'<div class="b-post__timestamp">{self.date(post.time)}</div>'
            f'<div class="js-post__content-text" itemprop="text">{self.words(post)}</div></div>'
            '<div class="b-post__footer"><h4>Comment</h4><button>Post</button></div></li>'
        )
