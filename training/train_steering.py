"""Train the networks that judge pages and rank links: python training/train_steering.py WEBS

WEBS holds the recordings `wiki` (Wikispeedia) and `universities` (WebKB). Each round simulates
crawls of those and of simulated manuals with the networks of the round before, and fits new ones to
what those crawls met. The topics' translations are model-written. The
networks see likenesses and counts, never words, so they carry over to other topics.
"""

import argparse
import gc
import json
import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from fitting import fit, linear
from manual_simulator import Manual
from recorder import Recorder
from simulation import Crawl, Task, Web

import salticid.crawlers.topic.topic
from salticid.crawlers.topic.scorer import TopicScorer
from salticid.ml.encoder import Encoder, EncoderFor, Encoders, table_encoder
from salticid.ml.hub import ENGLISH, MULTILINGUAL, fetch_model
from salticid.ml.models import WIDTH, EnglishModel, MultilingualModel, SentenceModel
from salticid.ml.network import load_networks
from salticid.ml.words import OTHER, is_english, word_table

# Hidden units and weight decay.
SHAPES = {"alone": (8, 0.004), "together": (16, 0.005), "link": (32, 0.0007)}
FREE = (
    *("refined", "examples", "wordless", "cohesion", "other_hosts"),
    *("mass", "tightness", "leaders", "mean_warmth", "mean_opinion", "mean_belief"),
    *("recent_belief", "depth", "parents", "sightings", "sibling_doubt", "alike_support"),
    *("rarity", "like_support"),
)
# Free features may count either way. Those with a floor must count on any web, though on these
# others can stand in for them.
LEAST_SLOPES = dict.fromkeys(FREE, -np.inf) | {
    "body": 0.3,
    "name_aim": 0.2,
    "sibling_yield": 0.2,
    "folder_of_late": 0.15,
    "parent_best_belief": 0.05,
    "in_main": 0.05,
}
# Each network reads the one before it, so they settle in turn.
ROUNDS = [tuple(SHAPES)] * 4 + [("together", "link")] * 2
KINDS = ("dense", "sparse")
FIRST_GUESS = dict.fromkeys(SHAPES, linear(-4, body=8, lead=4)) | {
    "link": linear(-4, name_aim=6, parent_best_belief=1, sibling_yield=2, folder_gain=3)
}
TRANSLATIONS = json.loads(Path(__file__).with_name("topic_translations.json").read_text("utf-8"))


class RememberingModel:
    """The simulated crawls read the same texts again and again."""

    def __init__(self, model: SentenceModel) -> None:
        self.name = model.name
        self._model = model
        self._known: dict[tuple[int, ...], np.ndarray] = {}

    def embed(self, texts: Sequence[Sequence[int]]) -> np.ndarray:
        new = list({tuple(text) for text in texts if tuple(text) not in self._known})
        self._known.update(zip(new, self._model.embed(new).astype(np.float16), strict=True))
        return np.array([self._known[tuple(text)] for text in texts], np.float32).reshape(-1, WIDTH)


def remembering_encoders() -> EncoderFor:
    english = Encoder(word_table(), RememberingModel(EnglishModel(fetch_model(ENGLISH))))
    other = Encoder(
        word_table(OTHER), RememberingModel(MultilingualModel(fetch_model(MULTILINGUAL)))
    )
    for table in (english.table, other.table):
        table.tokenize = lru_cache(500_000)(table.tokenize)
    return lambda language: english if is_english(language) else other


