"""Distil the word table from all-MiniLM-L6-v2: python training/distil_words.py DATA WORDS

Each word piece gets a vector, such that the sum over a text points where the model's embedding of
that text does. DATA holds `pages/*.jsonl.xz`, of which only the text is read. WORDS lists words
that get vectors of their own, because "albatross" is more than alba + tro + ss: use
/usr/share/dict/american-english-large, Debian's build of SCOWL (Kevin Atkinson). Needs SciPy.
"""

import argparse
import json
import lzma
import random
import re
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from scipy import sparse

from salticid.ml.hub import ENGLISH, fetch_model
from salticid.ml.models import EnglishModel
from salticid.ml.vectors import unit
from salticid.ml.wordpiece import WordPiece
from salticid.ml.words import TABLE_FILE

DIMENSIONS = 160
SPANS = 30_000
FIRST_PIECE = 999  # Those before it are special or unused.
FIRST_WORD = 1996  # Those before it are single characters; the rest come by falling frequency.
RIDGE = 0.25
LEVELS = 7  # Each number is rounded to one of 15 values, which costs 1% of a cosine.
ENDINGS = re.compile(r"(?:s|i?es|i?ed|ing|i?ly|i?ness|i?est|i?er)$")


def make_tokenizer(pieces: list[str]):
    return WordPiece({piece: number for number, piece in enumerate(pieces)}, len(pieces)).compiled


def read_pages(data: Path, tokenizer) -> list[list[int]]:
    pages = []
    for path in sorted(data.glob("pages/*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            texts = [json.loads(line)["text"][:20_000] for line in lines]
        pages += [tokenizer.encode(text).ids for text in texts]
    return [page for page in pages if len(page) > 100]


def read_words(path: Path, tokenizer) -> list[str]:
    """The words that the model splits into pieces, less the inflections of other words."""
    words = set(re.findall(r"(?m)^[a-z]{4,}$", path.read_text(encoding="utf-8").lower()))

    def is_inflected(word: str) -> bool:
        stem = ENDINGS.sub("", word)
        bases = {stem, f"{stem}e", f"{stem}y", stem[:-1] if stem[-2:-1] == stem[-1:] else stem}
        return stem != word and bool(bases & words)

    return sorted(w for w in words if len(tokenizer.encode(w)) > 1 and not is_inflected(w))


def make_texts(pages: list[list[int]], vocabulary: list[str]) -> list[list[int]]:
    """Spans of real text, then each piece set among real words, so that rare ones are seen too."""
    chance = random.Random(0)

    def span(length: int) -> list[int]:
        page = chance.choice(pages)
        start = chance.randrange(len(page) - length)
        while start and vocabulary[page[start]].startswith("##"):
            start -= 1
        return page[start : start + length]

    texts = [span(chance.choice([2, 3, 4, 6, 10, 16, 24, 40])) for _ in range(SPANS)]
    pieces = list(range(FIRST_WORD, len(vocabulary))) * 2
    chance.shuffle(pieces)
    for start in range(0, len(pieces), 2):
        texts.append([*span(2), pieces[start], *span(3), pieces[start + 1], *span(1)])
    return texts


def count_pieces(texts: list[list[int]], pieces: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, np.concatenate(texts))), (len(texts), pieces))


def solve_ridge(counts, targets: np.ndarray, steps: int = 15) -> np.ndarray:
    """Preconditioned conjugate gradients, for all columns at once."""
    scale = 1 / (np.asarray(counts.power(2).sum(axis=0)).reshape(-1, 1) + RIDGE)
    residual = counts.T @ targets
    solution, direction = np.zeros_like(residual), residual * scale
    error = (residual * direction).sum(axis=0)
    for _ in range(steps):
        image = counts.T @ (counts @ direction) + RIDGE * direction
        step = error / (direction * image).sum(axis=0)
        solution += step * direction
        residual -= step * image
        error, previous = (residual**2 * scale).sum(axis=0), error
        direction = residual * scale + error / previous * direction
    return solution


def fit_table(texts: list[list[int]], targets: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """Start from each piece's embedding alone, weighted by rarity, and correct it on the texts."""
    counts = count_pieces(texts, len(alone))
    frequency = counts.sum(axis=0) / counts.sum()
    start = alone * (1e-3 / (1e-3 + frequency))[:, None].astype(np.float32)
    table = start
    for _ in range(3):
        sums = counts @ table
        lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(0.3)
        agreement = (unit(sums) * targets).sum(axis=1, keepdims=True)
        print(f"mean cosine to the model: {agreement.mean():.3f}")
        scaled = sparse.csr_array(counts.multiply(1 / lengths))
        table = start + solve_ridge(scaled, targets * agreement.mean() - scaled @ start)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("words", type=Path)
    args = parser.parse_args()
    model = EnglishModel(fetch_model(ENGLISH))
    file = hf_hub_download(ENGLISH.repository, "tokenizer.json", revision=ENGLISH.revision)
    published = json.loads(Path(file).read_bytes())
    pieces = sorted(published["model"]["vocab"], key=published["model"]["vocab"].get)
    tokenizer = make_tokenizer(pieces)
    words = read_words(args.words, tokenizer)
    texts = make_texts(read_pages(args.data, tokenizer), pieces)
    embedded = model.embed(texts)
    lone_pieces = model.embed([[piece] for piece in range(len(pieces))])
    lone_words = model.embed([tokenizer.encode(word).ids for word in words])

    # What all texts share, or all lone words do, says nothing about a topic.
    centre = embedded[:SPANS].mean(axis=0)
    lone_pieces -= lone_pieces[FIRST_WORD:].mean(axis=0)
    lone_pieces[:FIRST_PIECE] = 0
    alone = np.concatenate([lone_pieces, lone_words - lone_words.mean(axis=0)])
    spread = np.concatenate([embedded[:SPANS] - centre, lone_pieces, alone[len(pieces) :: 4]])
    axes = np.linalg.eigh(spread.T @ spread)[1][:, ::-1][:, :DIMENSIONS]

    vocabulary = pieces + words
    tokenizer = make_tokenizer(vocabulary)
    spelled = (" ".join(pieces[piece] for piece in text).replace(" ##", "") for text in texts)
    texts = [tokenizer.encode(text).ids for text in spelled]
    table = fit_table(texts, unit((embedded - centre) @ axes), unit(alone @ axes))
    table[:FIRST_PIECE] = 0

    scales = np.abs(table).max(axis=1, keepdims=True).clip(1e-6) / LEVELS
    # Not compressed, since each search from the shell reads it.
    np.savez(
        TABLE_FILE,
        vocabulary=np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
        table=np.rint(table / scales).astype(np.int8),
        scales=scales.ravel().astype(np.float16),
        centre=centre,
        axes=axes,
    )


if __name__ == "__main__":
    main()
