"""Judging each form once, however many pages it stands on."""

from collections.abc import Mapping

from xxhash import xxh3_64_intdigest

from salticid.learn.encoder import Encoder
from salticid.learn.form_topic import form_relevance
from salticid.model.crawl import RELEVANT
from salticid.model.form import Form
from salticid.model.page import Reading
from salticid.strategy.databases.site import Site


def form_key(form: Form) -> int:
    return xxh3_64_intdigest(form.signature.encode()) >> 1


class FormJudge:
    def __init__(
        self, topic: str | None, encoder: Encoder, known: Mapping[int, float | None]
    ) -> None:
        """`known` holds the relevance of the forms of earlier runs, by key."""
        self._topic = topic
        self._encoder = encoder
        self._known = dict(known)

    def judge_page(self, forms: list[Form], page: Reading) -> list[Form]:
        """Set the relevance of a page's forms, and return those not met before."""
        new = []
        for form in forms:
            key = form_key(form)
            if key not in self._known:
                self._known[key] = self.relevance(form, page.title, page.text)
                new.append(form)
            form.relevance = self._known[key]
        return new

    def relevance(self, form: Form, title: str, text: str) -> float | None:
        if self._topic is None:
            return None
        if not form.searchable:
            return 0.0
        return form_relevance(self._topic, self._encoder, form, title, text)

    def is_database(self, form: Form, site: Site) -> bool:
        if form.relevance is not None:
            return form.searchable and form.relevance >= RELEVANT
        return form.searchable and (site.given or not form.site_search)
