"""Judging each form once, however many pages it stands on."""

from collections.abc import Mapping

from xxhash import xxh3_64_intdigest

from salticid.core.crawl import RELEVANT
from salticid.core.page import PageContent
from salticid.crawlers.databases.discovery.classifier import SiteClassifier
from salticid.crawlers.databases.discovery.learner import chance_of, log_odds
from salticid.crawlers.databases.discovery.site import Site
from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.forms.relevance import form_relevance
from salticid.ml.encoder import Encoder

_SURE_FOR, _SURE_AGAINST = 2.5, 4.0
"""The most log odds that a form's few words count for."""


def form_key(form: Form) -> int:
    return xxh3_64_intdigest(form.signature.encode()) >> 1


def is_search(form: Form) -> bool:
    """Whether it takes a query. Lone checkboxes only set how something is shown."""
    takes_query = any(field.kind != "checkbox" or field.options[1:] for field in form.inputs)
    return form.searchable and takes_query


class FormJudge:
    def __init__(
        self,
        topic: str | None,
        encoder: Encoder,
        classifier: SiteClassifier,
        known: Mapping[int, float | None],
    ) -> None:
        """`known` holds the relevance of the forms of earlier runs, by key."""
        self._topic = topic
        self._encoder = encoder
        self._classifier = classifier
        self._known = dict(known)

    def judge_page(self, forms: list[Form], page: PageContent, site: Site) -> list[Form]:
        """Set the relevance of a page's forms, and return those not met before."""
        new = []
        for form in forms:
            key = form_key(form)
            if key not in self._known:
                self.rejudge(form, page, site)
                new.append(form)
            form.relevance = self._known[key]
        return new

    def rejudge(self, form: Form, page: PageContent, site: Site) -> None:
        form.relevance = self._known[form_key(form)] = self._relevance(form, page, site)

    def _relevance(self, form: Form, page: PageContent, site: Site) -> float | None:
        """By the form's own words, and by the site that it stands on."""
        if self._topic is None:
            return None
        if not is_search(form) or form.site_search:
            return 0.0
        own = form_relevance(self._topic, self._encoder, form, page.title, page.text)
        odds = min(log_odds(own, _SURE_AGAINST), _SURE_FOR) + self._classifier.standing(site, page)
        return round(chance_of(odds), 4)

    def is_database(self, form: Form, site: Site) -> bool:
        if form.relevance is not None:
            return form.relevance >= RELEVANT
        return is_search(form) and (site.given or not form.site_search)
