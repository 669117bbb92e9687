"""Train the networks that judge pages and rank links: python training/train_steering.py WEBS

WEBS holds the recordings `wiki` (Wikispeedia) and `universities` (WebKB). Each round simulates
crawls with the networks of the round before, and fits new ones to what those crawls met. The
networks see likenesses and counts, never words, so they carry over to other topics.
"""

import argparse
import gc
import random
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np
from fitting import fit, linear
from recorder import Recorder
from simulation import Crawl, Task, Web

import salticid.crawlers.topic.topic
from salticid.crawlers.topic.scorer import TopicScorer
from salticid.ml.encoder import Encoder, SentenceModel, cached_model, download_model
from salticid.ml.network import load_networks
from salticid.ml.words import WordTable

# Hidden units and weight decay.
SHAPES = {
    "alone_subject": (8, 0.004),
    "alone_home": (8, 0.006),
    "together_subject": (12, 0.008),
    "together_home": (12, 0.008),
    "link_subject": (24, 0.001),
    "link_home": (24, 0.0005),
}
FREE = (
    *("refined", "examples", "wordless", "home", "home_inside", "home_inside_relevant"),
    *("mass", "tightness", "leaders", "mean_warmth", "mean_opinion", "mean_belief"),
    *("recent_belief", "depth", "parents", "sightings", "sibling_doubt", "alike_support"),
    *("rarity", "like_support"),
)
# Free features may count either way. Those with a floor must count on any web, though on these
# two others can stand in for them.
LEAST_SLOPES = dict.fromkeys(FREE, -np.inf) | {
    "body": 0.4,
    "name_aim": 0.2,
    "sibling_yield": 0.2,
    "folder_of_late": 0.15,
    "parent_best_belief": 0.05,
    "in_main": 0.1,
}
# Each network reads the one before it, so they settle in turn.
ROUNDS = [tuple(SHAPES), tuple(SHAPES), tuple(SHAPES)[2:]]
# These crawl for one kind of topic, and forget no crawl: fits to few crawls vary much.
LATER_ROUNDS = [
    ("subject", ("alone_subject", "together_subject", "link_subject")),
    ("home", ("together_home", "link_home")),
    ("home", ("together_home", "link_home")),
    ("subject", ("together_subject", "link_subject")),
]
FIRST_GUESS = dict.fromkeys(SHAPES, linear(-4, body=8, lead=4)) | dict.fromkeys(
    ("link_subject", "link_home"),
    linear(-4, name_aim=6, parent_best_belief=1, sibling_yield=2, folder_gain=3),
)


class RememberingModel(SentenceModel):
    """The simulated crawls read the same texts again and again."""

    known: ClassVar[dict[tuple[int, ...], np.ndarray]] = {}

    def embed(self, texts: Sequence[Sequence[int]]) -> np.ndarray:
        new = list({tuple(text) for text in texts if tuple(text) not in self.known})
        self.known.update(zip(new, super().embed(new), strict=True))
        return np.array([self.known[tuple(text)] for text in texts], np.float32).reshape(-1, 384)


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


def train(records: list[Recorder], names: tuple[str, ...], networks: dict, path: Path) -> None:
    """Fit the named networks anew, and have steering use them."""
    for name in names:
        batches = [batch for record in records for batch in record.batches[name]]
        # Bounded slopes cost this one a seventh of its harvest.
        least = dict.fromkeys(batches[0].names, -np.inf) if name == "link_home" else LEAST_SLOPES
        networks[name] = fit(batches, *SHAPES[name], least)
    parts = {f"{name}.{key}": part for name, net in networks.items() for key, part in net.items()}
    np.savez(path, **parts)
    salticid.crawlers.topic.topic.WEIGHTS_FILE = path
    load_networks.cache_clear()


def simulate(topics: list[tuple], encoders: list[Encoder], chance: random.Random) -> list[Recorder]:
    records = []
    for web, words, relevant in topics:
        task = vary(web.task(words, relevant, chance), chance)
        crawl = Crawl(task, TopicScorer(task.words, chance.choice(encoders)))
        records.append(Recorder(words, chance))
        crawl.run(records[-1].note)
        records[-1].note_pages(crawl, weight=1)
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("webs", type=Path)
    parser.add_argument("--output", type=Path, default=salticid.crawlers.topic.topic.WEIGHTS_FILE)
    args = parser.parse_args()
    wiki, universities = Web(args.webs / "wiki"), Web(args.webs / "universities")
    gc.freeze()  # Or the collector would walk both webs over and over.
    table = WordTable()
    table.tokenize = cache(table.tokenize)
    full = Encoder(table, RememberingModel(cached_model() or download_model()))
    encoders = [full, full, Encoder(table)]

    # The topics that came with `wiki` are never trained on. `universities` has too few to spare.
    classes = universities.given_topics() | universities.own_topics()
    topics = [(wiki, *topic) for topic in wiki.own_topics().items()]
    topics += [(universities, *topic) for topic in classes.items()] * 2
    chance, networks = random.Random(0), dict(FIRST_GUESS)
    train([], (), networks, args.output)
    train(simulate(topics[::3], encoders, chance), tuple(SHAPES), networks, args.output)
    records: list[Recorder] = []
    for names in ROUNDS:
        records = records[-2 * len(topics) :] + simulate(topics, encoders, chance)
        train(records, names, networks, args.output)
        print("fitted", *names, flush=True)
    groups = {
        "subject": [topic for topic in topics if topic[0] is wiki],
        "home": [topic for topic in topics if "home pages" in topic[1]],
    }
    for kind, names in LATER_ROUNDS:
        records += simulate(groups[kind] * 2, encoders, chance)
        train(records, names, networks, args.output)
        print("fitted", *names, flush=True)

    with TemporaryDirectory() as scratch:
        for words, relevant in universities.given_topics().items():
            others = [record for record in records if record.words != words]
            train(others, tuple(SHAPES), {}, Path(scratch) / "networks.npz")
            crawl = Crawl(universities.task(words, relevant, chance), TopicScorer(words, full))
            crawl.run()
            print(f"{words}, left out of the last fit:", crawl.figures(), flush=True)


if __name__ == "__main__":
    main()
