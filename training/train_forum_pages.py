"""Train the networks that find post bodies, pagers and page kinds.

    python training/train_forum_pages.py SHARED [--folds DIR]

With --folds, also write one set of weights per fold, trained without that fold's domains and
without one recorded engine, for benchmarks/forum_pages.py.

Labels: WEB-FORUM-52 (Weichselbraun, Brasoveanu, Waldvogel and Odoni), autopager (Korobov), WCXB
(Foley) and the article extraction benchmark (Lopuhin); six recorded forums; simulated forums.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zlib import crc32

import numpy as np
from forum_corpus import FOLDS, RECORDED, Example, fold_of, real_pages, recorded_pages
from forum_network import choice_gradient, class_gradient, fit
from forum_simulator import simulated_pages

import salticid.crawlers.forum.extraction.bodies
import salticid.page.pagination.pager
from salticid.core.url import canonical
from salticid.crawlers.forum.extraction.bodies import BodyColumn, find_columns
from salticid.crawlers.forum.extraction.kinds import KINDS, describe_page
from salticid.crawlers.forum.extraction.prefilter import may_be_forum
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.extraction.view import ForumView
from salticid.ml.network import NeuralNetwork
from salticid.page.boxes.tree import BoxTree
from salticid.page.document import Document
from salticid.page.pagination.links import describe_runs, find_runs

NOW = datetime(2026, 12, 25, tzinfo=UTC)
SIMULATED_SITES = 120
SOURCE_WEIGHTS = {"simulated": 0.25, "recorded": 0.25, "web": 0.6}
KIND_WEIGHTS = {"entry": 3.0, "index": 3.0, "thread": 1.3, "other": 0.85}


@dataclass
class Sample:
    """Rows of features from one page, and which of them (or which class) is right."""

    fold: int
    weight: float
    rows: list[list[float]]
    right: list[bool]


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def overlap(found: Counter[str], wanted: Counter[str]) -> float:
    return 2 * (found & wanted).total() / max(found.total() + wanted.total(), 1)


def quality(tree: BoxTree, column: BodyColumn, posts: list[Counter[str]]) -> float:
    """An F1 over posts, in which a match counts by its overlap."""
    bodies = [words(tree.text(frame.body)) for frame in column.frames[:100]]
    best = [max(overlap(body, post) for body in bodies) for post in posts]
    return 2 * sum(each for each in best if each > 0.6) / (len(column.frames) + len(posts))


def sample(example: Example, rows: list[list[float]], right: list[bool]) -> Sample:
    return Sample(fold_of(example.domain), SOURCE_WEIGHTS.get(example.source, 1.0), rows, right)


def body_sample(example: Example, view: ForumView) -> Sample | None:
    is_list = example.kind in ("entry", "index")
    if not (example.posts or is_list) or not (columns := find_columns(view.stats, Template())):
        return None
    right = [False] * len(columns)
    if example.posts:
        posts = [words(post) for post in example.posts if post]
        qualities = [quality(view.tree, column, posts) for column in columns]
        if max(qualities) < 0.5:
            return None
        right = [each > max(qualities) - 0.005 for each in qualities]
    return sample(example, [column.features.tolist() for column in columns], right)


def pager_sample(example: Example, view: ForumView) -> Sample | None:
    if example.pages is None or not (runs := find_runs(view.tree)):
        return None
    wanted = {canonical(url) for url in example.pages}
    own = canonical(example.url)
    urls = [canonical(link.url) for run in runs for link in run]
    # A pager's link to the page itself is a pager link, whether or not the labels say so.
    right = [url in wanted or (url == own and bool(wanted)) for url in urls]
    if example.kind == "index":
        # The labels count the small pagers of the listed threads too, which lead out of the list.
        rows = [row for table in view.tables if len(table.rows) > 4 for row in table.rows]
        listed = (any(row.holds(link.box) for row in rows) for run in runs for link in run)
        right = [is_right and not in_row for is_right, in_row in zip(right, listed, strict=True)]
    return sample(example, describe_runs(view.tree, runs), right)


def kind_sample(example: Example, view: ForumView, bodies: NeuralNetwork) -> Sample | None:
    columns = find_columns(view.stats, Template())
    for column in columns:
        column.score = float(bodies.logits([column.features])[0, 0])
    if example.main_text is not None:
        # Some of these pages are shells that a script fills in.
        wanted = words(example.main_text)
        if (words(view.tree.text(view.tree.root)) & wanted).total() <= wanted.total() / 2:
            return None
    row = describe_page(view.stats, columns, view.tables, view.breadcrumbs)
    found = sample(example, [row], [kind == example.kind for kind in KINDS])
    found.weight *= KIND_WEIGHTS[example.kind]
    if example.kind == "entry" and example.source != "simulated":
        found.weight *= 3  # there are so few
    return found


def fit_bodies(samples: list[Sample]) -> NeuralNetwork:
    rows = np.array([row for each in samples for row in each.rows], np.float32)
    groups = np.repeat(np.arange(len(samples)), [len(each.rows) for each in samples])
    right = np.concatenate([each.right for each in samples])
    weights = np.array([each.weight for each in samples])
    return fit(rows, 1, choice_gradient(groups, right, weights), decay=0.004, members=3)


def fit_pager(samples: list[Sample]) -> NeuralNetwork:
    rows = np.array([row for each in samples for row in each.rows], np.float32)
    right = np.concatenate([each.right for each in samples])
    weights = np.concatenate(
        [[each.weight / len(each.rows) ** 0.3] * len(each.rows) for each in samples]
    )
    return fit(
        rows, 1, choice_gradient(np.arange(len(rows)), right, weights), decay=0.001, members=3
    )


def fit_kinds(samples: list[Sample]) -> NeuralNetwork:
    rows = np.array([each.rows[0] for each in samples], np.float32)
    allowed = np.array([each.right for each in samples], np.float32)
    weights = np.array([each.weight for each in samples])
    return fit(rows, len(KINDS), class_gradient(allowed, weights), decay=0.005)


def fit_folds(
    fitter: Callable[[list[Sample]], NeuralNetwork], samples: list[Sample | None]
) -> list[NeuralNetwork]:
    """A network without each fold, and last one with them all."""
    return [
        fitter([each for each in samples if each and each.fold != fold])
        for fold in range(FOLDS + 1)
    ]


def read(example: Example) -> ForumView:
    return ForumView(Document(example.html, example.url), NOW, Template())


def examples(shared: Path) -> Iterator[Example]:
    for example in real_pages(shared):
        is_sampled = example.source != "web" or crc32(example.url.encode()) % 8 == 0
        if is_sampled or may_be_forum(Document(example.html, example.url)):
            yield example
    for engine in RECORDED:
        yield from recorded_pages(shared, engine)


def train(pages: list[Example]) -> dict[str, list[NeuralNetwork]]:
    body_samples, pager_samples = [], []
    for example in pages:
        if example.posts or example.pages is not None or example.kind in ("entry", "index"):
            view = read(example)
            body_samples.append(body_sample(example, view))
            pager_samples.append(pager_sample(example, view))
    bodies = fit_folds(fit_bodies, body_samples)
    # Kinds learn from the scores of a body network that never saw the page's domain.
    kind_samples = [kind_sample(each, read(each), bodies[fold_of(each.domain)]) for each in pages]
    return {
        "bodies": bodies,
        "pager": fit_folds(fit_pager, pager_samples),
        "kinds": fit_folds(fit_kinds, kind_samples),
    }


def save(trained: dict[str, list[NeuralNetwork]], fold: int, path: Path) -> None:
    arrays = {
        f"{name}.{part}": getattr(folds[fold], part).astype(np.float16)
        for name, folds in trained.items()
        for part in ("hidden", "hidden_bias", "output", "output_bias")
    }
    np.savez_compressed(path, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder that holds data/ and webs/")
    parser.add_argument("--folds", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    real = list(examples(arguments.shared))
    trained = train([*real, *simulated_pages(SIMULATED_SITES, real)])
    forum = {name: trained[name] for name in ("bodies", "kinds")}
    save(forum, FOLDS, salticid.crawlers.forum.extraction.bodies.WEIGHTS_FILE)
    save({"pager": trained["pager"]}, FOLDS, salticid.page.pagination.pager.WEIGHTS_FILE)
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        for fold in range(FOLDS):
            save(trained, fold, arguments.folds / f"{fold}.npz")


if __name__ == "__main__":
    main()
