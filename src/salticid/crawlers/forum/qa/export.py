"""The export of questions and answers."""

from collections.abc import Iterator
from typing import TypedDict

from salticid.export.base import Export, MarkdownDocument, escaped, link, paragraphs
from salticid.store.folder import Store
from salticid.store.pages import PageFilter


class QaRecord(TypedDict):
    """One record of `export qa`: a question and its best answer."""

    title: str
    question: str
    question_url: str
    answer: str | None
    answer_url: str | None
    score: float | None
    accepted: bool


def _records(store: Store, wanted: PageFilter) -> Iterator[QaRecord]:
    from salticid.crawlers.forum.qa.pairs import pairs

    return pairs(store, wanted)


def _as_text(record: QaRecord) -> str:
    answer = record["answer"] or "(none yet)"
    return f"{record['title']}\n{record['question_url']}\nQ: {record['question']}\nA: {answer}\n\n"


def _documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for record in _records(store, wanted):
        blocks = [f"# {escaped(record['title'])}", paragraphs(record["question"])]
        blocks.append(link("source", record["question_url"]))
        if record["answer"] and record["answer_url"]:
            blocks.append("## Accepted answer" if record["accepted"] else "## Best answer")
            blocks += [paragraphs(record["answer"]), link("source", record["answer_url"])]
        yield MarkdownDocument(record["title"], "\n\n".join(blocks) + "\n")


QA = Export(QaRecord, _records, _as_text, _documents)
