"""Form types on domains that the classifier has not seen: ten folds, by domain.

    python benchmarks/form_types.py DATA

DATA is as for `training/train_form_types.py`. With FORM_DATA set to that folder, `analyze` gives
the same held-out readings to a scorer.
"""

import argparse
import json
import os
import sys
import zlib
from collections import Counter
from functools import cache
from pathlib import Path
from types import SimpleNamespace

sys.path.append(str(Path(__file__).parents[1] / "training"))

from train_form_types import Example, database_forms, labelled_forms, records, train

from salticid.crawlers.databases.forms.classifier import FormClassifier, classify
from salticid.crawlers.databases.forms.parser import parse_forms
from salticid.page.document import Document

FOLDS = 10


def fold_of(domain: str) -> int:
    return zlib.crc32(domain.encode()) % FOLDS


@cache
def examples(data: Path) -> list[Example]:
    return labelled_forms(data) + database_forms(data)


@cache
def classifier_without(data: Path, fold: int) -> FormClassifier:
    return train([example for example in examples(data) if fold_of(example.domain) != fold])


@cache
def domains(data: Path) -> dict[str, str]:
    pages = records(data / "forms") + records(data / "form-domains")
    return {page["url"]: page["domain"] for page in pages}


def held_out_forms(data: Path, html: str, url: str) -> list:
    classifier = classifier_without(data, fold_of(domains(data)[url]))
    return [classify(parsed, classifier) for parsed in parse_forms(Document(html, url))]


def analyze(html: str, url: str, topic: str | None = None) -> SimpleNamespace:
    return SimpleNamespace(forms=held_out_forms(Path(os.environ["FORM_DATA"]), html, url))


def main() -> None:
    parser = argparse.ArgumentParser(description="Cross-validate the classifier of form types.")
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    counts: Counter[str] = Counter()
    for example in labelled_forms(data):
        form = classify(example.parsed, classifier_without(data, fold_of(example.domain)))
        is_search = example.type == "search"
        counts.update(forms=1, typed=form.type == example.type, searches=is_search)
        counts.update(found=form.searchable, right=form.searchable and is_search)
        if example.type not in ("search", "other"):
            counts.update(acting=1, mistaken=form.searchable)
    databases = [
        held_out_forms(data, page["html"], page["url"])[0].searchable
        for page in records(data / "form-domains")
    ]
    figures = {
        "forms": counts["forms"],
        "type_accuracy": round(counts["typed"] / counts["forms"], 4),
        "searchable_f1": round(2 * counts["right"] / (counts["found"] + counts["searches"]), 4),
        "acting_forms": counts["acting"],
        "acting_forms_judged_searchable": counts["mistaken"],
        "database_forms_judged_searchable": round(sum(databases) / len(databases), 4),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
