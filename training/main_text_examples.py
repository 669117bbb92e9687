"""Labelled pages as training examples for the main-text network."""

import json
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from salticid.page.content import MainContent
from salticid.page.content.features import BlockFeatures, block_features
from salticid.page.document import Document
from salticid.page.layout import Layout
from salticid.page.metadata import Metadata

SHINGLE = 4


@dataclass
class Example:
    domain: str
    page_type: str
    features: BlockFeatures | None
    """None for a page without text."""
    by_rules: list[bool] | None
    """What is kept of a plain page, which the product does not show to the network."""
    targets: np.ndarray
    """The share of each block that is in the labelled text."""
    sizes: np.ndarray
    """Each block's number of words."""
    wanted: np.ndarray
    """How often the labelled text has each of its distinct words."""
    supplies: np.ndarray
    """Three rows: a block, a word of the labelled text, and how often the block has it."""

    def f1(self, kept: list[bool]) -> float:
        """The overlap of the kept words with the labelled ones, counted with repeats."""
        blocks, words, counts = self.supplies
        mask = np.array(kept, bool)
        found = np.bincount(words, counts * mask[blocks], len(self.wanted))
        total = self.sizes[mask].sum() + self.wanted.sum()
        return 2 * np.minimum(found, self.wanted).sum() / total if total else 1.0


def read_examples(folder: Path, *, whole: bool) -> Iterator[Example]:
    """With their menus and footers if `whole`, and otherwise as the product lays them out."""
    for path in sorted(folder.glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            yield from (_example(json.loads(line), whole) for line in lines)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _example(record: dict[str, str], whole: bool) -> Example:
    document = Document(record["html"], record["url"])
    metadata = Metadata(document)
    body = document.tree.body
    layout = Layout(body, whole=True) if whole and body else document.layout
    page = (layout, metadata.title, metadata.description or "")
    content, text = MainContent(*page), record["text"] or ""
    blocks = [_words(block.text) for block in layout.blocks]
    wanted = Counter(_words(text))
    numbers = {word: number for number, word in enumerate(wanted)}
    supplies = [
        (index, numbers[word], count)
        for index, block in enumerate(blocks)
        for word, count in Counter(block).items()
        if word in numbers
    ]
    return Example(
        record["domain"],
        record["type"],
        features=block_features(*page) if blocks else None,
        by_rules=content.kept if content.is_plain else None,
        targets=_targets(blocks, text),
        sizes=np.array([len(block) for block in blocks]),
        wanted=np.array(list(wanted.values())),
        supplies=np.array(supplies, np.int64).reshape(-1, 3).T,
    )


def _shingles(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[shift:] for shift in range(SHINGLE)), strict=False)


def _targets(blocks: list[list[str]], text: str) -> np.ndarray:
    """Runs of words are matched across blocks, so that short blocks are judged in context."""
    shingles = set(_shingles(_words(text)))
    lines = {tuple(_words(line)) for line in text.splitlines()}
    words = [word for block in blocks for word in block]
    matched = np.zeros(len(words))
    for start, shingle in enumerate(_shingles(words)):
        if shingle in shingles:
            matched[start : start + SHINGLE] = 1
    targets, start = [], 0
    for block in blocks:
        is_line = len(block) > 1 and tuple(block) in lines
        targets.append(is_line or matched[start : start + len(block)].sum() / max(len(block), 1))
        start += len(block)
    return np.array(targets, np.float32)
