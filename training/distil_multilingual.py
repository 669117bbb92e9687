"""Distil the multilingual word table: python training/distil_multilingual.py DATA CACHE

1. The vocabulary is the multilingual model's, in lower case, less the pieces that its languages
   hardly use.
2. A linear map takes the model's vectors into the English table's space. It is fitted on English
   text from DATA's `pages/*.jsonl.xz`, which both models read.
3. Each piece starts as what the model makes of it alone, mapped likewise, and weighs less the more
   common it is in any language.
4. The pieces are corrected so that they add up to the common words that are made of several.

The models' output is kept in the folder CACHE. Needs SciPy and wordfreq (Robyn Speer).
"""

import argparse
import json
import lzma
import random
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import wordfreq
from distil_words import count_pieces, solve_ridge
from huggingface_hub import hf_hub_download

from salticid.ml.hub import ENGLISH, MULTILINGUAL, fetch_model
from salticid.ml.models import EnglishModel, MultilingualModel
from salticid.ml.vectors import unit
from salticid.ml.words import MULTILINGUAL_FILE, WORD_START, make_unigram_tokenizer, word_table

# The number of split words to learn: more for the languages with more of the web.
MAJOR = "de es fr ru pt it pl tr nl ar ja zh"
MINOR = "en bg ca cs da el fa fi he hi hu id ko lt lv mk ms nb ro sh sk sl sv uk ur vi"
LANGUAGES = dict.fromkeys(MAJOR.split(), 4500) | dict.fromkeys(MINOR.split(), 600)
# wordfreq lacks these scripts, or their traditional forms.
WHOLE_SCRIPTS = ("THAI", "CJK", "HIRAGANA", "KATAKANA", "ARMENIAN", "GEORGIAN", "GUJARATI")
LEAST_FREQUENCY = 4e-6
LEAST_MINOR_FREQUENCY = 3e-5
SPANS = 8000
COMMON = 1.5e-3
"""A piece with this frequency in some language weighs a half."""
STEP = 0.045
"""Unit vectors are rounded to multiples of this, which leaves about 2.4 bits a number."""


def fold_case(published: list[tuple[str, float]]) -> dict[str, tuple[float, int]]:
    """Each piece in lower case, with its score and the number of its commonest spelling."""
    pieces: dict[str, tuple[float, int]] = {}
    for number, (piece, score) in sorted(enumerate(published), key=lambda row: -row[1][1]):
        folded = piece.replace("İ", "i").lower()
        known, commonest = pieces.get(folded, (-np.inf, number))
        pieces[folded] = float(np.logaddexp(known, score)), commonest
    return pieces


def frequencies(pieces: dict[str, tuple[float, int]]) -> tuple[Counter, set[str]]:
    """Each piece's frequency in the language that uses it most, and the pieces worth keeping."""
    names = list(pieces)
    tokenizer = make_unigram_tokenizer(names, [score for score, _ in pieces.values()])
    highest, kept = Counter(), set()
    for language, learned in LANGUAGES.items():
        own, words = Counter(), wordfreq.get_frequency_dict(language, "small")
        for word, frequency in words.items():
            for token in tokenizer.encode(word).ids:
                own[names[token]] += frequency
                if language in ("ja", "zh"):  # Their words mostly come without a space.
                    own[names[token].lstrip(WORD_START)] += frequency * names[token].startswith(
                        WORD_START
                    )
        least = LEAST_FREQUENCY if learned > 1000 else LEAST_MINOR_FREQUENCY
        kept |= {piece for piece in own if own[piece] >= least or language == "en"}
        highest |= own
    return highest, kept


def is_always_kept(piece: str) -> bool:
    name = unicodedata.name(piece[-1], "")
    return (
        len(piece.lstrip(WORD_START)) <= 1 or name.startswith(WHOLE_SCRIPTS) or piece[1:].isdigit()
    )


