"""A simulation of Invision Community 4.4 and later."""

from functools import partial

from crawlers.forum.content import MEMBERS
from crawlers.forum.server import Engine, a, pages_of
from loopback import redirect

_ORDERS = {"title": "Title", "start_date": "Start Date", "views": "Most Viewed"}


class Invision(Engine):
    has_pager = True
    """Without it, the head alone names the next page."""
    robots = "User-agent: *\nDisallow: /profile/\nDisallow: /*?sortby=\nDisallow: /*?filter="

    def __call__(self, request):
        self.head = ""
        return super().__call__(request)

    def board_url(self, board, page=1):
        return f"/forum/{board.id}-{board.slug}/" + f"page/{page}/" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"/topic/{thread.id}-{thread.slug}/" + f"page/{page}/" * (page > 1)

    def post_url(self, thread, post):
        return f"{self.thread_url(thread)}?do=findComment&comment={post.id}"

    def user_url(self, name):
        return f"/profile/{MEMBERS.index(name) + 1}-{name}/"

    def other_routes(self):
        routes = super().other_routes()
        for url in self.routes():
            first, _, number = url.partition("page/")
            if number:
                routes[f"{first}?page={number[:-1]}"] = partial(redirect, url, 301)
        for board in self.content.boards:
            for order in _ORDERS:
                page = partial(self.board_page, board, 1)
                routes[f"{self.board_url(board)}?sortby={order}"] = page
        for thread in self.content.threads:
            latest = routes[self.post_url(thread, thread.latest)]
            routes[f"{self.thread_url(thread)}?do=getLastComment"] = latest
        return routes

    def frame(self, title, body, trail=()):
        steps = [a("/", "Home"), *(a(self.board_url(b), b.name) for b in trail if b), title]
        items = "".join(f"<li>{step}</li>" for step in steps)
        crumbs = (
            f'<nav class="ipsBreadcrumb"><ul><li>{a("/discover/", "All Activity")}</li></ul>'
            f"<ul>{items}</ul></nav>"
        )
        return (
            f'<!doctype html><html lang="en-US"><title>{title} - {self.name}</title>{self.head}'
            f"<header>{a('/', self.name)} {a('/login/', 'Existing user? Sign In')}</header><main>"
            f'{crumbs}<h1 class="ipsType_pageTitle"><span>{title}</span></h1>{body}{crumbs}</main>'
        )

    def pager(self, url, number, last):
        """Arrows that lead nowhere new are there all the same, for the style sheet to hide."""
        self.head = f'<link rel="next" href="{url(number + 1)}">' * (number < last)
        self.head += f'<link rel="prev" href="{url(number - 1)}">' * (number > 1)
        steps = [("first", 1, "<i></i>"), ("prev", max(number - 1, 1), "Prev")]
        steps += [("active" if n == number else "page", n, n) for n in range(1, last + 1)]
        steps += [("next", min(number + 1, last), "Next"), ("last", last, "<i></i>")]
        items = "".join(
            f'<li class="ipsPagination_{name}">{a(url(n), text)}</li>' for name, n, text in steps
        )
        items += f"<li>{a('#', f'Page {number} of {last}')}</li>"
        return f'<ul class="ipsPagination">{items}</ul>' * (last > 1 and self.has_pager)

    def board_table(self, boards):
        return f'<ol class="ipsDataList">{"".join(map(self.board_row, boards))}</ol>'

    def board_row(self, board):
        inner = "".join(f"<li>{a(self.board_url(b), b.name)}" for b in self.boards_in(board))
        latest = "<li>No posts here yet</li>"
        if thread := max(self.listed(board), key=lambda each: each.latest.time, default=None):
            title = a(f"{self.thread_url(thread)}?do=getLastComment", f"{thread.title[:25]}…")
            latest = f"<li>{title}</li>{self.last_post(thread)}"
        return (
            '<li class="cForumRow ipsDataItem"><div class="ipsDataItem_main">'
            f'<h4 class="ipsDataItem_title">{a(self.board_url(board), board.name)}</h4>'
            f'<ul class="ipsDataItem_subList">{inner}</ul></div><div class="ipsDataItem_stats">'
            f"<dl><dt>{self.board_facts(board)[1]}</dt><dd>posts</dd></dl></div>"
            f'<ul class="ipsDataItem_lastPoster">{latest}</ul></li>'
        )

    def last_post(self, thread):
        post = thread.latest
        when = a(f"{self.thread_url(thread)}?do=getLastComment", self.date(post.time))
        return f"<li>{self.user(post.author)}</li><li>{when}</li>"

    def board_page(self, board, number):
        url, pages = self.board_url(board), pages_of(self.listed(board), self.threads_a_page)
        pager = self.pager(partial(self.board_url, board), number, len(pages))
        orders = "".join(f"<li>{a(f'{url}?sortby={k}', text)}" for k, text in _ORDERS.items())
        rows = "".join(map(self.thread_row, pages[number - 1]))
        rows = rows or "<li>There are no topics in this forum yet</li>"
        body = (
            f"{a(f'{url}?do=add', 'Start new topic')}{self.board_table(self.boards_in(board))}"
            f'<div>{pager}<ul class="ipsMenu">{orders}</ul></div>'
            f'<ol class="ipsDataList cTopicList">{rows}</ol>{pager}'
        )
        return self.frame(board.name, body, [board.parent])

    def thread_row(self, thread):
        first, last = thread.posts[0], self.last_page(thread)
        pages = "".join(a(self.thread_url(thread, n), n) for n in range(1, last + 1)) * (last > 1)
        return (
            '<li class="ipsDataItem"><div class="ipsDataItem_main"><h4 class="ipsDataItem_title">'
            f"<span>{a(self.thread_url(thread), f'<span>{thread.title}</span>')}</span>"
            f'<span class="ipsPagination">{pages}</span></h4><div class="ipsDataItem_meta">'
            f"By {self.user(first.author)}, {self.date(first.time)}</div></div>"
            f'<ul class="ipsDataItem_stats"><li><span>{len(thread.posts) - 1}</span> <span>replies'
            f"</span><li><span>{next(self.views)}</span> <span>views</span></ul>"
            f'<ul class="ipsDataItem_lastPoster">{self.last_post(thread)}</ul></li>'
        )

    def thread_page(self, thread, number):
        first = thread.posts[0]
        pager = self.pager(partial(self.thread_url, thread), number, self.last_page(thread))
        posts = "".join(self.post(thread, post) for post in self.shown_posts(thread, number))
        body = (
            f"<p>By {self.user(first.author)}<br>{self.date(first.time)} in "
            f"{a(self.board_url(thread.board), thread.board.name)}</p>"
            f'{pager}<div id="elPostFeed"><form method="post">{posts}</form></div>{pager}'
            "<h2>Create an account or sign in to comment</h2>"
            "<p>You need to be a member in order to leave a comment</p>"
            f"{a(f'{self.thread_url(thread)}?do=nextUnread', 'Next unread topic')}"
        )
        return self.frame(thread.title, body, [thread.board.parent, thread.board])

    def post(self, thread, post):
        """The byline is there twice, for narrow screens and for wide ones."""
        when = a(self.post_url(thread, post), f"Posted {self.date(post.time)}")
        report = a(f"{self.thread_url(thread)}?do=reportComment&comment={post.id}", "Report")
        return (
            f'<a id="comment-{post.id}"></a><article id="elComment_{post.id}" class="cPost">'
            f'<div class="cAuthorPane_mobile"><h3>{self.user(post.author)}</h3>{when}</div>'
            f'<aside class="cAuthorPane"><h3><strong>{self.user(post.author)}</strong></h3>'
            "<ul><li>Members<li>41 posts</ul></aside>"
            f'<div class="ipsComment_content"><div class="ipsComment_meta">{report} {when}</div>'
            f'<div class="cPost_contentWrap"><div class="ipsType_richText">{self.words(post)}'
            '</div><div class="ipsItemControls"></div></div></div></article>'
        )

    def quote(self, post):
        return (
            f'<blockquote class="ipsQuote"><div class="ipsQuote_citation">2 hours ago, '
            f'{post.author} said:</div><div class="ipsQuote_contents"><p>{post.text}</p></div>'
            "</blockquote>"
        )
