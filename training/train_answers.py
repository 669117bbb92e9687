"""Fit the weights that choose a thread's answer: python train_answers.py QUESTIONS

QUESTIONS is a recorded web of Qatar Living threads, labelled for SemEval-2015 Task 3 by Preslav
Nakov and others. The figures printed are from tenfold cross-validation by thread.
"""

import json
import lzma
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from fitting import linear

import salticid
from salticid.crawlers.forum.qa.answers import GOOD, WEIGHTS, features_of, network_name
from salticid.crawlers.forum.qa.pairs import Discussion, discussion_on
from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.network import as_matrix, sigmoid
from salticid.ml.words import word_table

FOLDS = 10
DECAY = 10.0


def labelled_threads(folder: Path) -> Iterator[tuple[Discussion, np.ndarray]]:
    truth = json.loads((folder / "truth.json").read_text())
    labels = {thread["url"]: thread["good"] for thread in truth["threads"]}
    with lzma.open(folder / "pages.jsonl.xz", "rt", encoding="utf-8") as lines:
        for page in map(json.loads, lines):
            if page["url"] in labels:
                thread = discussion_on(salticid.analyze(page["body"], page["url"]))
                yield thread, np.array(labels[page["url"]], float)


def fit(inputs: list[np.ndarray], targets: list[np.ndarray]) -> np.ndarray:
    """Logistic regression by Newton's method. The last column of the inputs is all ones."""
    rows, wanted = np.concatenate(inputs), np.concatenate(targets)
    penalty, weights = DECAY * rows.var(axis=0), np.zeros(rows.shape[1])
    for _ in range(10):
        said = sigmoid(rows @ weights)
        curvature = (rows.T * (said * (1 - said))) @ rows + np.diag(penalty)
        weights -= np.linalg.solve(curvature, rows.T @ (said - wanted) + penalty * weights)
    return weights


def cross_validate(inputs: list[np.ndarray], targets: list[np.ndarray]) -> dict[str, float]:
    good, abstains = [], []
    for fold in range(FOLDS):
        others = [place for place in range(len(inputs)) if place % FOLDS != fold]
        weights = fit([inputs[place] for place in others], [targets[place] for place in others])
        for rows, wanted in zip(inputs[fold::FOLDS], targets[fold::FOLDS], strict=True):
            said = sigmoid(rows @ weights)
            if wanted.any():
                good.append(said.max() >= GOOD and wanted[said.argmax()])
            else:
                abstains.append(said.max() < GOOD)
    return {"good": round(float(np.mean(good)), 3), "abstains": round(float(np.mean(abstains)), 3)}


def main() -> None:
    threads = list(labelled_threads(Path(sys.argv[1])))
    targets, arrays = [labels for _, labels in threads], {}
    for encoder in (load_encoder(), Encoder(word_table())):
        inputs = []
        for thread, labels in threads:
            features = {**features_of(thread.question, thread.messages[1:], encoder), "bias": 1}
            inputs.append(as_matrix(features, list(features), len(labels)).astype(float))
        name = network_name(encoder)
        print(name, cross_validate(inputs, targets))
        network = linear(**dict(zip(features, fit(inputs, targets), strict=True)))
        # Other forums have far longer posts and threads, about which these say nothing.
        network["low"], network["high"] = np.quantile(np.concatenate(inputs), [0, 1], 0)[:, :-1]
        arrays |= {f"{name}.{field}": value for field, value in network.items()}
    np.savez_compressed(WEIGHTS, **arrays)


if __name__ == "__main__":
    main()
