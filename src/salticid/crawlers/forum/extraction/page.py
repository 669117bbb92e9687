"""A page read as a forum's: the attributes that this gives `Page`, and the crawler's `extract`."""

import re
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.model import Post
from salticid.crawlers.forum.extraction.prefilter import may_be_forum
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.model import ExtractMeta, ForumPageData
from salticid.page.document import Document
from salticid.page.page import ParsedPage

if TYPE_CHECKING:
    from salticid.crawlers.forum.extraction.view import ForumView

_PERIOD = re.compile(r"\b(?:days?|weeks?|months?|years?|tagen?|wochen?|monate?n?|jours?|mois)\b")
_OLDER = re.compile(r"(?:show|view) older (?:items|threads|topics)|ältere \w+ anzeigen", re.I)
_ALL_TIME = re.compile(r"\b(?:all|any|beginning|alle|anfang|tou[st]|début)\b")


class ForumAwarePage(ParsedPage):
    """A page with its kind, its posts and its pager."""

    @property
    def kind(self) -> Kind:
        """For a page of a forum "entry", "index" or "thread", and otherwise "other"."""
        # A crawl that meets no forum then never imports the view, which is slow to load.
        if "forum" not in vars(self) and not (self.document and may_be_forum(self.document)):
            return "other"
        return self.forum.kind if self.forum else "other"

    @cached_property
    def posts(self) -> list[Post]:
        return self.forum.posts if self.forum else []

    @cached_property
    def pagination(self) -> list[str]:
        """The other pages of this list or thread."""
        return self.forum.pagination if self.forum else []

    def is_discussion(self) -> bool:
        """Whether the page has posts or rows, and so is no block page even if titled "Login"."""
        if self.forum is None:
            return False
        if self.forum.is_list and self.forum.rows:
            return True
        is_thread = self.kind == "thread"
        return any(post.author and (is_thread or post.date or post.id) for post in self.posts)

    def hides_comments(self) -> bool:
        view: ForumView | None = vars(self).get("forum")
        return view is not None and view.hides_comments

    @cached_property
    def forum(self) -> "ForumView | None":
        return self.forum_view(None)

    def forum_view(self, template: Template | None) -> "ForumView | None":
        """Read the page by its site's template. `kind`, `posts` and `pagination` then follow."""
        from salticid.crawlers.forum.extraction.view import ForumView

        self.forum = ForumView(self.document, self._fetched_at, template) if self.document else None
        return self.forum


def extract(page: ForumAwarePage, meta: ExtractMeta) -> ForumPageData:
    """All that the forum crawler needs of one page."""
    data = ForumPageData(page.url, page.title, page.links, page.language)
    document, view = page.document, page.forum_view(meta.template)
    if document is None or view is None:
        return data
    data.kind, data.thread_chance = view.kind, view.kind_scores["thread"]
    data.title, data.crumbs, data.pager = view.title, view.breadcrumbs, view.pager
    if meta.role != "index" or not data.is_list:
        data.posts, data.hides_comments = view.read_posts(), view.hides_comments
    if meta.role != "thread" or data.is_list:
        data.rows, data.totals = view.rows, view.totals
        data.unlinked_rows = view.unlinked_rows
        data.all_time_url = _all_time_url(document) or _older_threads_url(page)
        if data.all_time_url and data.kind == "other" and data.crumbs:
            data.kind = "index"  # with nothing recent in it
    data.learned, data.version = view.learn_template(Template()), meta.template.version()
    return data


def _all_time_url(document: Document) -> str | None:
    """If a menu limits the list to a period, the URL that chooses all time."""
    for menu in document.tree.css("select[name]"):
        options = [(option, option.text().lower()) for option in menu.css("option")]
        periods = [option for option, text in options if _PERIOD.search(text)]
        whole = [option for option, text in options if _ALL_TIME.search(text)]
        is_limited = any("selected" in each.attributes and each not in whole for each in periods)
        if len(periods) > 1 and whole and is_limited:
            choice = urlencode({menu.attrs.sget("name"): whole[-1].attrs.sget("value")})
            return f"{document.url}{'&' if '?' in document.url else '?'}{choice}"
    return None


def _older_threads_url(page: ForumAwarePage) -> str | None:
    """A link below the last recent thread that adds a parameter to this very page."""
    links = (link.url for link in page.links if _OLDER.fullmatch(link.text))
    return next((url for url in links if url.startswith(page.url) and url != page.url), None)
