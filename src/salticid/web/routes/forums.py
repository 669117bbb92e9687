"""Forums, their boards and threads, and a thread as a conversation."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from salticid.api.browsing import NotFoundError
from salticid.web.context import ROWS, Authorized, Id, Limit, Offset, OptionalId
from salticid.web.rendering import html_response, link, redirect

pages = APIRouter()
api = APIRouter(tags=["Forums"])


class ForumResponse(BaseModel):
    id: int
    url: str
    title: str
    boards: int
    threads: int
    posts: int


class BoardResponse(BaseModel):
    id: int
    url: str
    name: str
    path: list[str]
    threads: int


class ThreadResponse(BaseModel):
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
    author: str | None
    text: str


class PostResponse(BaseModel):
    id: int
    url: str
    position: int
    author: str | None
    date: str | None
    date_text: str | None
    text: str = Field(description="The author's own words.")
    quotes: list[QuoteResponse]
    links: list[str]
    attachments: list[str]
    reply_to: int | None
    accepted: bool
    gone_at: str | None


class ThreadPostsResponse(BaseModel):
    thread: ThreadResponse
    posts: list[PostResponse]


@api.get("/forums")
def list_forums(visit: Authorized) -> list[ForumResponse]:
    """The collected forums, with their counts."""
    return [ForumResponse(**row._asdict()) for row in visit.site.browser.forums()]


@api.get("/forums/{id}/boards")
def list_boards(visit: Authorized, id: Id) -> list[BoardResponse]:
    """A forum's boards."""
    return [BoardResponse(**row._asdict()) for row in visit.site.browser.boards(id)]


@api.get("/threads")
def list_threads(
    visit: Authorized,
    forum: OptionalId = None,
    board: OptionalId = None,
    limit: Limit = ROWS,
    offset: Offset = 0,
) -> list[ThreadResponse]:
    """The threads of a forum, of a board, or all."""
    rows = visit.site.browser.threads(forum, board, limit, offset)
    return [ThreadResponse(**row._asdict()) for row in rows]


@api.get("/threads/{id}")
def read_thread(
    visit: Authorized, id: Id, limit: Limit = ROWS, offset: Offset = 0
) -> ThreadPostsResponse:
    """A thread's posts, in order."""
    thread, posts = visit.site.browser.thread_with_posts(id, limit, offset)
    return ThreadPostsResponse(
        thread=ThreadResponse(**thread._asdict()),
        posts=[PostResponse(**post._asdict()) for post in posts],
    )


@pages.get("/forums")
def forums_page(visit: Authorized) -> Response:
    return html_response(visit, "forums.html", forums=list_forums(visit))


@pages.get("/forums/{id}")
def forum_page(visit: Authorized, id: Id, board: OptionalId = None, offset: Offset = 0) -> Response:
    forum = next((each for each in list_forums(visit) if each.id == id), None)
    if forum is None:
        raise NotFoundError(f"there is no forum {id}")
    return html_response(
        visit,
        "forum.html",
        forum=forum,
        boards=sorted(list_boards(visit, id), key=lambda each: each.path),
        chosen=board,
        threads=list_threads(visit, id, board, ROWS + 1, offset),
        offset=offset,
        rows=ROWS,
    )


@pages.get("/threads/{id}")
def thread_page(visit: Authorized, id: Id, offset: Offset = 0) -> Response:
    talk = read_thread(visit, id, ROWS, offset)
    return html_response(
        visit, "thread.html", thread=talk.thread, posts=talk.posts, offset=offset, rows=ROWS
    )


@pages.get("/posts/{id}")
def find_post(visit: Authorized, id: Id) -> Response:
    thread, before = visit.site.browser.locate_post(id)
    return redirect(
        f"{link(f'/threads/{thread}', offset=before - before % ROWS or None)}#post-{id}"
    )
