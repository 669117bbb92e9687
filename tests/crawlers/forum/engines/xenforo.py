"""A simulation of XenForo 2, in a folder of a larger site."""

from functools import partial

from crawlers.forum.content import MEMBERS
from crawlers.forum.server import Engine, a, pages_of
from loopback import html, redirect


class XenForo(Engine):
    entry = "/community/"
    questions = ()
    """The ids of the threads that repeat their first post on every page."""

    def board_url(self, board, page=1):
        return f"{self.entry}forums/{board.slug}.{board.id}/" + f"page-{page}" * (page > 1)

    def thread_url(self, thread, page=1):
        return f"{self.entry}threads/{thread.slug}.{thread.id}/" + f"page-{page}" * (page > 1)

    def post_url(self, thread, post):
        return f"{self.thread_url(thread)}post-{post.id}"

    def user_url(self, name):
        return f"{self.entry}members/{name}.{MEMBERS.index(name) + 1}/"

    def other_routes(self):
        links = [("/about", "About us"), ("/shop", "Shop"), (self.entry, "Community")]
        routes = super().other_routes()
        routes |= {"/": partial(html, "Millpond", links=links), "/shop": partial(html, "Shop")}
        for board in self.content.boards:
            routes[f"{self.board_url(board)}?prefix_id=2"] = partial(self.filtered_page, board)
        for thread in self.content.threads:
            routes[f"{self.thread_url(thread)}latest"] = routes[
                self.post_url(thread, thread.latest)
            ]
            for post in thread.posts:
                routes[f"{self.entry}posts/{post.id}/"] = routes[self.post_url(thread, post)]
        return routes | {f"{self.entry}forums/": partial(redirect, self.entry, 301)}

    def date(self, time):
        return f'<time datetime="{time:%Y-%m-%dT%H:%M:%S}+0000">{time:%b %d, %Y}</time>'

    def frame(self, title, body, trail=()):
        places = {"": "Forums", "whats-new/posts/": "New posts", "members/": "Members"}
        menu = "".join(f"<li>{a(self.entry + path, text)}</li>" for path, text in places.items())
        account = a("/login", "Log in") + a(f"{self.entry}register/", "Register")
        return (
            f'<!doctype html><html lang="en-US"><title>{title} | {self.name}</title>'
            f'<header>{a("/", self.name)}</header><nav class="p-nav"><ul>{menu}</ul>{account}</nav>'
            f'<div class="p-body">{self.crumbs(trail)}<h1 class="p-title-value">{title}</h1>{body}'
            f"{self.crumbs(trail)}</div><footer>{a(f'{self.entry}help/', 'Help')}</footer>"
        )

    def crumbs(self, boards):
        steps = [("/", "Home"), (self.entry, "Forums"), (f"{self.entry}#main.9", "Main category")]
        steps += [(self.board_url(board), board.name) for board in boards if board]
        items = "".join(f"<li>{a(url, f'<span>{text}</span>')}</li>" for url, text in steps)
        return f'<ul class="p-breadcrumbs">{items}</ul>' if boards else ""

    def pager(self, url, number, last):
        pages = "".join(
            f'<li class="pageNav-page{" pageNav-page--current" * (n == number)}">{a(url(n), n)}'
            for n in range(1, last + 1)
        )
        earlier = a(url(number - 1), "Prev") * (number > 1)
        later = a(url(number + 1), "Next") * (number < last)
        ends = a(url(last), '<span class="u-srOnly">Last</span>') * (number < last)
        return (
            f'<nav class="pageNavWrapper"><div class="pageNav">{earlier}<ul>{pages}</ul>{later}'
            f'</div><div class="pageNavSimple"><a>{number} of {last}</a>{later}{ends}</div></nav>'
        ) * (last > 1)

    def entry_page(self):
        recent = "".join(
            f'<li class="block-row"><div class="contentRow-main">'
            f"{a(self.post_url(thread, thread.latest), thread.title)}"
            f'<div class="contentRow-minor">Latest: {thread.latest.author} '
            f"{self.date(thread.latest.time)}</div>"
            f"<div>{a(self.board_url(thread.board), thread.board.name)}</div></div></li>"
            for thread in self.listed(None)[:5]
        )
        totals = _pair("Threads", len(self.content.threads))
        totals += _pair("Messages", len(self.content.posts))
        return self.frame(
            "Forum list",
            f"<h2>{a(f'{self.entry}#main.9', 'Main category')}</h2>"
            f'{self.board_table(self.boards_in(None))}<div class="p-body-sidebar">'
            f"<h3>Latest posts</h3><ul>{recent}</ul><h3>Forum statistics</h3>{totals}</div>",
        )

    def board_table(self, boards):
        return f'<div class="block-body">{"".join(map(self.board_row, boards))}</div>'

    def board_row(self, board):
        threads, posts, _ = self.board_facts(board)
        inner = "".join(f"<li>{a(self.board_url(b), b.name)}" for b in self.boards_in(board))
        latest = "None"
        if thread := max(self.listed(board), key=lambda each: each.latest.time, default=None):
            post = thread.latest
            latest = (
                f"<div>{a(self.post_url(thread, post), thread.title)}</div>"
                f"<ul><li>{self.date(post.time)}<li>{self.user(post.author)}</ul>"
            )
        return (
            f'<div class="node node--forum"><div class="node-main"><h3 class="node-title">'
            f'{a(self.board_url(board), board.name)}</h3><ol class="node-subNodeFlatList">{inner}'
            f'</ol></div><div class="node-stats">{_pair("Threads", threads)}'
            f'{_pair("Messages", posts)}</div><div class="node-extra">{latest}</div></div>'
        )

    def board_page(self, board, number):
        pages = pages_of(self.listed(board), self.threads_a_page)
        pager = self.pager(partial(self.board_url, board), number, len(pages))
        threads = self.thread_table(pages[number - 1]) + pager
        body = self.board_table(self.boards_in(board)) + pager + threads
        return self.frame(board.name, body, [board.parent])

    def filtered_page(self, board):
        threads = [thread for thread in self.listed(board) if _has_prefix(thread)]
        return self.frame(board.name, self.thread_table(threads), [board.parent])

    def thread_table(self, threads):
        groups = (
            "".join(self.thread_row(thread) for thread in threads if thread.is_sticky == is_sticky)
            for is_sticky in (True, False)
        )
        return (
            '<div class="structItemContainer"><div class="structItemContainer-group--sticky">{}'
            '</div><div class="js-threadList">{}</div></div>'.format(*groups)
        ) + "<div>There are no threads in this forum.</div>" * (not threads)

    def thread_row(self, thread):
        url, first, latest = self.thread_url(thread), thread.posts[0], thread.latest
        prefix = a(f"{self.board_url(thread.board)}?prefix_id=2", "<span>Help wanted</span>")
        jumps = (a(self.thread_url(thread, n), n) for n in range(2, self.last_page(thread) + 1))
        return (
            '<div class="structItem structItem--thread"><div class="structItem-cell">'
            f"{a(self.user_url(first.author), first.author[0].upper(), ' class=avatar')}</div>"
            '<div class="structItem-cell structItem-cell--main"><div class="structItem-title">'
            f"{prefix * _has_prefix(thread)} {a(url, thread.title)}</div>"
            f'<div class="structItem-minor"><ul><li>{self.user(first.author)}</li>'
            f'<li class="structItem-startDate">{a(url, self.date(first.time))}</li></ul>'
            f'<span class="structItem-pageJump">{" ".join(jumps)}</span></div></div>'
            f'<div class="structItem-cell">{_pair("Replies", len(thread.posts) - 1)}'
            f"{_pair('Views', next(self.views))}</div>"
            '<div class="structItem-cell structItem-cell--latest">'
            f"{a(f'{url}latest', self.date(latest.time))}<div>{self.user(latest.author)}</div>"
            "</div></div>"
        )

    def thread_page(self, thread, number):
        first = thread.posts[0]
        pager = self.pager(partial(self.thread_url, thread), number, self.last_page(thread))
        posts, pinned = self.shown_posts(thread, number), ""
        if thread.id in self.questions:
            orders = {"post_date": "Sort by date", "vote_score": "Sort by votes"}
            tabs = "".join(a(f"{self.thread_url(thread)}?order={k}", v) for k, v in orders.items())
            posts = [post for post in posts if post is not first]
            pinned = f'<div class="block block--messages">{self.post(thread, first)}</div>{tabs}'
        body = (
            f'<ul class="p-description"><li>Thread starter {self.user(first.author)}</li>'
            f"<li>Start date {a(self.thread_url(thread), self.date(first.time))}</li></ul>"
            f'{pinned}<div class="block block--messages">{pager}<div class="block-body">'
            f"{''.join(self.post(thread, post) for post in posts)}</div>{pager}"
            f"{a('/login', 'You must log in or register to reply here.')}</div>"
        )
        return self.frame(thread.title, body, [thread.board.parent, thread.board])

    def post(self, thread, post):
        url = self.post_url(thread, post)
        extras = _pair("Joined", "Feb 8, 2017") + _pair("Messages", 90 * len(post.author))
        signature = f'<aside class="message-signature"><div class="bbWrapper">Ask {post.author}'
        signature += " about anything that has a handle.</div></aside>"
        likes = a(f"{self.entry}posts/{post.id}/reactions", "<bdi>dunlin77</bdi> and 2 others")
        return (
            f'<article class="message message--post" id="js-post-{post.id}">'
            f'<span id="post-{post.id}"></span><section class="message-user">'
            f'<h4 class="message-name">{self.user(post.author)}</h4><h5 class="userTitle">Member'
            f'</h5><div class="message-userExtras">{extras}</div></section>'
            f'<div class="message-main"><header><ul><li>{a(url, self.date(post.time))}</ul>'
            f"<ul><li>{a(url, f'#{thread.posts.index(post) + 1}')}</ul></header>"
            '<div class="message-content"><article class="message-body"><div class="bbWrapper">'
            f"{self.words(post)}</div></article>{signature * (len(post.author) % 2)}</div>"
            f'<footer><div class="reactionsBar">{likes * (post.id % 4 == 0)}</div></footer>'
            "</div></article>"
        )

    def quote(self, post):
        source = a(f"{self.entry}goto/post?id={post.id}", f"{post.author} said:")
        return (
            f'<blockquote class="bbCodeBlock--quote"><div class="bbCodeBlock-title">{source}</div>'
            f'<div class="bbCodeBlock-content"><div>{post.text}</div>'
            '<div class="bbCodeBlock-expandLink"><a>Click to expand...</a></div></div></blockquote>'
        )


class XenForoWithoutRewriting(XenForo):
    """The route stands in the query."""

    entry = "/community/index.php?"

    def routes(self):
        return {url.rstrip("?"): page for url, page in super().routes().items()}


def _has_prefix(thread):
    return thread.id % 3 != 1


def _pair(name, value):
    return f'<dl class="pairs"><dt>{name}</dt><dd>{value}</dd></dl>'
