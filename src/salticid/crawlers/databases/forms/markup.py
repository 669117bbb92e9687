"""A page's forms as their markup gives them, before any judgement."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from xxhash import xxh3_64_hexdigest

from salticid.core.limits import URL_LENGTH
from salticid.core.url import canonical, web_url
from salticid.crawlers.databases.forms.cues import plain_words
from salticid.crawlers.databases.forms.fields import button_text, read_fields
from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.forms.survey import Span, Survey, Words
from salticid.page.document import Document

_FORM_START = re.compile(r"<form[\s/>]", re.IGNORECASE)
_FRAME = re.compile(
    r"header|masthead|nav|menu|side ?bar|footer|widget|top ?bar|banner| aside | top | head "
)
_WRAPPER = re.compile(r" (?:has|with|no|content|layout) ")
_NAMES_A_DATABASE = re.compile(r"db|database|table|collection|catalog|index|post_type", re.I)
_ANCESTORS = 12
_RUNS_OF_A_SMALL_PAGE = 40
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
    in_frame: bool
    """Whether it stands in the header, navigation, sidebar or footer."""
    is_featured: bool
    """Whether the page seems to be there for this form."""


def read_drafts(document: Document) -> list[Draft]:
    if not _FORM_START.search(document.html):
        return []
    survey = Survey(document)
    return [_draft(document, survey, index, span) for index, span in enumerate(survey.forms)]


def _draft(document: Document, survey: Survey, index: int, span: Span) -> Draft:
    target = (span.node.attrs.get("action") or "").strip()[:URL_LENGTH]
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
    in_frame = _is_in_frame(span.node)
    form.signature = _signature(form, target, in_frame)
    return Draft(
        form,
        target,
        styling=f"{_styling(span.node)} {_styling(span.node.parent)}",
        control_styling=" ".join(_styling(control.node) for control in span.controls[:40]),
        link_text=" ".join(words.text for words in inside if words.is_link)[:_MOST_CONTEXT],
        in_frame=in_frame,
        is_featured=_is_featured(survey, span),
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


def _is_featured(survey: Survey, span: Span) -> bool:
    if len(survey.flow) - (span.end - span.start) > _RUNS_OF_A_SMALL_PAGE:
        return False
    after = [item for item in survey.flow[span.end :] if isinstance(item, Words)]
    prose = sum(len(words.text) for words in after if not words.is_link)
    return prose < _MOST_CONTEXT and not any(words.is_heading for words in after)


def _is_in_frame(form: LexborNode) -> bool:
    node: LexborNode | None = form
    for _ in range(_ANCESTORS):
        if node is None or node.tag in ("main", "article", "body"):
            break
        styling = plain_words(f"{node.tag} {_styling(node)}")
        # A wrapper of the whole page may be classed by what else the page has.
        if _FRAME.search(styling) and not _WRAPPER.search(styling):
            return True
        node = node.parent
    return False


def _signature(form: Form, target: str, in_frame: bool) -> str:
    """Values are left out: a page of results repeats the query in them, and tokens change."""
    address = canonical(form.action).partition("?")[0].removeprefix("www.")
    if in_frame and target[:1] in ("", "#", "?"):
        # It goes to whichever page shows it.
        address = address.partition("/")[0]
    parts = {f"{field.kind} {field.name}" for field in form.inputs}
    parts |= {
        f"{field.name}={field.value}"
        for field in form.fields
        if field.kind == "hidden" and _NAMES_A_DATABASE.fullmatch(field.name)
    }
    described = "\n".join([form.method, address, *sorted(parts)])
    return xxh3_64_hexdigest(described.encode(errors="replace"))
