"""Parsing a page's forms: their fields, the fields' labels, and the words around them."""

import re
from itertools import islice
from typing import NamedTuple, get_args

from selectolax.lexbor import LexborNode
from xxhash import xxh3_64_hexdigest

from salticid.core.limits import URL_LENGTH
from salticid.core.url import canonical, web_url
from salticid.crawlers.databases.forms.cues import plain_words
from salticid.crawlers.databases.forms.flow import Control, FormSpan, PageFlow, TextRun, unmarked
from salticid.crawlers.databases.forms.model import Field, FieldKind, Form, Option
from salticid.page.document import Document
from salticid.page.encoding import accepted_codec
from salticid.page.layout import squeeze

_LONGEST_LABEL = 80
_DECORATION = " :*：＊>»|"
_MOST_COLUMNS = 12
_REACH = 4
_INPUT_KINDS: dict[str, FieldKind] = {
    **{kind: kind for kind in get_args(FieldKind) if kind not in ("text", "textarea", "select")},
    **dict.fromkeys(("datetime-local", "month", "week", "time"), "date"),
    "range": "number",
}
"""By the `type` of an <input>. Any other type is text."""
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


class ParsedForm(NamedTuple):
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


def parse_forms(document: Document) -> list[ParsedForm]:
    """The page's forms as their markup gives them, not yet classified."""
    if not _FORM_START.search(document.html):
        return []
    flow = PageFlow(document)
    return [_parse_form(document, flow, index, span) for index, span in enumerate(flow.forms)]


def _parse_form(document: Document, flow: PageFlow, index: int, span: FormSpan) -> ParsedForm:
    target = (span.node.attrs.get("action") or "").strip()[:URL_LENGTH]
    method = (span.node.attrs.get("method") or "").strip().upper()
    action = document.web_url(target) if target else web_url(document.url, "")
    inside = flow.text_runs(span.start, span.end)
    previous_end = flow.forms[index - 1].end if index else 0
    before = flow.text_runs(max(previous_end, span.start - _RUNS_BEFORE), span.start)
    headings = [words.text for words in (*inside[:3], *reversed(before)) if words.is_heading]
    form = Form(
        index=index,
        action=action or document.url,
        method="POST" if method == "POST" else "GET",
        fields=_read_fields(flow, span),
        encoding=accepted_codec(span.node.attrs.get("accept-charset") or "") or document.encoding,
        heading=headings[0][:_MOST_CONTEXT] if headings else "",
        text=" ".join(words.text for words in inside)[:_MOST_TEXT],
        context=" ".join(words.text for words in before if not words.is_link)[-_MOST_CONTEXT:],
        buttons=[text for control in span.controls if (text := _button_text(control.node))],
    )
    form.fault = _fault(form, target, action is not None, method)
    in_frame = _is_in_frame(span.node)
    form.signature = _signature(form, target, in_frame)
    return ParsedForm(
        form,
        target,
        styling=f"{_styling(span.node)} {_styling(span.node.parent)}",
        control_styling=" ".join(_styling(control.node) for control in span.controls[:40]),
        link_text=" ".join(words.text for words in inside if words.is_link)[:_MOST_CONTEXT],
        in_frame=in_frame,
        is_featured=_is_featured(flow, span),
    )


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


def _is_featured(flow: PageFlow, span: FormSpan) -> bool:
    if len(flow.items) - (span.end - span.start) > _RUNS_OF_A_SMALL_PAGE:
        return False
    after = flow.text_runs(span.end)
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
    """A hash of the action and the inputs. Values are left out, since they vary by page."""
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


class _Labeller:
    """Finds the labels of one form's controls: in the markup, or else in the words beside them."""

    def __init__(self, flow: PageFlow, form: FormSpan) -> None:
        self._flow = flow
        self._form = form

    def of_box(self, control: Control) -> str:
        """The label of a text box or select, which stands before it or above it."""
        node = control.node
        label = self._declared(control) or _column_heading(node) or self._beside(control, -1)
        return _tidy(label or node.attrs.get("placeholder") or node.attrs.get("title") or "")

    def of_choices(self, controls: list[Control]) -> tuple[str, list[str]]:
        """The question that radio buttons or checkboxes answer, and the text of each."""
        words_follow = bool(self._run(controls[-1], 1))
        side, texts = 1 if words_follow else -1, []
        for control in controls:
            beside = self._beside(control, side) or self._beside(control, -side)
            title = control.node.attrs.get("title") or ""
            texts.append(_tidy(self._declared(control) or beside or title))
        if len(controls) == 1:
            return texts[0], texts
        before = self._run(controls[0], -1)[0 if words_follow else 1 :]
        return _tidy(before[0].text) if before else "", texts

    def _declared(self, control: Control) -> str:
        attributes = control.node.attrs
        if named := self._flow.labels_for.get(attributes.get("id") or ""):
            return named
        if control.label is not None:
            for words in self._run(control, -1) + self._run(control, 1):
                if words.label is control.label:
                    return words.text
        references = (attributes.get("aria-labelledby") or "").split()[:_REACH]
        nodes = filter(None, map(self._flow.by_id.get, references))
        return attributes.get("aria-label") or " ".join(map(_leading_text, nodes))

    def _beside(self, control: Control, side: int) -> str:
        for words in self._run(control, side):
            is_taken = words.label is not None and words.label.attrs.get("for") in self._flow.by_id
            if not is_taken and len(words.text) <= 2 * _LONGEST_LABEL:
                return words.text
        return ""

    def _run(self, control: Control, side: int) -> list[TextRun]:
        """The words between a control and the next visible one on that side, nearest first."""
        found: list[TextRun] = []
        for at in range(control.at + side, control.at + side * 4 * _REACH, side):
            if not self._form.start <= at < self._form.end or len(found) == _REACH:
                break
            item = self._flow.items[at]
            if isinstance(item, TextRun):
                if any(map(str.isalnum, item.text)):
                    found.append(item)
            elif (item.node.attrs.get("type") or "").lower() != "hidden":
                break
        return found


