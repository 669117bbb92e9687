"""The tools that search and read. Their docstrings are what the assistant is told."""

from typing import Annotated

from pydantic import Field

from salticid.api.browsing import CollectionReader, NotFoundError
from salticid.api.collection import Collection
from salticid.api.user_search import UserSearch
from salticid.core.text import counted, one_line
from salticid.crawlers.forum.store.reading import PostRow
from salticid.mcp.untrusted import fenced
from salticid.search.results import Hit

_LARGEST_ID = 2**53
_PAGE_CHARACTERS = 20_000
_POSTS = 30
_QUOTE_CHARACTERS = 300

Start = Annotated[int, Field(ge=0, le=_LARGEST_ID, description="To go on where an answer ended.")]


class ReadingTools:
    """The tools `search`, `read_page` and `read_thread`."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._reader = CollectionReader(collection.path)

    def search(
        self,
        query: str,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        profession: Annotated[
            str | None,
            Field(description="Picks a word's sense. By default the user's; empty for none."),
        ] = None,
    ) -> str:
        """Search the stored pages, forum posts, search forms and records, by words and by meaning.

        A query may hold "a phrase", -word, site:example.org, kind:post, author:name, after:2020
        and before:2021-06.
        """
        if not self._reader.exists():
            raise NotFoundError("the collection is empty; crawl something first")
        # An assistant's queries are not the user's, so they stay out of the history.
        results = UserSearch(self._collection).search(
            query, limit=limit, profession=profession, personal=profession != "", remember=False
        )
        if not results.hits:
            return "Nothing matches. Try other words, or crawl further."
        parts = [_hit(rank, hit) for rank, hit in enumerate(results.hits, 1)]
        if results.is_corrected:
            parts.insert(0, f"The spelling was corrected to: {results.correction}")
        listed = fenced("\n\n".join(parts))
        return f"{len(results.hits)} of {counted(results.total, 'hit')}.\n{listed}"

    def read_page(self, url: str, start: Start = 0) -> str:
        """Read the main text of a stored page. Nothing is fetched; a long text comes in parts."""
        page = self._reader.page_at(url)
        end = start + _PAGE_CHARACTERS
        text = fenced(f"{page.title}\n{page.url}\n\n{page.text[start:end]}")
        state = f"Fetched at {page.fetched_at}." + (" It has since gone." if page.gone_at else "")
        return f"{state}\n{text}{_how_to_go_on(end, len(page.text), 'character')}"

    def read_thread(
        self,
        thread: Annotated[int, Field(ge=0, le=_LARGEST_ID, description="As `search` gives it.")],
        start: Start = 0,
    ) -> str:
        """Read a forum thread's posts in order, with their authors and dates."""
        row, posts = self._reader.thread_with_posts(thread, _POSTS, start)
        parts = [f"{' > '.join([*row.board_path, row.title])}\n{row.url}"]
        for post in posts:
            parts.append(_post(post))
            if sum(map(len, parts)) >= _PAGE_CHARACTERS:
                break
        end = start + len(parts) - 1
        return fenced("\n\n".join(parts)) + _how_to_go_on(end, row.posts, "post")


def _hit(rank: int, hit: Hit) -> str:
    kind = f"post in thread {hit.parent}" if hit.kind == "post" else hit.kind
    facts = ", ".join(filter(None, (kind, hit.author, hit.date)))
    return "\n".join(map(one_line, (f"{rank}. {hit.title} ({facts})", hit.url, hit.snippet)))


def _post(post: PostRow) -> str:
    facts = (
        f"#{post.position} {post.author or 'unknown author'}",
        post.date or post.date_text,
        "accepted answer" if post.accepted else None,
        post.gone_at and "since removed",
    )
    quotes = (
        f"> {quote['author'] or 'quoted'}: {one_line(quote['text'])[:_QUOTE_CHARACTERS]}"
        for quote in post.quotes
    )
    cut = " [cut short]" if len(post.text) > _PAGE_CHARACTERS else ""
    return "\n".join([", ".join(filter(None, facts)), *quotes, post.text[:_PAGE_CHARACTERS] + cut])


def _how_to_go_on(end: int, total: int, unit: str) -> str:
    if end >= total:
        return ""
    return f"\nIt has {counted(total, unit)} in all. For more, call again with start={end}."
