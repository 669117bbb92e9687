"""What can be filled in on a search form."""

import re
from typing import NamedTuple

from salticid.crawlers.databases.forms.model import BUTTON_KINDS, Field, Form, Option, submission
from salticid.crawlers.databases.results.model import Query, QueryRequest

_MOST_BOXES = 3
_ANY = re.compile(r"\W*(?:$|(?:any|all|alle|tous|todos|either|both|select|choose|please)\b)", re.I)
_ORDER = re.compile(r"sort|order|\bdir\b|direction|layout|display|\bview\b|format|output", re.I)
_PAGE_SIZE = re.compile(
    r"per.?page|page.?size|\b_?(?:limit|rows|rpp|num|count|show|hits|size)\b|results", re.I
)
_KEYWORDS = re.compile(r"^_?(?:q|s|kw)\b|query|search|keyword|term|text|title|name", re.I)
_NOT_WORDS = re.compile(r"\b(?:zip|postcode|price|min|max|date|year|isbn|phone)", re.I)
_CLEARS = re.compile(r"reset|clear|cancel|lucky", re.I)


class Choice(NamedTuple):
    """A select, or a group of radio buttons or checkboxes."""

    name: str
    values: list[str]


class FormInputs:
    """Sorts a form's inputs into text boxes, filters and required choices."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._defaults: Query = {}
        self.filters: list[Choice] = []
        """The choices that narrow a search, and can be left open."""
        self.required: list[Choice] = []
        """The choices that cannot be left open, so that each value has to be tried."""
        for field in form.inputs:
            if field.name and len(field.options) > 1:
                self._classify(field)
        boxes = [field for field in form.inputs if field.kind == "text" and field.name]
        boxes.sort(key=_box_rank)
        self.boxes = [field.name for field in boxes[:_MOST_BOXES]]
        """The text boxes, with the likeliest to take any word first."""
        # A box may hold a prompt, or the words of the search that the page shows.
        self._defaults |= {field.name: "" for field in boxes}

    def request(self, query: Query) -> QueryRequest:
        """The request for the query's first page."""
        buttons = [field for field in self._form.fields if field.kind in BUTTON_KINDS]
        pressed = next((each for each in buttons if not _CLEARS.search(each.label)), None)
        return QueryRequest(query, 1, *submission(self._form, self._defaults | query, pressed))

    def _classify(self, field: Field) -> None:
        about = f"{field.name} {field.label}"
        values = list(dict.fromkeys(option.value for option in field.options))
        sizes = [value for value in values if value.isdecimal() and len(value) <= 4]
        if _PAGE_SIZE.search(about) and len(sizes) >= len(values) - 1 and _are_round(sizes):
            self._defaults[field.name] = max(sizes, key=int)
        elif not _ORDER.search(about):
            self._add_choice(field, values)

    def _add_choice(self, field: Field, values: list[str]) -> None:
        open_value = next((each.value for each in field.options[:2] if _is_open(each)), None)
        choice = Choice(field.name, [value for value in values if value != open_value])
        if field.required or (open_value is None and field.value is not None):
            # What the form offers first is the likeliest to work.
            choice.values.sort(key=lambda value: value != field.value)
            self._defaults[field.name] = choice.values[0] if choice.values else ""
            self.required.append(choice)
            return
        if open_value is not None:
            self._defaults[field.name] = open_value
        self.filters.append(choice)


def _is_open(option: Option) -> bool:
    """Whether choosing it restricts nothing, as with "Any" or "- select -"."""
    return not option.value or bool(_ANY.match(option.text))


def _are_round(sizes: list[str]) -> bool:
    return bool(sizes) and all(int(size) % 5 == 0 or int(size) % 12 == 0 for size in sizes)


def _box_rank(field: Field) -> tuple[bool, bool, bool]:
    about = f"{field.name} {field.label}"
    return not field.required, bool(_NOT_WORDS.search(about)), not _KEYWORDS.search(about)
