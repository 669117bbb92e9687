"""Forums whose URLs or lists are apt to mislead a crawler."""

from functools import partial
from hashlib import md5

from crawlers.forum.content import MEMBERS
from crawlers.forum.server import Engine, a, pages_of


class Tags(Engine):
    """Tags for boards, threads under several, offsets, no post ids, a session of an odd name."""

    shows_boards = False

    def link(self, url, text, extra=""):
        ticket = md5(str(next(self.views) // 700).encode()).hexdigest()
        return a(f"{url}{'&' if '?' in url else '?'}ticket=x9{ticket}", text, extra)

    def listed(self, board):
        threads = super().listed(None)
        return [t for t in threads if t.board is board or (board.id == 2 and t.id % 4 == 0)]

    def board_url(self, board, page=1):
        return f"/tag/{board.slug}" + f"?offset={(page - 1) * self.threads_a_page}" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/q/{thread.id}" + f"?offset={(page - 1) * self.posts_a_page}" * (page > 1)

    def crumbs(self, boards):
        return ""

    def post(self, thread, post):
        return super().post(thread, post).replace(f' id="post-{post.id}"', "")


class Nodes(Engine):
    """Boards and threads with URLs of one form, and pages that count from 0."""

    entry = "/forum"

    def board_url(self, board, page=1):
        return f"/node/{board.id}" + f"?page={page - 1}" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/node/{thread.id}" + f"?page={page - 1}" * (page > 1)

    def post_url(self, thread, post):
        return f"/comment/{post.id}"

    def user_url(self, name):
        return f"/user/{name}"


class Paths(Engine):
    """In German, with nothing but words in its URLs, and profiles that look like threads."""

    entry = "/treff/"
    language = "de"

    def board_url(self, board, page=1):
        return f"/treff/{board.slug}/" + f"seite/{page}/" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/treff/{thread.board.slug}/{thread.slug}/" + f"seite/{page}/" * (page > 1)

    def user_url(self, name):
        return f"/treff/mitglied/{name}/"

    def date(self, time):
        return f"{time:%d.%m.%Y %H:%M}"

    def frame(self, title, body, trail=()):
        online = " ".join(a(self.user_url(name), name) for name in MEMBERS)
        extras = f"<aside>{a('/treff/regeln/', 'Regeln')} <p>Online: {online}</p></aside>"
        page = super().frame(title, body + extras, trail)
        for english, german in _GERMAN.items():
            page = page.replace(f">{english}<", f">{german}<")
        return page


class Files(Engine):
    """Static names, in which a thread's link also says which page of the list it was on."""

    entry = "/bbs/"

    def board_url(self, board, page=1):
        return f"/bbs/forum-{board.id}-{page}.html"

    def thread_url(self, thread, page=1):
        listed_on = self.listed(thread.board).index(thread) // self.threads_a_page + 1
        return f"/bbs/thread-{thread.id}-{page}-{listed_on}.html"

    def user_url(self, name):
        return f"/bbs/space-uid-{MEMBERS.index(name) + 1}.html"


class Cursors(Engine):
    """Lists that go on from the last row's post, and that show their inner boards' threads too."""

    def listed(self, board):
        threads = super().listed(None)
        return [thread for thread in threads if board in (thread.board, thread.board.parent)]

    def board_url(self, board, page=1):
        if page == 1:
            return f"/c/{board.slug}/{board.id}/"
        last = self.listed(board)[(page - 1) * self.threads_a_page - 1]
        return f"{self.board_url(board)}?before={last.latest.id}"

    def thread_url(self, thread, page=1):
        return f"/t/{thread.slug}/{thread.id}/" + f"{page}/" * (page > 1)

    def pager(self, url, number, last):
        earlier = a(url(number - 1), "Previous") if number > 1 else ""
        later = a(url(number + 1), "Next") if number < last else ""
        return f'<nav class="pager">{earlier} {later}</nav>'

    def crumbs(self, boards):
        return ""


class Portal(Engine):
    """Recent threads beside the boards, cut short, and rows that link to a thread's last page."""

    def routes(self):
        pages = range(2, len(pages_of(self.content.threads, self.threads_a_page)) + 1)
        return super().routes() | {f"/?page={n}": partial(self.entry_page, n) for n in pages}

    def entry_page(self, number=1):
        pages = pages_of(self.listed(None), self.threads_a_page)
        recent = self.thread_table(pages[number - 1])
        for thread in pages[number - 1]:
            recent = recent.replace(f">{thread.title}<", f">{thread.title[:18]}...<")
        pager = self.pager(lambda n: "/" + f"?page={n}" * (n > 1), number, len(pages))
        boards = self.board_table(self.boards_in(None))
        return self.frame("Forums", f"<div>{boards}</div><h2>Recent</h2><section>{recent}{pager}")

    def thread_row(self, thread):
        last = self.thread_url(thread, self.last_page(thread))
        return (
            super()
            .thread_row(thread)
            .replace(a(self.thread_url(thread), thread.title), a(last, thread.title))
        )


class Icons(Engine):
    """Pagers of nothing but two arrows, which an icon font draws."""

    def thread_url(self, thread, page=1):
        return f"/read?id={thread.id}" + f"&from={(page - 1) * self.posts_a_page}" * (page > 1)

    def pager(self, url, number, last):
        earlier = a(url(number - 1), '<i class="icon icon-chevron-left"></i>') * (number > 1)
        later = a(url(number + 1), '<i class="icon icon-chevron-right"></i>') * (number < last)
        return f'<ul class="paginator"><li>Page {number} of {last}<li>{earlier}<li>{later}</ul>'


class Menus(Engine):
    """URLs that only their first word tells apart, and a menu for a pager."""

    def board_url(self, board, page=1):
        return f"/Forum-{board.slug.title()}" + f"?page={page}" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/Thread-{thread.slug.title()}" + f"?page={page}" * (page > 1)

    def user_url(self, name):
        return f"/Person-{name}"

    def pager(self, url, number, last):
        options = (
            f'<option value="{url(n)}"{" selected" * (n == number)}>{n}' for n in range(1, last + 1)
        )
        return f"<select>{''.join(options)}</select>" * (last > 1)


class Neighbours(Engine):
    """The "Next" below a thread's last page leads to another thread."""

    def thread_page(self, thread, number):
        other = self.content.threads[self.content.threads.index(thread) - 1]
        onward = f'<div class="pagination">{a(self.thread_url(other), "Next »", " rel=next")}</div>'
        return super().thread_page(thread, number).replace("</main>", f"{onward}</main>")


class Bare(Engine):
    """No boards, no breadcrumbs, no dates and no ids: a list of titles, and names over words."""

    shows_boards = shows_dates = False

    def board_url(self, board, page=1):
        return "/" + f"?page={page}" * (page > 1) if board is None else f"/unlinked/{board.id}"

    def thread_url(self, thread, page=1):
        return f"/d/{thread.id}-{thread.slug}" + f"?page={page}" * (page > 1)

    def routes(self):
        pages = range(1, len(pages_of(self.content.threads, self.threads_a_page)) + 1)
        lists = {self.board_url(None, n): partial(self.entry_page, n) for n in pages}
        return super().routes() | lists

    def entry_page(self, number=1):
        pages = pages_of(self.listed(None), self.threads_a_page)
        pager = self.pager(partial(self.board_url, None), number, len(pages))
        return self.frame("All Discussions", self.thread_table(pages[number - 1]) + pager)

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


_GERMAN = {
    "Threads": "Themen",
    "Thread": "Thema",
    "Posts": "Beiträge",
    "Replies": "Antworten",
    "Views": "Aufrufe",
    "Last post": "Letzter Beitrag",
    "Next": "Weiter",
    "Quote": "Zitieren",
}