def _column_heading(node: LexborNode) -> str:
    """The cell above, where a row of bare controls stands under a row of as many labels."""
    cell = node.parent
    for _ in range(_REACH):
        if cell is not None and cell.tag != "td":
            cell = cell.parent
    if cell is None or cell.tag != "td" or (row := cell.parent) is None:
        return ""
    above = row.prev
    for _ in range(_REACH):
        if above is not None and above.tag != "tr":
            above = above.prev
    cells, headings = _cells(row), _cells(above) if above else []
    if not 1 < len(cells) == len(headings) <= _MOST_COLUMNS or cell not in cells:
        return ""
    if any(map(_has_control, headings)) or not _has_control(cells[0]):
        return ""
    return _leading_text(headings[cells.index(cell)])


def _cells(row: LexborNode) -> list[LexborNode]:
    children = islice(row.iter(), 2 * _MOST_COLUMNS)
    return [child for child in children if child.tag in ("td", "th")]


def _has_control(cell: LexborNode) -> bool:
    return any(node.tag in ("input", "select") for node in islice(cell.traverse(), 20))


def _leading_text(node: LexborNode) -> str:
    """The start of an element's text, at a cost that does not grow with the element."""
    nodes = islice(node.traverse(include_text=True), 20)
    return squeeze(" ".join((each.text_content or "")[:400] for each in nodes))


def _tidy(label: str) -> str:
    return squeeze(label).strip(_DECORATION)[:_LONGEST_LABEL]


def _read_fields(flow: PageFlow, form: FormSpan) -> list[Field]:
    labeller = _Labeller(flow, form)
    groups: dict[tuple[FieldKind, str | int], list[Control]] = {}
    for control in form.controls:
        kind = _kind_of(control.node)
        if kind and "disabled" not in control.node.attrs:
            name = control.node.attrs.get("name")
            is_grouped = kind in ("radio", "checkbox")
            key = kind, name if name and is_grouped else control.at
            groups.setdefault(key, []).append(control)
    return [_field(kind, controls, labeller) for (kind, _), controls in groups.items()]


def _kind_of(node: LexborNode) -> FieldKind | None:
    """The kind of a control. None for a button that does not submit."""
    if node.tag == "select":
        return "select"
    if node.tag == "textarea":
        return "textarea"
    declared = (node.attrs.get("type") or "").strip().lower()
    if declared in ("button", "reset"):
        return None
    if node.tag == "button":
        return "submit"
    # A box that nobody sees holds a token, or is a trap for robots that fill in everything.
    is_unseen = "display:none" in (node.attrs.get("style") or "").replace(" ", "")
    return _INPUT_KINDS.get(declared, "hidden" if is_unseen or "hidden" in node.attrs else "text")


def _button_text(node: LexborNode) -> str:
    """What a button says. Empty for any other control, and for a button that resets."""
    attributes = node.attrs
    declared = (attributes.get("type") or "").lower()
    is_button = node.tag == "button" or declared in ("submit", "image", "button")
    if declared == "reset" or not is_button:
        return ""
    shown = squeeze(node.text()) if node.tag == "button" else attributes.get("alt")
    hints = (attributes.get(name) for name in ("aria-label", "value", "title"))
    return squeeze(shown or next(filter(None, hints), ""))[:80]


def _field(kind: FieldKind, controls: list[Control], labeller: _Labeller) -> Field:
    node = controls[0].node
    attributes = node.attrs
    field = Field(
        name=attributes.get("name") or "",
        label="",
        kind=kind,
        value=unmarked(node.text() if kind == "textarea" else attributes.get("value") or ""),
        required="required" in attributes or attributes.get("aria-required") == "true",
        placeholder=squeeze(attributes.get("placeholder") or "")[:200],
    )
    if kind in ("submit", "image"):
        field.label = _button_text(node)
    elif kind in ("radio", "checkbox"):
        _add_choices(field, controls, labeller)
    elif kind != "hidden":
        field.label = labeller.of_box(controls[0])
    if kind == "select":
        _add_options(field, node)
    return field


def _add_options(field: Field, select: LexborNode) -> None:
    for node in select.traverse():
        if node.tag == "option" and "disabled" not in node.attrs:
            text = squeeze(node.text())
            value = node.attrs.get("value") or "" if "value" in node.attrs else text
            text = text or node.attrs.get("label") or ""
            field.options.append(Option(value, text, "selected" in node.attrs))
    field.multiple = "multiple" in select.attrs
    _set_default(field)
    # A drop-down list falls back on its first option, unless a disabled prompt is selected.
    falls_back = not field.multiple and select.css_first("option[selected]") is None
    if field.options and falls_back:
        field.value = field.options[0].value


def _add_choices(field: Field, controls: list[Control], labeller: _Labeller) -> None:
    field.label, texts = labeller.of_choices(controls)
    for control, text in zip(controls, texts, strict=True):
        attributes = control.node.attrs
        value = attributes.get("value") or "" if "value" in attributes else "on"
        field.options.append(Option(value, text, "checked" in attributes))
    field.multiple = field.kind == "checkbox" and len(controls) > 1
    _set_default(field)


def _set_default(field: Field) -> None:
    chosen = [option.value for option in field.options if option.selected]
    field.value = chosen[0 if field.multiple else -1] if chosen else None
