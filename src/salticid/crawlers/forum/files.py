"""Fetching the posts' images and files."""

from collections.abc import Iterable

from salticid.core.crawl import Candidate
from salticid.core.fetch import FetchError
from salticid.core.limits import REDIRECTS
from salticid.crawlers.forum.store.attachments import Attachments
from salticid.engine.context import RunContext
from salticid.engine.request import Request
from salticid.net import media
from salticid.page.responses import content_of

# Before the next thread, so that a run that is cut short has whole threads.
_SCORE = 1.5


class Files:
    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._stored = Attachments(context.store.folder, context.store.db)
        self.added = 0

    def ask_for_missing(self, forum: int) -> None:
        """With a login, those that were refused before are tried again."""
        settings = self._context.settings
        again = settings.retry_failed or settings.http_settings.cookies is not None
        self.ask(self._stored.missing(forum), None, again)

    def count_missing(self, forum: int) -> int:
        return len(set(self._stored.missing(forum)))

    def ask(self, urls: Iterable[str], source: Candidate | None, again: bool = False) -> None:
        parent, depth = (source.key, source.depth + 1) if source else (None, 0)
        wants = [
            Request(
                url, priority=_SCORE, parent=parent, depth=depth, source="attachment", again=again
            )
            for url in urls
        ]
        self._context.enqueue(*wants)

    def keep(self, candidate: Candidate, response: int) -> None:
        archived = self._context.store.archive.read(response)
        media_type = media.media_type(archived.header("content-type"))
        if "html" in media_type:  # a login form or an apology, in the file's place
            return
        try:
            content = content_of(archived, "file")
        except FetchError:
            return
        self._stored.put(self._named_url(candidate), content, media_type)
        self.added += 1

    def _named_url(self, candidate: Candidate) -> str:
        """The one in the post, before any redirect."""
        for _ in range(REDIRECTS):
            entry = None if candidate.via is None else self._context.urls.get(candidate.via)
            candidate = entry.candidate if entry else candidate
        return candidate.url
