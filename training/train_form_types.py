"""Trains the classifier of form types.

    python training/train_form_types.py DATA

DATA holds `forms/` (Formasaurus, labelled by Mikhail Korobov and contributors) and `form-domains/`
(UIUC TEL-8, by Kevin Chen-Chuan Chang, Bin He, Chengkai Li and Zhen Zhang). Needs scikit-learn.
"""

import argparse
import json
import lzma
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from salticid.crawlers.databases.forms.classifier import (
    TYPES,
    WEIGHTS_FILE,
    FormClassifier,
    features_of,
)
from salticid.crawlers.databases.forms.parser import ParsedForm, parse_forms
from salticid.page.document import Document

LEAST_DOMAINS = 3
"""A feature that fewer domains show is a memory of those sites, and is dropped."""


class Example(NamedTuple):
    domain: str
    type: str
    parsed: ParsedForm
    features: dict[str, float]
    weight: float = 1.0


def records(folder: Path) -> list[dict]:
    found = []
    for path in sorted(folder.glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf8") as lines:
            found += map(json.loads, lines)
    if not found:
        raise SystemExit(f"no data in {folder}")
    return found


def labelled_forms(data: Path) -> list[Example]:
    examples = []
    for page in records(data / "forms"):
        parsed_forms = parse_forms(Document(page["html"], page["url"]))
        # The labels count forms as lxml does, which differs on a few broken pages.
        if len(parsed_forms) != len(page["forms"]):
            continue
        for label, parsed in zip(page["forms"], parsed_forms, strict=True):
            if label["type"] and not label["repeat"]:
                kind = label["type"] if label["type"] in TYPES else "other"
                examples.append(Example(page["domain"], kind, parsed, features_of(parsed)))
    return examples


def database_forms(data: Path) -> list[Example]:
    """Searches with many fields, of which the labelled pages have few."""
    examples = []
    for page in records(data / "form-domains"):
        parsed = parse_forms(Document(page["html"], page["url"]))[0]
        # The markup is generated, so only labels, options and structure may be learned from it.
        for field in parsed.form.fields:
            field.name = ""
        parsed.form.buttons = []
        parsed = parsed._replace(control_styling="")
        examples.append(Example(page["domain"], "search", parsed, features_of(parsed), weight=0.2))
    return examples


def train(examples: list[Example]) -> FormClassifier:
    domains = defaultdict(set)
    for example in examples:
        for name in example.features:
            domains[name].add(example.domain)
    kept = {name for name, seen in domains.items() if len(seen) >= LEAST_DOMAINS}
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(
        {name: value for name, value in example.features.items() if name in kept}
        for example in examples
    )
    model = LogisticRegression(C=10, max_iter=300, tol=1e-3).fit(
        rows,
        [TYPES.index(example.type) for example in examples],
        [example.weight for example in examples],
    )
    weights, bias = model.coef_.T.astype(np.float32), model.intercept_.astype(np.float32)
    return FormClassifier(vectorizer.feature_names_, weights, bias)


def write(classifier: FormClassifier) -> None:
    scale = np.abs(classifier.weights).max() / np.float32(127)
    np.savez_compressed(
        WEIGHTS_FILE,
        names=np.frombuffer("\n".join(classifier.rows).encode(), np.uint8),
        weights=np.rint(classifier.weights / scale).astype(np.int8),
        scale=scale,
        bias=classifier.bias,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    write(train(labelled_forms(data) + database_forms(data)))


if __name__ == "__main__":
    main()
