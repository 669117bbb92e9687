"""A page's forms, as `inspect` shows them."""

from collections.abc import Sequence

import click

from salticid.cli.terminal import cut
from salticid.core.text import counted
from salticid.crawlers.databases.forms.model import Field, Form

_FORMS_SHOWN = 10
_FIELDS_SHOWN = 15
_OPTIONS_SHOWN = 4


def print_forms(forms: Sequence[Form]) -> None:
    """Prints nothing for a page without forms."""
    if not forms:
        return
    click.secho(f"\nForms ({len(forms):,})", bold=True)
    # A shop's page may have a form for each product; the searches must not be crowded out.
    shown = sorted(forms, key=lambda form: not form.searchable)[:_FORMS_SHOWN]
    for form in sorted(shown, key=lambda form: form.index):
        _print_form(form)
    _print_rest(len(forms) - len(shown), "more form", "  ")


def _print_form(form: Form) -> None:
    title = click.style(f"{form.index + 1}. {form.type}", bold=True)
    click.echo(f"  {title} ({form.probability:.2f}), {_verdict(form)}")
    click.echo(f"     {form.method} {cut(form.action, 90)}")
    fields = form.inputs[:_FIELDS_SHOWN]
    labels = [cut(field.label, 24) + "*" * field.required for field in fields]
    names = [cut(field.name, 20) for field in fields]
    label_width, name_width = (max(map(len, column), default=0) for column in (labels, names))
    for field, label, name in zip(fields, labels, names, strict=True):
        row = f"{label:<{label_width}}  {name:<{name_width}}  {field.kind:<8}  {_values(field)}"
        click.echo(f"     {row.rstrip()}")
    _print_rest(len(form.inputs) - len(fields), "more field", "     ")
    if form.buttons:
        click.echo("     " + " ".join(f"[{cut(text, 24)}]" for text in form.buttons[:3]))


def _verdict(form: Form) -> str:
    if not form.searchable:
        return "never submitted"
    parts = ["the site's search box" if form.site_search else "searchable"]
    if form.relevance is not None and not form.site_search:
        parts.append(f"{'on' if form.relevance >= 0.5 else 'off'} topic ({form.relevance:.2f})")
    if form.fault:
        parts.append(f"but {form.fault}")
    return ", ".join(parts)


def _values(field: Field) -> str:
    if not field.options:
        return cut(field.value or "", 40)
    texts = [cut(option.text or option.value, 14) for option in field.options[:_OPTIONS_SHOWN]]
    rest = len(field.options) - len(texts)
    return ", ".join(filter(None, texts)) + (f" and {rest:,} more" if rest else "")


def _print_rest(count: int, noun: str, indent: str) -> None:
    if count:
        click.echo(f"{indent}and {counted(count, noun)}")