def vary(task: Task, chance: random.Random) -> Task:
    """Now and then, one of the situations in which verdicts must hold too."""
    web, relevant = task.web, sorted(task.relevant)
    task.budget = min(task.budget, 300)
    luck = chance.random()
    if luck < 0.08:  # Nothing is on the topic.
        task.missing = task.relevant
    elif luck < 0.14:  # Everything is.
        task.seeds = chance.sample(relevant, 30)
        task.missing, task.budget = set(web.order) - task.relevant, 100
    elif luck < 0.26:  # The crawl outlasts its topic.
        task.budget = chance.choice([400, 600])
    elif luck < 0.36:  # It starts on the topic.
        task.seeds = chance.sample(relevant, 2)
    elif luck < 0.6:
        task.seeds = task.seeds[:2]
    if chance.random() < 0.3:  # Pages are short.
        start = chance.choice([0, 0, 300]) if web.name == "wiki" else 0
        task.excerpt = slice(start, start + chance.choice([150, 200, 400, 800]))
    if chance.random() < 0.3 and "home pages" not in task.words:  # They never name the topic.
        stems = (word[:5].removesuffix("s") for word in re.findall(r"\w{4,}", task.words))
        task.unspoken = re.compile(rf"\b(?:{'|'.join(stems)})\w*", re.IGNORECASE)
    if chance.random() < 0.2:
        task.menu = chance.sample(web.order, 25)
    if chance.random() < 0.2 and not task.missing and "home pages" not in task.words:
        task.examples = dict.fromkeys(chance.sample(relevant, chance.choice([1, 2, 3, 5])), True)
        task.words = chance.choice([task.words, ""])
    return task


def save(networks: dict, path: Path) -> None:
    """Write the networks, and have steering use them."""
    parts = {f"{name}.{key}": part for name, net in networks.items() for key, part in net.items()}
    np.savez(path, **parts)
    salticid.crawlers.topic.topic.WEIGHTS_FILE = path
    load_networks.cache_clear()


def translate(task: Task, chance: random.Random) -> Task:
    """Now and then the multilingual encoder reads the pages, for a topic in any language."""
    if task.words in TRANSLATIONS and chance.random() < (0.4 if task.web.name == "manual" else 0.2):
        task.language = OTHER
        task.words = chance.choice([task.words, *TRANSLATIONS[task.words]])
    return task


def simulate(tasks: list[Task], with_models: EncoderFor, chance: random.Random) -> list[Recorder]:
    records = []
    for task in tasks:
        encoders = Encoders(chance.choice([with_models, with_models, table_encoder]))
        crawl = Crawl(translate(task, chance), TopicScorer(task.words, encoders))
        records.append(Recorder(chance))
        crawl.run(records[-1].note)
        records[-1].note_pages(crawl, weight=1)
    return records


def train(tasks: Callable[[], list[Task]], with_models: EncoderFor, path: Path) -> dict:
    """One set of networks. While it is trained, it steers whatever a site's links are like."""
    networks, records, chance = dict(FIRST_GUESS), [], random.Random(0)
    for names in ROUNDS:
        save({f"{name}_{kind}": networks[name] for name in SHAPES for kind in KINDS}, path)
        new = simulate(tasks(), with_models, chance)
        # The early crawls were steered by networks too unlike the last.
        records = records[-3 * len(new) :] + new
        for name in names:
            batches = [batch for record in records for batch in record.batches[name]]
            networks[name] = fit(batches, *SHAPES[name], LEAST_SLOPES)
        print("fitted", *names, flush=True)
    return networks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("webs", type=Path)
    parser.add_argument("--output", type=Path, default=salticid.crawlers.topic.topic.WEIGHTS_FILE)
    args = parser.parse_args()
    wiki, universities = Web(args.webs / "wiki"), Web(args.webs / "universities")
    with_models, chance = remembering_encoders(), random.Random(0)
    # The topics that came with `wiki` are never trained on. `universities` has too few to spare.
    subjects, classes = wiki.own_topics(), universities.given_topics()
    manuals = [Manual(wiki, words, chance).task_for(words) for words in subjects]
    gc.freeze()  # Or the collector would walk all the webs over and over.

    def varied(web: Web, topics: Iterable[tuple[str, set[int]]]) -> list[Task]:
        return [vary(web.task(*topic, chance), chance) for topic in topics]

    def dense() -> list[Task]:
        return varied(wiki, subjects.items())

    def sparse() -> list[Task]:
        own = [*classes.items()] * 4 + [*universities.own_topics().items()]
        return [
            *map(replace, manuals),
            *varied(universities, own),
            *chance.sample(dense(), 3),
        ]

    networks = {}
    for kind, tasks in zip(KINDS, (dense, sparse), strict=True):
        trained = train(tasks, with_models, args.output)
        networks |= {f"{name}_{kind}": network for name, network in trained.items()}
    save(networks, args.output)


if __name__ == "__main__":
    main()
