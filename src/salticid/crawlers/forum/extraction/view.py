"""`ForumView`: what can be read from a page as a page of a forum."""

from datetime import datetime
from functools import cached_property

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.bodies import BodyColumn, rank_columns
from salticid.crawlers.forum.extraction.dates import DateOrder
from salticid.crawlers.forum.extraction.headings import read_breadcrumbs, read_title
from salticid.crawlers.forum.extraction.kinds import classify
from salticid.crawlers.forum.extraction.listing import (
    Table,
    count_unlinked_rows,
    find_tables,
    read_rows,
    read_totals,
)
from salticid.crawlers.forum.extraction.model import Crumb, Post, Row, Totals
from salticid.crawlers.forum.extraction.page_stats import PageStats
from salticid.crawlers.forum.extraction.posts import PostExtractor, PostSource
from salticid.crawlers.forum.extraction.prefilter import declares_thread, may_be_forum
from salticid.crawlers.forum.extraction.template import Template
from salticid.page.boxes.tree import BoxTree
from salticid.page.document import Document
from salticid.page.pagination.links import Pager
from salticid.page.pagination.pager import read_pager


class ForumView:
    """A page's kind, posts, rows, pager and title, each worked out when it is first read.

    Passing a template, even an empty one, says that the page is from a forum's site. The prefilter
    is then skipped.
    """

    def __init__(
        self, document: Document, fetched_at: datetime, template: Template | None = None
    ) -> None:
        self._document = document
        self._fetched_at = fetched_at
        self._template = template or Template()
        self._is_on_forum = template is not None

    @cached_property
    def kind_scores(self) -> dict[Kind, float]:
        """The probability of each kind."""
        if not self._is_on_forum:
            if not may_be_forum(self._document):
                return {"entry": 0.0, "index": 0.0, "thread": 0.0, "other": 1.0}
            if declares_thread(self._document):
                return {"entry": 0.0, "index": 0.0, "thread": 1.0, "other": 0.0}
        return classify(self.stats, self._columns, self.tables, self.breadcrumbs, self._is_on_forum)

    @cached_property
    def kind(self) -> Kind:
        scores = self.kind_scores
        if scores["entry"] + scores["index"] > max(scores["thread"], scores["other"]):
            return "entry" if scores["entry"] > scores["index"] else "index"
        return "thread" if scores["thread"] > scores["other"] else "other"

    @property
    def is_list(self) -> bool:
        return self.kind in ("entry", "index")

    @property
    def posts(self) -> list[Post]:
        """Empty unless the page is a thread."""
        return self.read_posts() if self.kind == "thread" else []

    def read_posts(self) -> list[Post]:
        """The posts whatever the page's kind, for a caller who knows it to be a thread."""
        return self._extractor.posts if self._extractor else []

    def post_sources(self) -> list[PostSource]:
        return self._extractor.sources if self._extractor else []

    @cached_property
    def rows(self) -> list[Row]:
        """The rows whatever the page's kind, for a caller who knows it to be a list."""
        return read_rows(self.stats, self.tables, self._date_order)

    @property
    def unlinked_rows(self) -> int:
        return sum(count_unlinked_rows(self.stats, table) for table in self.tables)

    @property
    def hides_comments(self) -> bool:
        """False until the posts have been read."""
        extractor: PostExtractor | None = vars(self).get("_extractor")
        return extractor is not None and extractor.hides_comments

    @cached_property
    def pager(self) -> Pager:
        return read_pager(self.tree)

    @property
    def pagination(self) -> list[str]:
        """The other pages of this list or thread, on any site."""
        return [link.url for link in self.pager.links]

    @cached_property
    def title(self) -> str:
        """The thread's or board's own title, without the site's name or a page number."""
        return read_title(self.tree, self.breadcrumbs)

    @cached_property
    def breadcrumbs(self) -> list[Crumb]:
        return read_breadcrumbs(self.tree)

    @cached_property
    def totals(self) -> Totals:
        """The counts that an entry or an index shows for all that lies below it."""
        return read_totals(self.tree, self.tables) if self.is_list or self.tables else Totals()

    def learn_template(self, template: Template | None = None) -> Template:
        """A copy of `template` (by default this view's own) with what this page adds to it."""
        template = template or self._template
        if self.kind != "other":
            template = template.merged(Template(day_first=self._date_order.votes))
        if self.kind == "thread" and self._extractor:
            template = template.merged(self._extractor.page_template())
        return template

    @cached_property
    def tree(self) -> BoxTree:
        return BoxTree(self._document)

    @cached_property
    def stats(self) -> PageStats:
        return PageStats(self.tree, self._fetched_at)

    @cached_property
    def tables(self) -> list[Table]:
        return find_tables(self.stats)

    @cached_property
    def _date_order(self) -> DateOrder:
        site_votes = self._template.day_first
        return DateOrder(self.stats.page_dates, site_votes, self.tree.language, self._fetched_at)

    @cached_property
    def _columns(self) -> list[BodyColumn]:
        return rank_columns(self.stats, self._template)

    @cached_property
    def _extractor(self) -> PostExtractor | None:
        if not self._columns:
            return None
        return PostExtractor(self.stats, self._columns, self._date_order, self._template)
