"""One page, read as a page of a forum."""

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.gate import declares_thread, may_be_forum
from salticid.crawlers.forum.extraction.model import Crumb, Post, Row, Template, Totals
from salticid.page.document import Document
from salticid.page.pagination.model import Pager

if TYPE_CHECKING:
    from salticid.crawlers.forum.extraction.reader import Reader


class ForumView:
    """Each attribute is worked out when it is first read.

    Passing a template, even an empty one, says that the page is from a forum's site: its kind is
    then always judged in full.
    """

    def __init__(
        self, document: Document, fetched_at: datetime, template: Template | None = None
    ) -> None:
        self._document = document
        self._fetched_at = fetched_at
        self._template = template

    @cached_property
    def _reader(self) -> "Reader":
        from salticid.crawlers.forum.extraction.reader import Reader

        return Reader(self._document, self._fetched_at, self._template)

    @cached_property
    def kind_scores(self) -> dict[Kind, float]:
        """The probability of each kind."""
        if self._template is None:
            if not may_be_forum(self._document):
                return {"entry": 0.0, "index": 0.0, "thread": 0.0, "other": 1.0}
            if declares_thread(self._document):
                return {"entry": 0.0, "index": 0.0, "thread": 1.0, "other": 0.0}
        return self._reader.kind_scores()

    @cached_property
    def kind(self) -> Kind:
        scores = self.kind_scores
        if scores["entry"] + scores["index"] > max(scores["thread"], scores["other"]):
            return "entry" if scores["entry"] > scores["index"] else "index"
        return "thread" if scores["thread"] > scores["other"] else "other"

    @property
    def posts(self) -> list[Post]:
        """Empty unless the page is a thread."""
        return self.read_posts() if self.kind == "thread" else []

    def read_posts(self) -> list[Post]:
        """The posts whatever the page's kind, for a caller who knows it to be a thread."""
        return self._reader.thread.posts if self._reader.thread else []

    @property
    def listing(self) -> list[Row]:
        """Empty unless the page is an entry or an index."""
        return self.read_listing() if self.kind in ("entry", "index") else []

    def read_listing(self) -> list[Row]:
        """The rows whatever the page's kind, for a caller who knows it to be a list."""
        return self._reader.rows

    @property
    def pager(self) -> Pager:
        return self._reader.pager

    @property
    def pagination(self) -> list[str]:
        """The other pages of this list or thread, on any site."""
        return [link.url for link in self.pager.links]

    @property
    def title(self) -> str:
        """The thread's or board's own title, without the site's name or a page number."""
        return self._reader.title

    @property
    def breadcrumbs(self) -> list[Crumb]:
        return self._reader.breadcrumbs

    @cached_property
    def totals(self) -> Totals:
        """The counts that an entry or an index shows for all that lies below it."""
        return self._reader.totals() if self.kind in ("entry", "index") else Totals()

    def learn_template(self, template: Template | None = None) -> Template:
        """A copy of `template` (by default this view's own) with what this page teaches."""
        template = template or self._template or Template()
        return template if self.kind == "other" else self._reader.teach(template, self.kind)
