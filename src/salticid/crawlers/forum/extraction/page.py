"""The attributes of `Page` that come from reading it as a page of a forum."""

from functools import cached_property
from typing import TYPE_CHECKING

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.model import Post
from salticid.crawlers.forum.extraction.prefilter import may_be_forum
from salticid.crawlers.forum.extraction.template import Template
from salticid.page.page import ParsedPage

if TYPE_CHECKING:
    from salticid.crawlers.forum.extraction.view import ForumView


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

    @cached_property
    def forum(self) -> "ForumView | None":
        return self.forum_view(None)

    def forum_view(self, template: Template | None) -> "ForumView | None":
        """Read the page by its site's template. `kind`, `posts` and `pagination` then follow."""
        from salticid.crawlers.forum.extraction.view import ForumView

        self.forum = ForumView(self.document, self._fetched_at, template) if self.document else None
        return self.forum
