"""Telling a site's plain search box from a form that opens a database."""

import re

from salticid.core.url import host_name
from salticid.crawlers.databases.forms.cues import cues_in, plain_words
from salticid.crawlers.databases.forms.markup import Draft
from salticid.crawlers.databases.forms.model import Field, Form

_THE_SITE = re.compile(r" (?:site|website|sitesearch|blog|wiki|web|google|сайту?) |站内|サイト内")
_PLAIN = (
    "a all and any are by enter for go here keyword keywords looking now of ok on or our phrase"
    " please press quick submit term terms text the this to type what word words you your"
)
_PLAIN_WORDS = frozenset(_PLAIN.split())


def is_site_search(draft: Draft) -> bool:
    """Whether a search is one text box, in the page's frame or with no subject of its own."""
    form = draft.form
    fields = [field for field in form.inputs if not _chooses_scope(field, draft.in_frame)]
    if [field.kind for field in fields] != ["text"]:
        return False
    box = fields[0]
    prompt = " ".join([box.label, box.placeholder, *form.buttons])
    if draft.in_frame or len(fields) < len(form.inputs) or _names_the_site(form, prompt):
        return True
    return not (draft.is_featured or _names_a_subject(form, f"{prompt} {form.heading}"))


def _chooses_scope(field: Field, in_frame: bool) -> bool:
    """Whether it is a choice such as that between this site and the web."""
    if in_frame and field.options and "search" in cues_in(plain_words(field.label)):
        return True
    texts = " ".join(option.text for option in field.options)
    return 0 < len(field.options) <= 3 and bool(_THE_SITE.search(plain_words(texts)))


def _names_the_site(form: Form, prompt: str) -> bool:
    is_outsourced = any("sitesearch" in field.name for field in form.fields)
    return is_outsourced or bool(_THE_SITE.search(plain_words(prompt)))


def _names_a_subject(form: Form, prompt: str) -> bool:
    host = host_name(form.action) if form.action.startswith("http") else ""
    return any(
        word not in _PLAIN_WORDS and word not in host and "search" not in cues_in(f" {word} ")
        for word in plain_words(prompt).split()
    )
