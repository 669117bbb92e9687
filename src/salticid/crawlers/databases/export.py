"""The exports of forms and of records."""

from collections.abc import Iterator
from typing import TypedDict, cast

from msgspec.structs import asdict

from salticid.core.crawl import RELEVANT
from salticid.core.text import content_hash, one_line
from salticid.crawlers.databases.forms.model import Field
from salticid.crawlers.databases.store import FormRow, Forms
from salticid.export.base import Export, MarkdownDocument, escaped, link
from salticid.export.common import ItemRecord, item_record, record_text, records_markdown
from salticid.store.folder import Store
from salticid.store.pages import Item, PageFilter
from salticid.store.records import RecordRow, Records

_OPTIONS_SHOWN = 12


class OptionRecord(TypedDict):
    """One choice that a form's field offers."""

    value: str
    text: str


class FieldRecord(TypedDict):
    """One field of a form."""

    name: str
    label: str
    kind: str
    required: bool
    options: list[OptionRecord]


class FormRecord(TypedDict):
    """One record of `export forms`."""

    id: int
    page_url: str
    title: str
    action: str
    method: str
    type: str
    searchable: bool
    relevance: float | None
    relevant: bool | None
    fields: list[FieldRecord]
    pages: int
    records: int
    harvest: str | None
    harvest_detail: str | None
    fetched_at: str
    gone_at: str | None
    hash: str
    changed_at: str


def form_record(row: FormRow) -> FormRecord:
    values = asdict(row.form) | row._asdict()
    values["relevant"] = None if row.relevance is None else row.relevance >= RELEVANT
    values["fields"] = [_field(field) for field in row.form.inputs]
    values["hash"] = content_hash(row.title, values["action"], values["method"], values["fields"])
    return cast(FormRecord, {name: values[name] for name in FormRecord.__annotations__})


def _field(field: Field) -> FieldRecord:
    """Values and hidden fields are left out, since they may hold a login's tokens or details."""
    return {
        "name": field.name,
        "label": field.label,
        "kind": field.kind,
        "required": field.required,
        "options": [{"value": each.value, "text": each.text} for each in field.options],
    }


def result_record(form: FormRow, row: RecordRow) -> ItemRecord:
    return item_record(row, "forms", form.form.action)


def _forms(store: Store, wanted: PageFilter) -> Iterator[FormRecord]:
    for row in Forms(store.db).rows(wanted.min_relevance):
        if wanted.admits("form", Item(row.id, row.page_url, row.changed_at)):
            yield form_record(row)


def _field_lines(form: FormRecord) -> Iterator[str]:
    for field in form["fields"]:
        options = [option["text"] for option in field["options"]]
        shown = ", ".join(options[:_OPTIONS_SHOWN]) + (", …" if options[_OPTIONS_SHOWN:] else "")
        line = f"{field['label'] or field['name']} ({field['kind']})"
        yield one_line(f"{line}: {shown}" if shown else line)


def _form_summary(form: FormRecord) -> str:
    return f"{form['type']} form: {form['method']} {form['action']}"


def _form_text(form: FormRecord) -> str:
    fields = "".join(f"  {line}\n" for line in _field_lines(form))
    return f"{form['title']}\n{form['page_url']}\n{_form_summary(form)}\n{fields}\n"


def _form_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for form in _forms(store, wanted):
        title = form["title"] or form["page_url"]
        fields = "".join(f"- {escaped(line)}\n" for line in _field_lines(form))
        heading = f"# {link(title, form['page_url'])}"
        yield MarkdownDocument(title, f"{heading}\n\n{escaped(_form_summary(form))}\n\n{fields}")


def _rows_of(store: Store, form: FormRow, wanted: PageFilter) -> Iterator[RecordRow]:
    return (row for row in Records(store.db).of_form(form.id) if wanted.admits("record", row.item))


def _records(store: Store, wanted: PageFilter) -> Iterator[ItemRecord]:
    for form in Forms(store.db).rows(wanted.min_relevance):
        for row in _rows_of(store, form, wanted):
            yield result_record(form, row)


def _record_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    """One document for each database."""
    for form in Forms(store.db).rows(wanted.min_relevance):
        if records := records_markdown(_rows_of(store, form, wanted)):
            title = form.title or form.page_url
            yield MarkdownDocument(title, f"# {link(title, form.page_url)}\n\n{records}")


FORMS = Export(FormRecord, _forms, _form_text, _form_documents)
RECORDS = Export(ItemRecord, _records, record_text, _record_documents)
