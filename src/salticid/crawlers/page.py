"""`Page`: a parsed page with all that the built-in crawlers can read from it."""

from functools import cached_property

from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.forum.extraction.page import ForumAwarePage


class Page(ForumAwarePage):
    """A page, as `analyze` and `extract` get it. Attributes are worked out when first read."""

    _topic: str | None = None

    @cached_property
    def relevance(self) -> float | None:
        """From 0 to 1 against the topic; 0.5 or more is relevant. None without a topic."""
        if self._topic is None:
            return None
        from salticid.crawlers.topic.topic import page_relevance

        return page_relevance(self._topic, self)

    @cached_property
    def forms(self) -> list[Form]:
        """In document order. With a topic, each has a relevance."""
        from salticid.crawlers.databases.forms.classifier import read_forms

        forms = read_forms(self.document) if self.document else []
        if self._topic and forms:
            from salticid.crawlers.databases.forms.relevance import form_relevance
            from salticid.ml.encoder import encoder_at_hand

            encoder = encoder_at_hand(self.language)
            for form in forms:
                form.relevance = form_relevance(self._topic, encoder, form, self.title, self.text)
        return forms
