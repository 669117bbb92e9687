"""What a control is called: by its markup if that says so, or else by the words beside it."""

from itertools import islice

from selectolax.lexbor import LexborNode

from salticid.crawlers.databases.forms.survey import Control, Span, Survey, Words
from salticid.page.layout import squeeze

_LONGEST = 80
_DECORATION = " :*：＊>»|"
_MOST_COLUMNS = 12
_REACH = 4


class Labeller:
    """Names the controls of one form."""

    def __init__(self, survey: Survey, form: Span) -> None:
        self._survey = survey
        self._form = form

    def of_box(self, control: Control) -> str:
        """The label of a text box or select, which stands before it or above it."""
        attributes = control.node.attrs
        return _tidy(
            self._declared(control)
            or _column_heading(control.node)
            or self._beside(control, -1)
            or attributes.get("placeholder")
            or attributes.get("title")
            or ""
        )

    def of_choice(self, control: Control, words_follow: bool) -> str:
        """The text of one radio button or checkbox."""
        side = 1 if words_follow else -1
        beside = self._beside(control, side) or self._beside(control, -side)
        return _tidy(self._declared(control) or beside or control.node.attrs.get("title") or "")

    def of_group(self, first: Control, words_follow: bool) -> str:
        """The question that a group of choices answers."""
        before = self._run(first, -1)[0 if words_follow else 1 :]
        return _tidy(before[0].text) if before else ""

    def has_words_after(self, control: Control) -> bool:
        return bool(self._run(control, 1))

    def _declared(self, control: Control) -> str:
        attributes = control.node.attrs
        if named := self._survey.labels_for.get(attributes.get("id") or ""):
            return named
        if control.label is not None:
            for words in self._run(control, -1) + self._run(control, 1):
                if words.label is control.label:
                    return words.text
        references = (attributes.get("aria-labelledby") or "").split()[:_REACH]
        nodes = filter(None, map(self._survey.by_id.get, references))
        return attributes.get("aria-label") or " ".join(map(_opening, nodes))

    def _beside(self, control: Control, side: int) -> str:
        for words in self._run(control, side):
            is_taken = words.label is not None and (
                words.label.attrs.get("for") in self._survey.by_id
            )
            if not is_taken and len(words.text) <= 2 * _LONGEST:
                return words.text
        return ""

    def _run(self, control: Control, side: int) -> list[Words]:
        """The words between a control and the next visible one on that side, nearest first."""
        found: list[Words] = []
        for at in range(control.at + side, control.at + side * 4 * _REACH, side):
            if not self._form.start <= at < self._form.end or len(found) == _REACH:
                break
            item = self._survey.flow[at]
            if isinstance(item, Words):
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
    return _opening(headings[cells.index(cell)])


def _cells(row: LexborNode) -> list[LexborNode]:
    children = islice(row.iter(), 2 * _MOST_COLUMNS)
    return [child for child in children if child.tag in ("td", "th")]


def _has_control(cell: LexborNode) -> bool:
    return any(node.tag in ("input", "select") for node in islice(cell.traverse(), 20))


def _opening(node: LexborNode) -> str:
    """The start of an element's text, at a cost that does not grow with the element."""
    nodes = islice(node.traverse(include_text=True), 20)
    return squeeze(" ".join((each.text_content or "")[:400] for each in nodes))


def _tidy(label: str) -> str:
    return squeeze(label).strip(_DECORATION)[:_LONGEST]
