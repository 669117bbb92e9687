"""`Form`, `Field` and `Option`, and the request that submitting a form makes."""

from typing import Literal
from urllib.parse import urlencode

from msgspec import Struct
from xxhash import xxh3_64_intdigest

FormType = Literal[
    "search",
    "login",
    "registration",
    "password/login recovery",
    "contact/comment",
    "join mailing list",
    "order/add to cart",
    "other",
]

FieldKind = Literal[
    "text",
    "number",
    "date",
    "email",
    "tel",
    "password",
    "file",
    "textarea",
    "select",
    "radio",
    "checkbox",
    "hidden",
    "submit",
    "image",
]
"""`text` covers search boxes too, and `image` is a picture that submits the form."""

BUTTON_KINDS = ("submit", "image")


class Option(Struct, gc=False):
    """One choice of a select, or one of a group of radio buttons or checkboxes."""

    value: str
    text: str
    selected: bool = False


class Field(Struct):
    """A control. Radio buttons or checkboxes that share a name are one field."""

    name: str
    """Empty for a control with no name, which a browser does not send."""
    label: str
    kind: FieldKind
    value: str | None = ""
    """What a browser sends if the field is left alone. None if it sends nothing."""
    options: list[Option] = []
    required: bool = False
    multiple: bool = False
    """Whether several options can be chosen at once."""
    placeholder: str = ""


class Form(Struct):
    """One form, as one page shows it."""

    index: int
    """Its place among the page's <form> elements."""
    action: str
    """Absolute, without a fragment. With GET, the fields replace its query."""
    method: Literal["GET", "POST"]
    fields: list[Field]
    """In document order, hidden fields and submit buttons too. Disabled ones are left out."""
    type: FormType = "other"
    probability: float = 0.0
    """The classifier's confidence in `type`."""
    searchable: bool = False
    """Whether it is a search, and nothing suggests that submitting it would act."""
    site_search: bool = False
    """Whether it is a site's plain search box, which says nothing of what it searches."""
    heading: str = ""
    """Its own first heading, or the one just above it."""
    text: str = ""
    """The words inside it, without options and buttons."""
    context: str = ""
    """The words just before it."""
    buttons: list[str] = []
    signature: str = ""
    """The same on every page of a site that shows this form."""
    fault: str | None = None
    """Why it cannot be submitted, if it cannot. Without a web address, `action` is the page's."""
    relevance: float | None = None
    """From 0 to 1 against a topic; 0.5 or more is on it. None until it is judged."""
    encoding: str = "utf-8"
    """The codec that it is sent in."""

    @property
    def inputs(self) -> list[Field]:
        """The fields that a visitor fills in."""
        return [field for field in self.fields if field.kind not in ("hidden", *BUTTON_KINDS)]


def form_key(form: Form) -> int:
    """The signature as a number that SQLite can store."""
    return xxh3_64_intdigest(form.signature.encode()) >> 1


def submission(form: Form, query: dict[str, str], pressed: Field | None) -> tuple[str, str | None]:
    """What a browser sends when the query is filled in and the button is pressed."""
    pairs: list[tuple[str, str]] = []
    for field in form.fields:
        if not field.name or (field.kind in BUTTON_KINDS and field is not pressed):
            continue
        if field.kind == "image":
            pairs += [(f"{field.name}.x", "1"), (f"{field.name}.y", "1")]
        elif field.name in query and field.kind != "hidden":
            pairs.append((field.name, query[field.name]))
        elif field.multiple:
            pairs += [(field.name, each.value) for each in field.options if each.selected]
        elif field.value is not None:
            pairs.append((field.name, field.value))
    data = urlencode(pairs, encoding=form.encoding, errors="xmlcharrefreplace")
    if form.method == "POST":
        return form.action, data
    return f"{form.action.partition('?')[0]}?{data}", None
