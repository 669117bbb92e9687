"""Forums, with their boards, threads and posts."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from salticid.api.browsing import NotFoundError
from salticid.crawlers.forum.post_body import passages_of
from salticid.crawlers.forum.store.reading import BoardRow
from salticid.web.context import ROWS, Authorized, Id, Limit, Offset, OptionalId
from salticid.web.rendering import html_response, link, redirect

pages = APIRouter()
api = APIRouter(tags=["Forums"])


class ForumResponse(BaseModel):
    """A collected forum."""

    id: int
    url: str
    title: str
    boards: int
    threads: int
    posts: int


class ThreadResponse(BaseModel):
    """A thread, without its posts."""

    id: int
    forum: int
    url: str
    title: str
    board_id: int | None
    board_path: list[str]
    posts: int
    author: str | None
    last_date: str | None
    relevance: float | None


class QuoteResponse(BaseModel):
    """What a post quotes from another."""

    author: str | None
    text: str


class PostResponse(BaseModel):
    """A post of a thread."""

    id: int
    url: str
    position: int
    author: str | None
    author_id: str | None
    date: str | None
    date_text: str | None
    text: str = Field(description="The author's own words.")
    markdown: str = Field(description="The body, with its quotes where they stood.")
    quotes: list[QuoteResponse]
    links: list[str]
    attachments: list[str]
    reply_to: int | None
    parent: int | None
    accepted: bool
    gone_at: str | None


class ThreadPostsResponse(BaseModel):
    """A thread, with one page of its posts."""

    thread: ThreadResponse
    posts: list[PostResponse]


@api.get("/forums")
def list_forums(ctx: Authorized) -> list[ForumResponse]:
    """The collected forums, with their counts."""
    return [ForumResponse.model_validate(row) for row in ctx.app.reader.forums()]


@api.get("/forums/{id}/boards")
def list_boards(ctx: Authorized, id: Id) -> list[BoardRow]:
    """A forum's boards."""
    return ctx.app.reader.boards(id)


@api.get("/threads")
def list_threads(
    ctx: Authorized,
    forum: OptionalId = None,
    board: OptionalId = None,
    limit: Limit = ROWS,
    offset: Offset = 0,
) -> list[ThreadResponse]:
    """The threads of a forum, of a board, or all."""
    rows = ctx.app.reader.threads(forum, board, limit, offset)
    return [ThreadResponse(**row._asdict()) for row in rows]


@api.get("/threads/{id}")
def read_thread(
    ctx: Authorized, id: Id, limit: Limit = ROWS, offset: Offset = 0
) -> ThreadPostsResponse:
    """A thread's posts, in order."""
    thread, posts = ctx.app.reader.thread_with_posts(id, limit, offset)
    return ThreadPostsResponse(
        thread=ThreadResponse(**thread._asdict()),
        posts=[PostResponse(**post._asdict(), markdown=post.markdown) for post in posts],
    )


@pages.get("/forums")
def forums_page(ctx: Authorized) -> Response:
    return html_response(ctx, "forums.html", forums=list_forums(ctx))


@pages.get("/forums/{id}")
def forum_page(ctx: Authorized, id: Id, board: OptionalId = None, offset: Offset = 0) -> Response:
    forum = next((each for each in list_forums(ctx) if each.id == id), None)
    if forum is None:
        raise NotFoundError(f"there is no forum {id}")
    completeness, selection = ctx.app.reader.forum_coverage(id)
    return html_response(
        ctx,
        "forum.html",
        completeness=completeness,
        selection=selection,
        forum=forum,
        boards=sorted(list_boards(ctx, id), key=lambda each: each.path),
        chosen=board,
        threads=list_threads(ctx, id, board, ROWS + 1, offset),
        offset=offset,
    )


@pages.get("/threads/{id}")
def thread_page(ctx: Authorized, id: Id, offset: Offset = 0) -> Response:
    thread, posts = ctx.app.reader.thread_with_posts(id, ROWS, offset)
    bodies = [(post, passages_of(post.html)) for post in posts]
    gaps = ctx.app.reader.thread_gaps(thread)
    return html_response(ctx, "thread.html", thread=thread, posts=bodies, gaps=gaps, offset=offset)


@pages.get("/posts/{id}")
def find_post(ctx: Authorized, id: Id) -> Response:
    thread, before = ctx.app.reader.locate_post(id)
    path = link(f"/threads/{thread}", offset=before - before % ROWS or None)
    return redirect(f"{path}#post-{id}")