def english_spans(data: Path) -> list[str]:
    pages = []
    for path in sorted(data.glob("pages/*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            pages += [json.loads(line)["text"][:20_000].split() for line in lines]
    pages = [page for page in pages if len(page) > 100 and page.count("the") > len(page) / 50]
    chance, spans = random.Random(0), []
    for page in chance.choices(pages, k=SPANS):
        length = chance.choice([2, 3, 4, 6, 10, 16, 24])
        start = chance.randrange(len(page) - length)
        spans.append(" ".join(page[start : start + length])[:200])
    return spans


def split_words(tokenize: Callable[[str], list[int]], bare_start: int) -> list[list[int]]:
    """The commonest words of several pieces. Of those with one stem, two are enough."""
    texts = []
    for language, count in LANGUAGES.items():
        own, stems = [], Counter()
        for word in wordfreq.top_n_list(language, 60_000)[300:]:
            tokens = [token for token in tokenize(word) if token != bare_start]
            stems[word[:5]] += len(tokens) > 1
            if len(tokens) > 1 and word.isalpha() and stems[word[:5]] <= 2:
                own.append(tokens)
            if len(own) == count:
                break
        texts += own
    return texts


def linear_map(sources: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    ridge = penalty * np.eye(sources.shape[1], dtype=np.float32)
    return np.linalg.solve(sources.T @ sources + ridge, sources.T @ targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()

    def cached(name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        path = args.cache / f"{name}.npy"
        if not path.exists():
            np.save(path, make().astype(np.float16))
        return np.load(path).astype(np.float32)

    file = hf_hub_download(
        MULTILINGUAL.repository, "tokenizer.json", revision=MULTILINGUAL.revision
    )
    pieces = fold_case(json.loads(Path(file).read_bytes())["model"]["vocab"][4:-1])
    pieces = {"<unk>": (0.0, -1)} | pieces
    frequency, kept = frequencies(pieces)
    vocabulary = [p for p in pieces if p == "<unk>" or p in kept or is_always_kept(p)]
    scores = np.array([pieces[piece][0] for piece in vocabulary]).round(1)
    numbers = np.array([pieces[piece][1] + 4 for piece in vocabulary], np.int32)
    tokenizer = make_unigram_tokenizer(vocabulary, scores.tolist())
    model, english = MultilingualModel(fetch_model(MULTILINGUAL)), word_table()
    print(len(vocabulary), "pieces", flush=True)

    def embed(texts: list[list[int]]) -> np.ndarray:
        return model.embed([numbers[text] for text in texts])

    def teach(texts: list[str]) -> np.ndarray:
        teacher = EnglishModel(fetch_model(ENGLISH))
        return english.project(teacher.embed([english.model_tokens(text) for text in texts]))

    spans = english_spans(args.data)
    read = cached("spans", lambda: embed([tokenizer.encode(span).ids for span in spans]))
    taught = cached("taught", lambda: teach(spans))
    rows = np.flatnonzero([any(map(str.isalpha, piece)) for piece in vocabulary])[1:]
    lone = np.zeros((len(vocabulary), read.shape[1]), np.float32)
    lone[rows] = cached("pieces", lambda: embed([[row] for row in rows]))
    words = split_words(lambda word: tokenizer.encode(word).ids, vocabulary.index(WORD_START))
    lone_words = cached("words", lambda: embed(words))

    # English words that both vocabularies have whole teach the map of lone words.
    whole = set(english.vocabulary)
    in_english = wordfreq.get_frequency_dict("en", "small")
    shared = [
        row
        for row, piece in enumerate(vocabulary)
        if piece[0] == WORD_START and piece[3:] and piece[1:] in whole and piece[1:] in in_english
        if in_english[piece[1:]] > frequency[piece] / 4
    ]
    wanted = english.encode([vocabulary[row][1:] for row in shared])
    centre, lone_centre = read.mean(axis=0), lone[rows].mean(axis=0)
    sources = np.concatenate([read - centre, lone[shared] - lone_centre])
    axes = linear_map(sources, np.concatenate([taught, wanted]), penalty=1.0)
    print("mean cosine of the mapped spans:", (unit((read - centre) @ axes) * taught).sum(1).mean())

    rarity = COMMON / (COMMON + np.maximum([frequency[p] for p in vocabulary], 8 * np.exp(scores)))
    start = np.zeros((len(vocabulary), axes.shape[1]), np.float32)
    start[rows] = (lone[rows] - lone_centre) @ axes * rarity[rows, None]
    counts = count_pieces(words, len(vocabulary))
    # A common piece ends too many words to take on the meaning of any.
    free = counts.multiply(rarity[None, :] ** 2).tocsr().astype(np.float32)
    errors = (lone_words - lone_centre) @ axes - counts @ start
    table = start + rarity[:, None] ** 2 * solve_ridge(free, errors)

    lengths = np.linalg.norm(table, axis=1)
    # As long as the English table's vectors of the same words.
    usual = np.linalg.norm(
        english.look_up([english.tokenize(vocabulary[r][1:])[0] for r in shared]), axis=1
    )
    lengths *= np.median(usual) / np.median(lengths[shared])
    np.savez_compressed(
        MULTILINGUAL_FILE,
        vocabulary=np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
        scores=scores.astype(np.float16),
        model_tokens=np.diff(numbers, prepend=0).astype(np.int32),
        table=np.rint(unit(table) / STEP).astype(np.int8),
        scales=(lengths.round(2) * STEP).astype(np.float16),
        centre=centre,
        axes=axes.astype(np.float16),
    )


if __name__ == "__main__":
    main()
