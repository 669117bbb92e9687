"""Train the networks that find a page's main text, or cross-validate them by domain.

    python training/train_main_text.py DATA/pages
    python training/train_main_text.py DATA/pages --cross-validate

Needs PyTorch. The labels are those of WCXB (Murrough Foley, CC BY 4.0) and of the article
extraction benchmark (Konstantin Lopuhin, Scrapinghub, MIT).
"""

import argparse
import json
import random
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from main_text_examples import Example, read_examples
from main_text_network import Trainable
from torch.nn import functional

from salticid.page.content.network import MainTextEnsemble

WEIGHTS = Path(__file__).parents[1] / "src/salticid/page/content/weights.npz"
NETWORKS = 2
FOLDS = 5
EPOCHS = 6
BATCH = 4
LEARNING_RATE = 4e-3
DECAY = 0.05
VECTOR_DECAY = 1.0
CROSS_ENTROPY_SHARE = 0.5
# A word must be seen on this many domains, so that no site can be learned by heart.
LEAST_DOMAINS = {"words": 40, "names": 20}


def vocabulary(examples: list[Example], kind: str) -> np.ndarray:
    by_domain: dict[str, set[int]] = defaultdict(set)
    for example in examples:
        by_domain[example.domain].update(getattr(example.features, kind)[0].tolist())
    domains = Counter(key for keys in by_domain.values() for key in keys)
    common = sorted(key for key, count in domains.items() if count >= LEAST_DOMAINS[kind])
    return np.array(common, np.uint64)


def loss(network: Trainable, example: Example) -> torch.Tensor:
    """One less the F1 of the words that are expected to be kept, plus some cross-entropy."""
    scores = network(example.features)
    chances = scores.sigmoid()
    blocks, words, counts = torch.from_numpy(example.supplies)
    sizes, wanted = torch.tensor(example.sizes).float(), torch.tensor(example.wanted).float()
    found = torch.zeros(len(wanted)).index_add(0, words, chances.index_select(0, blocks) * counts)
    f1 = 2 * torch.minimum(found, wanted).sum() / (chances @ sizes + wanted.sum() + 1)
    weights = (sizes + 1) ** 0.7
    entropy = functional.binary_cross_entropy_with_logits(
        scores, torch.from_numpy(example.targets), weights / weights.sum(), reduction="sum"
    )
    return 1 - f1 + CROSS_ENTROPY_SHARE * entropy


def fit(network: Trainable, examples: list[Example]) -> None:
    vectors = [network.words, network.names]
    layers = [parameter for layer in network.children() for parameter in layer.parameters()]
    groups = [{"params": vectors, "weight_decay": VECTOR_DECAY}, {"params": layers}]
    optimizer = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True)
    starts = range(0, len(examples), BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, EPOCHS * len(starts), pct_start=0.1, cycle_momentum=False
    )
    pages = Counter(example.domain for example in examples)
    for _ in range(EPOCHS):
        shuffled = random.sample(examples, len(examples))
        for start in starts:
            optimizer.zero_grad()
            for example in shuffled[start : start + BATCH]:
                (loss(network, example) / pages[example.domain] ** 0.5 / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()


def train(examples: list[Example]) -> dict[str, np.ndarray]:
    examples = [example for example in examples if example.features]
    vocabularies = vocabulary(examples, "words"), vocabulary(examples, "names")
    trained = []
    for seed in range(NETWORKS):
        random.seed(seed)
        torch.manual_seed(seed)
        network = Trainable(examples[0].features, *vocabularies)
        fit(network, examples)
        trained.append(network.arrays())
    return {name: np.stack([arrays[name] for arrays in trained]) for name in trained[0]}


def cross_validate(examples: list[Example], tests: list[Example]) -> dict[str, float]:
    """Mean F1 per page, as the product would score on domains that it was not trained on."""
    scores: dict[str, list[float]] = defaultdict(list)
    for fold in range(FOLDS):
        held_out = {e.domain for e in examples if zlib.crc32(e.domain.encode()) % FOLDS == fold}
        networks = MainTextEnsemble(train([e for e in examples if e.domain not in held_out]))
        for example in (e for e in tests if e.domain in held_out):
            kept = example.by_rules
            f1 = example.f1(networks.choose(example.features) if kept is None else kept)
            for group in ("all", example.page_type, f"fold {fold}"):
                scores[group].append(f1)
        print(f"fold {fold}: {np.mean(scores[f'fold {fold}']):.4f}", flush=True)
    return {group: round(float(np.mean(f1s)), 4) for group, f1s in sorted(scores.items())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pages", type=Path, help="the folder of labelled pages (*.jsonl.xz)")
    parser.add_argument("--cross-validate", action="store_true", help="score; write no weights")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    # The product leaves an article's menus out, but they teach what is not content.
    examples = list(read_examples(arguments.pages, whole=True))
    if not examples:
        parser.error(f"no labelled pages in {arguments.pages}")
    if arguments.cross_validate:
        tests = list(read_examples(arguments.pages, whole=False))
        print(json.dumps(cross_validate(examples, tests)))
    else:
        np.savez_compressed(WEIGHTS, **train(examples))


if __name__ == "__main__":
    main()
