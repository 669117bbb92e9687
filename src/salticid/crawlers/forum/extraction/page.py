"""The attributes of `Page` that come from reading it as a page of a forum."""

from functools import cached_property

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.model import Post, Template
from salticid.crawlers.forum.extraction.view import ForumView
from salticid.page.page import ParsedPage


class ForumAwarePage(ParsedPage):
    """A page that can tell its part in a forum, its posts and its pager."""

    @property
    def kind(self) -> Kind:
        """Its part in a forum, or "other"."""
        return self.forum.kind if self.forum else "other"

    @cached_property
    def posts(self) -> list[Post]:
        return self.forum.posts if self.forum else []

    @cached_property
    def pagination(self) -> list[str]:
        """The other pages of this list or thread."""
        return self.forum.pagination if self.forum else []

    def is_discussion(self) -> bool:
        """A short thread or board may well be titled "Page not found" or "Login"."""
        if self.forum is None:
            return False
        if self.kind in ("entry", "index") and self.forum.read_listing():
            return True
        is_thread = self.kind == "thread"
        return any(post.author and (is_thread or post.date or post.id) for post in self.posts)

    @cached_property
    def forum(self) -> ForumView | None:
        return ForumView(self.document, self._fetched_at) if self.document else None

    def forum_view(self, template: Template) -> ForumView | None:
        """Read the page by its site's template. `kind`, `posts` and `pagination` then follow."""
        self.forum = ForumView(self.document, self._fetched_at, template) if self.document else None
        return self.forum
