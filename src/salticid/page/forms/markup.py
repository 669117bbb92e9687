"""A page's forms as their markup gives them, before any judgement."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from xxhash import xxh3_64_hexdigest

from salticid.model.form import Form
from salticid.model.url import canonical, web_url
from salticid.page.document import MAX_URL_LENGTH, Document
from salticid.page.forms.fields import button_text, read_fields
from salticid.page.forms.survey import Span, Survey, Words

_FORM_START = re.compile(r"<form[\s/>]", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_MOST_TEXT = 2000
_MOST_CONTEXT = 200
_RUNS_BEFORE = 6


class Draft(NamedTuple):
    """A form, and what its markup says that a visitor does not see."""

    form: Form
    target: str
    """The action as it is written."""
    styling: str
    """The ids, classes and roles of the form and its parent."""
    control_styling: str
    link_text: str


def read_drafts(document: Document) -> list[Draft]:
    if not _FORM_START.search(document.html):
        return []
    survey = Survey(document)
    return [_draft(document, survey, index, span) for index, span in enumerate(survey.forms)]


def _draft(document: Document, survey: Survey, index: int, span: Span) -> Draft:
    target = (span.node.attrs.get("action") or "").strip()[:MAX_URL_LENGTH]
    method = (span.node.attrs.get("method") or "").strip().upper()
    action = web_url(document.base_url if target else document.url, target)
    inside = [item for item in survey.flow[span.start : span.end] if isinstance(item, Words)]
    before = _words_before(survey, span, survey.forms[index - 1].end if index else 0)
    headings = [words.text for words in (*inside[:3], *reversed(before)) if words.is_heading]
    form = Form(
        index=index,
        action=action or document.url,
        method="POST" if method == "POST" else "GET",
        fields=read_fields(survey, span),
        heading=headings[0][:_MOST_CONTEXT] if headings else "",
        text=" ".join(words.text for words in inside)[:_MOST_TEXT],
        context=" ".join(words.text for words in before if not words.is_link)[-_MOST_CONTEXT:],
        buttons=[text for control in span.controls if (text := button_text(control.node))],
    )
    form.fault = _fault(form, target, action is not None, method)
    form.signature = _signature(form, document.url)
    return Draft(
        form,
        target,
        styling=f"{_styling(span.node)} {_styling(span.node.parent)}",
        control_styling=" ".join(_styling(control.node) for control in span.controls[:40]),
        link_text=" ".join(words.text for words in inside if words.is_link)[:_MOST_CONTEXT],
    )


def _words_before(survey: Survey, span: Span, limit: int) -> list[Words]:
    items = survey.flow[max(limit, span.start - _RUNS_BEFORE) : span.start]
    return [item for item in items if isinstance(item, Words)]


def _styling(node: LexborNode | None) -> str:
    if node is None:
        return ""
    names = ("id", "class", "role", "title") + (("name",) if node.tag == "form" else ())
    hints = [node.attrs.get(name) for name in names]
    hints.append((node.attrs.get("src") or "").rpartition("/")[2])
    hints.append("search" if node.attrs.get("type") == "search" else "")
    return " ".join(hint[:80] for hint in hints if hint)


def _fault(form: Form, target: str, has_address: bool, method: str) -> str | None:
    if target.lower().startswith("javascript:") or method == "DIALOG":
        return "only a script can submit it"
    if not has_address:
        return "its action is not a web address"
    if not any(field.name for field in form.inputs):
        return "it has no named field to fill in"
    return None


def _signature(form: Form, page_url: str) -> str:
    """Values are left out, since a page of results repeats the query in them."""
    address = canonical(form.action).partition("?")[0].removeprefix("www.")
    names = sorted({f"{field.kind} {field.name}" for field in form.inputs})
    if address == canonical(page_url).partition("?")[0].removeprefix("www."):
        address = _NUMBER.sub("0", address)
    return xxh3_64_hexdigest("\n".join([form.method, address, *names]).encode(errors="replace"))
