"""Fetching the posts' images and files, and keeping them in a folder of the collection."""

import mimetypes
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from xxhash import xxh3_64_hexdigest

from salticid.core.crawl import Candidate
from salticid.core.fetch import FetchError
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.engine.context import RunContext
from salticid.engine.request import Request
from salticid.net import media
from salticid.page.page import content_of

# Before the next thread, so that a run that is cut short has whole threads.
_PRIORITY = 1.5
FOLDER = "attachments"
_NAME_LENGTH = 40


class AttachmentFetcher:
    """Queues attachments, and stores those that come as files."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._reader = ForumReader(context.store.db)
        self.added = 0

    def add_missing(self, forum: int) -> None:
        """Queue the files not stored yet. With a login, those refused before are tried again."""
        settings = self._context.settings
        again = settings.retry_failed or settings.http_settings.cookies is not None
        self.add(self._reader.missing_attachments(forum), None, again)

    def count_missing(self, forum: int) -> int:
        return len(set(self._reader.missing_attachments(forum)))

    def add(self, urls: Iterable[str], source: Candidate | None, again: bool = False) -> None:
        parent, depth = (source.key, source.depth + 1) if source else (None, 0)
        request = partial(Request, priority=_PRIORITY, source="attachment", again=again)
        self._context.enqueue(*(request(url, parent=parent, depth=depth) for url in urls))

    def store(self, candidate: Candidate, response: int) -> None:
        archived = self._context.store.archive.read(response)
        media_type = media.media_type(archived.header("content-type"))
        if "html" in media_type:  # a login form or an apology, in the file's place
            return
        try:
            content = content_of(archived, "file")
        except FetchError:
            return
        *_, in_post = candidate, *self._context.urls.redirected_from(candidate)
        self._put(in_post.url, content, media_type)
        self.added += 1

    def _put(self, url: str, content: bytes, media_type: str) -> None:
        """Store a file. The site cannot choose its path, and the media type decides the suffix."""
        stem = "-".join(re.findall("[A-Za-z0-9]+", Path(unquote(urlsplit(url).path)).stem))
        ending = mimetypes.guess_extension(media_type) or ".bin"
        digest = xxh3_64_hexdigest(content)
        path = f"{FOLDER}/{digest[:2]}/{digest[2:]}-{stem[:_NAME_LENGTH] or 'file'}{ending}"
        file = self._context.store.folder / path
        # Another URL may have brought the same bytes, and a kill must not leave that file cut.
        if not (file.exists() and file.stat().st_size == len(content)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        self._context.store.db.execute("REPLACE INTO attachments VALUES (?, ?)", (url, path))
