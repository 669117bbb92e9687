"""The export of questions and answers."""

from collections.abc import Iterator

from salticid.export.markdown import escaped, link, paragraphs
from salticid.export.table import Export, FieldType, MarkdownDocument, Record
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

_FIELDS: dict[str, FieldType] = {
    "title": "text",
    "question": "text",
    "question_url": "text",
    "answer": "text",
    "answer_url": "text",
    "score": "number",
    "accepted": "flag",
}


def _records(store: Store, wanted: PageFilter) -> Iterator[Record]:
    from salticid.crawlers.forum.qa.pairs import pairs

    return pairs(store, wanted)


def _as_text(record: Record) -> str:
    answer = record["answer"] or "(none yet)"
    return f"{record['title']}\n{record['question_url']}\nQ: {record['question']}\nA: {answer}\n\n"


def _documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for record in _records(store, wanted):
        blocks = [f"# {escaped(record['title'])}", paragraphs(record["question"])]
        blocks.append(link("source", record["question_url"]))
        if record["answer"]:
            blocks.append("## Accepted answer" if record["accepted"] else "## Best answer")
            blocks += [paragraphs(record["answer"]), link("source", record["answer_url"])]
        yield MarkdownDocument(record["title"], "\n\n".join(blocks) + "\n")


EXPORTS = {"qa": Export(_FIELDS, _records, _as_text, _documents)}
