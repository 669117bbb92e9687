"""The steps of reading a forum page, each taken at most once."""

from datetime import datetime
from functools import cached_property

import numpy as np

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.bodies import WEIGHTS_FILE, Column, rank_columns
from salticid.crawlers.forum.extraction.breadcrumbs import read_breadcrumbs
from salticid.crawlers.forum.extraction.heading import read_title, read_totals
from salticid.crawlers.forum.extraction.kinds import KINDS, describe_page
from salticid.crawlers.forum.extraction.listing import read_rows
from salticid.crawlers.forum.extraction.model import Crumb, Row, Template, Totals
from salticid.crawlers.forum.extraction.posts import Thread
from salticid.crawlers.forum.extraction.stamps import Calendar
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.crawlers.forum.extraction.tables import Table, find_tables
from salticid.crawlers.forum.extraction.template import with_date_votes, with_thread
from salticid.crawlers.forum.extraction.wording import is_empty_board
from salticid.ml.network import load_networks
from salticid.page.boxes.tree import BoxTree
from salticid.page.document import Document
from salticid.page.pagination.model import Pager
from salticid.page.pagination.pager import read_pager

_FAMILIAR_THREAD_BONUS = 4.0
_ON_FORUM_BONUS = 0.5
_EMPTY_BOARD_BONUS = 3.5


class Reader:
    def __init__(self, document: Document, now: datetime, template: Template | None) -> None:
        self.layout = BoxTree(document)
        self._now = now
        self._template = template or Template()
        self._on_forum = template is not None

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.layout, self._now)

    @cached_property
    def calendar(self) -> Calendar:
        site_votes = self._template.day_first
        return Calendar(self.survey.stamps, site_votes, self.layout.language, self._now)

    @cached_property
    def columns(self) -> list[Column]:
        return rank_columns(self.survey, self._template)

    @cached_property
    def tables(self) -> list[Table]:
        return find_tables(self.survey)

    @cached_property
    def thread(self) -> Thread | None:
        if not self.columns:
            return None
        return Thread(self.survey, self.columns, self.calendar, self._template)

    @cached_property
    def rows(self) -> list[Row]:
        return read_rows(self.survey, self.tables, self.calendar)

    @cached_property
    def pager(self) -> Pager:
        return read_pager(self.layout)

    @cached_property
    def breadcrumbs(self) -> list[Crumb]:
        return read_breadcrumbs(self.layout)

    @cached_property
    def title(self) -> str:
        return read_title(self.layout, self.breadcrumbs)

    def totals(self) -> Totals:
        rows = [row for table in self.tables if len(table.rows) > 1 for row in table.rows]
        return read_totals(self.layout, rows)

    def kind_scores(self) -> dict[Kind, float]:
        features = describe_page(self.survey, self.columns, self.tables, self.breadcrumbs)
        logits = load_networks(WEIGHTS_FILE)["kinds"].logits([features])[0]
        if self.columns and self.columns[0].frames[0].around(self.survey.names):
            logits[KINDS.index("thread")] += _FAMILIAR_THREAD_BONUS * self.columns[0].familiarity
        logits[KINDS.index("other")] -= _ON_FORUM_BONUS * self._on_forum
        if self.breadcrumbs and is_empty_board(self.survey):
            logits[KINDS.index("index")] += _EMPTY_BOARD_BONUS
        odds = np.exp(logits - logits.max())
        return dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True))

    def teach(self, template: Template, kind: Kind) -> Template:
        template = with_date_votes(template, self.calendar.votes)
        return with_thread(template, self.thread) if kind == "thread" and self.thread else template
