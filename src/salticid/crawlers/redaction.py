"""Taking what `remove` has erased out of a response, whether it is stored or has just come."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from salticid.core.blanking import Blanker
from salticid.core.errors import UnreadableError
from salticid.core.fetch import FetchError, Response
from salticid.core.removal import Removal
from salticid.core.url import host_of, url_key
from salticid.crawlers.forum.erasing.markup import MarkupBlanker
from salticid.crawlers.forum.erasing.tables import templates_by_host
from salticid.crawlers.forum.extraction.model import Post, post_url
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.extraction.view import ForumView
from salticid.net import media
from salticid.page.document import Document
from salticid.page.encoding import BYTE_ORDER_MARKS, to_utf8
from salticid.page.page import ParsedPage, content_of, parse
from salticid.store.folder import Store
from salticid.store.removals import Removals

_ABOUT_THE_BODY = ("content-type", "content-encoding")
_MAY_QUOTE = re.compile(r"<blockquote|quote(?!d)", re.IGNORECASE)
_SNIFFED_BYTES = 1024


class Redactor:
    """It holds plain data only, so that each worker can have a copy."""

    def __init__(
        self,
        removals: Sequence[Removal],
        templates: Mapping[str, Template],
        typed_names: Iterable[str] = (),
    ) -> None:
        self._removals = removals
        self._templates = templates
        self._typed_names = list(typed_names)
        self._blankers: dict[tuple[int, ...], Blanker] = {}

    def __call__(self, response: Response) -> Response | None:
        """The response itself if it holds nothing erased, and None if nothing of it may stay."""
        if any(removal.erases(response.url) for removal in self._removals):
            return None
        blanker = self._blanker_at(response.url)
        if blanker is None:
            return response
        try:
            kept = self._with_body_blanked(response, blanker)
        except (FetchError, UnreadableError):  # then no page is read from it either
            kept = response
        if kept is None:
            return None
        headers = [
            (name, value if name in _ABOUT_THE_BODY else blanker.without_names(value))
            for name, value in kept.headers
        ]
        kept = replace(kept, url=blanker.without_names(kept.url), headers=headers)
        return response if kept == response else kept

    def _blanker_at(self, url: str) -> Blanker | None:
        chosen = tuple(
            place
            for place, removal in enumerate(self._removals)
            if (removal.covers(url) if removal.name else removal.shown_on)
        )
        if chosen and chosen not in self._blankers:
            removals = [self._removals[place] for place in chosen]
            self._blankers[chosen] = Blanker(removals, self._typed_names)
        return self._blankers.get(chosen)

    def _with_body_blanked(self, response: Response, blanker: Blanker) -> Response | None:
        body, content_type = content_of(response, "file"), response.header("content-type") or ""
        if is_opaque(body):
            page = parse(response, ParsedPage)
            said = f"{page.title}\n{page.author}\n{page.text}"
            return None if blanker.mentions(said) else response
        media_type = media.media_type(content_type)
        is_html = "html" in media_type or (not media_type and b"<" in body[:_SNIFFED_BYTES])
        text = to_utf8(body, content_type, is_markup=is_html or media.is_xml(media_type)).decode(
            errors="replace"
        )
        key, is_named = url_key(response.url), blanker.mentions(text)
        showed_a_post = any(key in removal.shown_on for removal in self._removals)
        may_quote = host_of(response.url) in self._templates and _MAY_QUOTE.search(text)
        if not (is_named or showed_a_post or may_quote):
            return response
        blanked = self._blank_html(response, text, blanker) if is_html else blanker.blank(text)
        if blanked is None or blanked == text:
            return None if blanked is None else response
        headers = [pair for pair in response.headers if pair[0] not in _ABOUT_THE_BODY]
        named_type = "text/html" if is_html else media_type or "text/plain"
        headers.insert(0, ("content-type", f"{named_type}; charset=utf-8"))
        return replace(response, headers=headers, body=blanked.encode(errors="replace"))

    def _blank_html(self, response: Response, html: str, blanker: Blanker) -> str | None:
        """None for a page that the author wrote."""
        url, template = response.url, self._templates.get(host_of(response.url))
        view = ForumView(Document(html, url), datetime.fromisoformat(response.fetched_at), template)
        if view.kind == "other" and blanker.is_name(ParsedPage(html, url).author):
            return None

        def is_erased(post: Post) -> bool:
            # Outside a thread, only a dated text is surely a comment.
            if view.kind != "thread" and not post.date:
                return False
            link = post_url(post, url)
            return any(removal.erases_work(post.author, link) for removal in self._removals)

        markup = MarkupBlanker(view.tree, blanker)
        if not view.is_list:
            markup.blank_posts(view, is_erased)
        markup.finish()
        return view.tree.document.tree.html or "" if markup.has_changed else html


def is_opaque(body: bytes) -> bool:
    """Whether it is a PDF or another binary, which cannot be edited."""
    start = body[:_SNIFFED_BYTES]
    return b"%PDF-" in start or (b"\0" in start and not start.startswith(BYTE_ORDER_MARKS))


def redactor_of(store: Store) -> Redactor | None:
    """None if nothing was ever removed."""
    removals = Removals(store.db).all()
    return Redactor(removals, templates_by_host(store.db)) if removals else None
