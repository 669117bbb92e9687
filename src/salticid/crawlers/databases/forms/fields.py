"""A form's controls as fields, with the values that a browser would send."""

from selectolax.lexbor import LexborNode

from salticid.crawlers.databases.forms.labels import Labeller
from salticid.crawlers.databases.forms.model import Field, FieldKind, Option
from salticid.crawlers.databases.forms.survey import Control, Span, Survey, unmarked
from salticid.page.layout import squeeze

_INPUT_KINDS: dict[str, FieldKind] = {
    "number": "number",
    "range": "number",
    "date": "date",
    "datetime-local": "date",
    "month": "date",
    "week": "date",
    "time": "date",
    "email": "email",
    "tel": "tel",
    "password": "password",
    "file": "file",
    "radio": "radio",
    "checkbox": "checkbox",
    "hidden": "hidden",
    "submit": "submit",
    "image": "image",
}


def read_fields(survey: Survey, form: Span) -> list[Field]:
    labeller = Labeller(survey, form)
    groups: dict[tuple[FieldKind, str | int], list[Control]] = {}
    for control in form.controls:
        kind = _kind_of(control.node)
        if kind and "disabled" not in control.node.attrs:
            name = control.node.attrs.get("name")
            is_grouped = kind in ("radio", "checkbox")
            groups.setdefault((kind, name if name and is_grouped else control.at), []).append(
                control
            )
    return [_field(kind, controls, labeller) for (kind, _), controls in groups.items()]


def _kind_of(node: LexborNode) -> FieldKind | None:
    """None for a button that does not submit."""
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


def button_text(node: LexborNode) -> str:
    """What a button says. Empty for any other control, and for a button that resets."""
    attributes = node.attrs
    declared = (attributes.get("type") or "").lower()
    if declared == "reset" or not (
        node.tag == "button" or declared in ("submit", "image", "button")
    ):
        return ""
    shown = squeeze(node.text()) if node.tag == "button" else attributes.get("alt")
    hints = (attributes.get(name) for name in ("aria-label", "value", "title"))
    return squeeze(shown or next(filter(None, hints), ""))[:80]


def _field(kind: FieldKind, controls: list[Control], labeller: Labeller) -> Field:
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
        field.label = button_text(node)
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


def _add_choices(field: Field, controls: list[Control], labeller: Labeller) -> None:
    words_follow = labeller.has_words_after(controls[-1])
    for control in controls:
        attributes = control.node.attrs
        value = attributes.get("value") or "" if "value" in attributes else "on"
        text = labeller.of_choice(control, words_follow)
        field.options.append(Option(value, text, "checked" in attributes))
    is_alone = len(controls) == 1
    field.label = (
        field.options[0].text if is_alone else labeller.of_group(controls[0], words_follow)
    )
    field.multiple = field.kind == "checkbox" and not is_alone
    _set_default(field)


def _set_default(field: Field) -> None:
    chosen = [option.value for option in field.options if option.selected]
    field.value = chosen[0 if field.multiple else -1] if chosen else None
