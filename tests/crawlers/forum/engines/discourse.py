"""A simulation of what Discourse serves to a client that runs no scripts."""

import re
from functools import partial

from crawlers.forum.server import Engine, a, pages_of
from loopback import Reply, redirect

_ITEM = 'itemscope itemtype="http://schema.org/{}"'
_FOOTER = {"/": "Home", "/categories": "Categories", "/guidelines": "Guidelines", "/tos": "Terms"}


class Discourse(Engine):
    """The home page lists the latest threads, but not those that describe a board."""

    posts_a_page = 20
    threads_a_page = 8
    robots = "User-agent: *\nDisallow: /search\nDisallow: /u/\nDisallow: /tag/*/l\nDisallow: /my"

    def __call__(self, request):
        self.is_for_browser = request.headers.get("user-agent", "").startswith("Mozilla")
        self.head = ""
        return super().__call__(request)

    def board_url(self, board, page=1):
        if board is None:
            return f"/latest?no_definitions=true&page={page - 1}" if page > 1 else "/"
        folder = f"{board.parent.slug}/" if board.parent else ""
        return f"/c/{folder}{board.slug}/{board.id}" + f"?page={page - 1}" * (page > 1)

    def thread_url(self, thread, page=1):
        slug = "topic" if thread.slug.isdecimal() else thread.slug
        return f"/t/{slug}/{thread.id}" + f"?page={page}" * (page > 1)

    def post_url(self, thread, post):
        return f"{self.thread_url(thread)}/{thread.posts.index(post) + 1}"

    def user_url(self, name):
        return f"/u/{name}"

    def listed(self, board):
        threads = super().listed(None)
        if board is None:
            return [thread for thread in threads if not thread.is_sticky]
        return [thread for thread in threads if board in (thread.board, thread.board.parent)]

    def routes(self):
        pages = range(1, len(pages_of(self.listed(None), self.threads_a_page)) + 1)
        latest = {self.board_url(None, n): partial(self.board_page, None, n) for n in pages}
        return super().routes() | latest | {"/categories": self.entry_page}

    def other_routes(self):
        routes = {"/latest": partial(self.board_page, None, 1)}
        for board in (None, *self.content.boards):
            past_end = len(pages_of(self.listed(board), self.threads_a_page)) + 1
            routes[self.board_url(board, past_end)] = partial(self.board_page, board, past_end)
        for tag in ("how-to", "tools"):
            rows = self.thread_table([t for t in self.content.threads if _tag_of(t) == tag])
            routes[f"/tag/{tag}"] = partial(self.frame, f"Topics tagged {tag}", rows)
        for thread in self.content.threads:
            routes[f"/t/{thread.id}"] = partial(redirect, self.thread_url(thread), 301)
            for at, post in enumerate(thread.posts):
                routes[self.post_url(thread, post)] = partial(self.post_page, thread, at)
        return routes

    def frame(self, title, body, trail=()):
        footer = "".join(f"<li>{a(url, text)}</li>" for url, text in _FOOTER.items())
        page = (
            f'<header>{a("/", self.name)}</header><div id="main-outlet" role="main">{body}</div>'
            f'<footer><nav class="crawler-nav"><ul>{footer}</ul></nav></footer>'
        )
        if self.is_for_browser:
            page = (
                f'<section id="d-splash"><div>Loading</div></section><noscript>{page}</noscript>'
                '<section id="main"></section><script src="/assets/start.js"></script>'
            )
        title = " - ".join(filter(None, [title, self.name]))
        return f'<!doctype html><html lang="en"><title>{title}</title>{self.head}<body>{page}'

    def entry_page(self):
        return self.frame("Categories", self.board_table(self.boards_in(None)))

    def board_table(self, boards):
        rows = "".join(
            f'<tr><td class="category"><h3>{a(self.board_url(board), board.name)}</h3>'
            f'<div itemprop="description">All about {board.name.lower()}.</div></td>'
            f'<td class="topics"><div>{len(self.listed(board))}</div></td></tr>'
            for board in boards
        )
        head = "<thead><tr><th>Category</th><th>Topics</th></tr></thead>"
        return f'<table class="category-list">{head}<tbody>{rows}</tbody></table>' * bool(boards)

    def board_page(self, board, number):
        """The head names a next page even on the last, and that one is empty."""
        threads = [*pages_of(self.listed(board), self.threads_a_page), []][number - 1]
        url = partial(self.board_url, board)
        self.head = f'<link rel="next" href="{url(number + 1)}">' * bool(threads)
        last = number + (len(threads) == self.threads_a_page)
        body = self.thread_table(threads, board) + self.pager(url, number, last)
        if board is None:
            return self.frame("", body)
        path = " ".join(a(self.board_url(b), b.name) for b in (board.parent, board) if b)
        inner = self.board_table(self.boards_in(board)) * (number == 1)
        return self.frame(f"Latest {board.name} topics", f"<h1>{path}</h1>{inner}{body}")

    def thread_table(self, threads, board=None):
        head = "".join(f"<th>{x}</th>" for x in ("Topic", "", "Replies", "Views", "Activity"))
        rows = "".join(self.thread_row(thread, board) for thread in threads)
        return f'<table class="topic-list"><thead><tr>{head}</thead><tbody>{rows}</tbody></table>'

    def thread_row(self, thread, board=None):
        tag = _tag_of(thread)
        labels = self.badge(thread.board) * (board is None or bool(self.boards_in(board)))
        labels += f'<div class="discourse-tags">{a(f"/tag/{tag}", tag)}</div>' if tag else ""
        excerpt = f'<p class="excerpt">{thread.posts[0].text}</p>' * thread.is_sticky
        faces = "".join(
            a(self.user_url(post.author), f'<img class="avatar" title="{post.author}">')
            for post in thread.posts[:3]
        )
        title = a(self.thread_url(thread), thread.title, ' class="title raw-topic-link"')
        return (
            f'<tr class="topic-list-item"><td class="main-link"><span>{title}</span>'
            f'<div class="link-bottom-line">{labels}</div>{excerpt}</td>'
            f'<td class="posters">{faces}</td><td class="replies"><span class="posts">'
            f'{len(thread.posts) - 1}</span></td><td class="views"><span>{next(self.views)}</span>'
            f"</td><td>{thread.latest.time:%B %d, %Y}</td></tr>"
        )

    def badge(self, board):
        name = f'<span class="category-name">{board.name}</span>'
        return a(self.board_url(board), name, ' class="badge-wrapper"')

    def pager(self, url, number, last):
        earlier = a(url(number - 1), "← previous page", ' rel="prev"') if number > 1 else ""
        later = a(url(number + 1), "next page →", ' rel="next"') if number < last else ""
        return f'<div role="navigation"><span>{earlier}</span><span><b>{later}</b></span></div>'

    def thread_page(self, thread, number):
        last = self.last_page(thread)
        end = self.pager(partial(self.thread_url, thread), number, last)
        if number == last:
            related = [each for each in self.content.threads if each is not thread][:5]
            end += f'<div id="related-topics"><h3>Related topics</h3>{self.thread_table(related)}'
        return self._stream(thread, number, self.shown_posts(thread, number), end)

    def post_page(self, thread, at):
        """A browser gets the posts around the one in the URL, and any other client that alone."""
        number = at // self.posts_a_page + 1
        if self.is_for_browser:
            posts = thread.posts[max(0, at - 5) :][: self.posts_a_page]
            end = self.pager(partial(self.thread_url, thread), number, self.last_page(thread))
        else:
            posts = thread.posts[at : at + 1]
            end = a(f"{self.thread_url(thread, number)}#post_{at + 1}", "show post in topic")
        return self._stream(thread, number, posts, end)

    def _stream(self, thread, number, posts, end):
        self.head = f'<link rel="canonical" href="{self.thread_url(thread, number)}">'
        trail = "".join(self.badge(board) for board in (thread.board.parent, thread.board) if board)
        body = (
            f'<div id="topic-title"><h1>{a(self.thread_url(thread), thread.title)}</h1>'
            f'<div class="topic-category" {_ITEM.format("BreadcrumbList")}>{trail}</div></div>'
            f"<div {_ITEM.format('DiscussionForumPosting')}>"
            f"{''.join(self.post(thread, post) for post in posts)}</div>{end}"
        )
        page = f" - Page {number}" * (number > 1)
        return self.frame(f"{thread.title}{page} - {thread.board.name}", body)

    def post(self, thread, post):
        place = thread.posts.index(post) + 1
        scope = f'itemprop="comment" {_ITEM.format("Comment")}' * (place > 1)
        name = a(self.user_url(post.author), f'<span itemprop="name">{post.author}</span>')
        full_name = f" ({re.sub('[^a-z]', '', post.author).title()})" * (len(post.author) % 2)
        return (
            f'<div id="post_{place}" {scope} class="topic-body crawler-post">'
            f'<div class="crawler-post-meta"><span class="creator" itemprop="author">{name}'
            f'{full_name}</span> <span class="crawler-post-infos">'
            f'<time datetime="{post.time:%Y-%m-%dT%H:%M:%SZ}">{post.time:%B %d, %Y, %I:%M%p}</time>'
            f' <span itemprop="position">{place}</span></span></div>'
            f'<div class="post" itemprop="text">{self.words(post)}</div><div>'
            f'<span class="post-likes">{"2 Likes" * (post.id % 3 == 0)}</span></div></div>'
        )

    def quote(self, post):
        return (
            f'<aside class="quote" data-username="{post.author}"><div class="title">'
            f'<img class="avatar"> {post.author}:</div><blockquote><p>{post.text}</p></blockquote>'
            "</aside>"
        )


class Throttle:
    """Answers 429 to what goes past `most` requests in `seconds`, and counts those."""

    def __init__(self, engine, most, seconds):
        self.engine, self.most, self.seconds = engine, most, seconds
        self.served = []
        self.refused = 0

    def __call__(self, request):
        recent = [time for time in self.served if time > request.time - self.seconds]
        if len(recent) >= self.most:
            self.refused += 1
            wait = int(min(recent) + self.seconds - request.time) + 1
            return Reply("Too many requests.", 429, {"Retry-After": wait}, "text/plain")
        self.served.append(request.time)
        return self.engine(request)


def _tag_of(thread):
    return {0: "how-to", 1: "tools"}.get(thread.id % 5)
