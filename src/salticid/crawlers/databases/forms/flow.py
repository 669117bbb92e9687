"""Which controls and which words belong to each form.

Old pages open a form between the rows of a table, or close it in another cell. The parser then
puts the controls outside the <form> element, and a browser goes by their place in the source. The
tree forgets that place, so a copy of the page is parsed in which each control carries it.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from salticid.page.document import Document
from salticid.page.layout import HEADINGS, squeeze

_PLACE = "data-source-place"
_FORM_TAG = re.compile(r"<(?:/?form|input|select|textarea|button)(?=[\s/>])", re.IGNORECASE)
# `<!…>` is read as a comment, and unlike `<!--…-->` it cannot end a comment that surrounds it.
_END_MARK = re.compile(r"<!--/form (\d{1,12})-->")
_MARKS = re.compile(rf"<!/form \d+>| {_PLACE}=\d+ ")
_CONTROLS = frozenset({"input", "select", "textarea", "button"})
_UNSEEN = frozenset({"script", "style", "svg", "template", "title", "datalist", "iframe"})
_INLINE = frozenset({"a", "abbr", "b", "big", "em", "font", "i", "nobr", "small", "span", "strong"})


@dataclass(slots=True)
class TextRun:
    """A run of text that no line break, cell or control interrupts."""

    text: str
    label: LexborNode | None
    is_heading: bool
    is_link: bool


@dataclass(slots=True)
class Control:
    """An input, select, textarea or button. `place` is its offset in the source."""

    node: LexborNode
    at: int
    """Its index among the flow's items."""
    place: int
    label: LexborNode | None
    ancestor: "FormSpan | None"


@dataclass(slots=True)
class FormSpan:
    """A form: the part of the flow from `start` up to `end`, and the controls that it owns."""

    node: LexborNode
    place: int
    start: int
    end: int
    controls: list[Control] = field(default_factory=list)


@dataclass(slots=True)
class _Open:
    """An element that the walk is inside, and what its content inherits."""

    node: LexborNode
    form: FormSpan | None = None
    label: LexborNode | None = None
    is_heading: bool = False
    is_link: bool = False


class PageFlow:
    """A page as one flow of words and controls, and its forms."""

    def __init__(self, document: Document) -> None:
        self.items: list[TextRun | Control] = []
        self.forms: list[FormSpan] = []
        self.by_id: dict[str, LexborNode] = {}
        self.labels_for: dict[str, str] = {}
        """The text of the <label> that names each id."""
        self._ends: list[int] = []
        self._current: FormSpan | None = None
        self._run: TextRun | None = None
        self._tree = Document(_FORM_TAG.sub(_mark, document.html), document.url).tree
        if self._tree.root is not None:
            self._walk(self._tree.root)
        self._assign_controls()

    def text_runs(self, start: int, end: int | None = None) -> list[TextRun]:
        return [item for item in self.items[start:end] if isinstance(item, TextRun)]

    def _walk(self, root: LexborNode) -> None:
        opened, node = [_Open(root)], root.first_child
        while opened:
            if node is None:
                node = opened.pop().node
                if node.tag not in _INLINE:
                    self._run = None
            elif (text := node.text_content) is not None:
                self._add_text(text, opened[-1])
            elif inside := self._enter(node, opened[-1]):
                opened.append(inside)
                node = node.first_child
                continue
            node = node.next
        self._close_form()
        for run in self.text_runs(0):
            run.text = squeeze(run.text)
            if run.label is not None and (target := run.label.attrs.get("for")):
                known = self.labels_for.get(target, "")
                self.labels_for[target] = f"{known} {run.text}"[:200].strip()

    def _add_text(self, text: str, around: _Open) -> None:
        if self._run is not None and self._run.is_link == around.is_link:
            self._run.text += text if len(self._run.text) < 2000 else ""
        elif text.strip():
            self._run = TextRun(text[:2000], around.label, around.is_heading, around.is_link)
            self.items.append(self._run)

    def _enter(self, node: LexborNode, around: _Open) -> _Open | None:
        """Record a node. Returns None if there is nothing to read inside it."""
        tag = node.tag or "-comment"
        if tag == "-comment":
            if mark := _END_MARK.fullmatch(node.html or ""):
                self._ends.append(int(mark[1]))
                self._close_form()
            return None
        if tag in _UNSEEN:
            return None
        if tag not in _INLINE:
            self._run = None
        if name := node.id:
            self.by_id.setdefault(name, node)
        if tag in _CONTROLS:
            control = Control(node, len(self.items), _place(node), around.label, around.form)
            self.items.append(control)
            return None
        if tag == "form":
            self._close_form()
            self._current = FormSpan(node, _place(node), len(self.items), len(self.items))
            self.forms.append(self._current)
        return _Open(
            node,
            self._current if tag == "form" else around.form,
            node if tag == "label" else around.label,
            around.is_heading or tag in HEADINGS or tag in ("legend", "caption"),
            around.is_link or tag == "a",
        )

    def _close_form(self) -> None:
        if self._current:
            self._current.end = len(self.items)
        self._current = self._run = None

    def _assign_controls(self) -> None:
        self._ends.sort()
        forms = sorted(self.forms, key=lambda form: form.place)
        starts = [form.place for form in forms]
        named = {form.node.id: form for form in reversed(self.forms)}
        for control in self.items:
            if isinstance(control, TextRun):
                continue
            owner = control.ancestor
            if name := control.node.attrs.get("form"):
                owner = named.get(name)
            elif before := bisect_right(starts, control.place):
                last = forms[before - 1]
                if bisect_left(self._ends, last.place) == bisect_left(self._ends, control.place):
                    owner = last
            if owner:
                owner.controls.append(control)
        for form in forms:
            form.controls.sort(key=lambda control: control.place)


def unmarked(value: str) -> str:
    """A field's value as the page gave it, though it may itself hold the markup of a form."""
    return _MARKS.sub("", value) if "<" in value else value


def _mark(tag: re.Match[str]) -> str:
    if tag[0][1] == "/":
        return f"<!/form {tag.start()}>{tag[0]}"
    return f"{tag[0]} {_PLACE}={tag.start()} "


def _place(node: LexborNode) -> int:
    place = node.attrs.get(_PLACE) or ""
    return int(place) if place.isdecimal() and len(place) < 12 else 0
