"""Notes what steering's networks were shown during a simulated crawl, beside the truth."""

import math
import random
from collections import defaultdict

import numpy as np
from fitting import Batch
from simulation import Crawl

from salticid.core.crawl import FIRST
from salticid.crawlers.topic.link_scorer import load_evidence

# A link's worth is partly its page, and partly the relevant pages that it would bring to light.
# Where links are few, a crawl depends more on finding the lists.
OWN_SHARE = {"wiki": 0.55, "manual": 0.45, "universities": 0.4}
RICH_HUB = 8


class Recorder:
    def __init__(self, chance: random.Random) -> None:
        self.batches: dict[str, list[Batch]] = defaultdict(list)
        self._chance = chance
        self._next_look = 6

    def note(self, crawl: Crawl) -> None:
        if not crawl.task.missing:
            self._note_links(crawl)
        if len(crawl.requested) >= self._next_look:
            self._next_look *= 2
            self.note_pages(crawl, weight=0.3)

    def note_pages(self, crawl: Crawl, weight: float) -> None:
        classifier = crawl.scorer._classifier
        if not classifier.keys:
            return
        truth = np.array([key in crawl.task.relevant for key in classifier.keys], float)
        weight /= max(len(truth), 100)
        alone = crawl.scorer._topic.features(classifier.pages)
        together = classifier.features(classifier.keys, classifier.pages, classifier.edges)
        self.batches["alone"].append(Batch.of(alone, truth, weight))
        self.batches["together"].append(Batch.of(together, truth, weight))

    def _note_links(self, crawl: Crawl) -> None:
        """Mostly from the top of the queue, where the order matters."""
        queue = sorted((c for c in crawl.queue.values() if c.score < FIRST), key=lambda c: -c.score)
        if not queue:
            return
        ranks = {int(len(queue) ** self._chance.random()) - 1 for _ in range(60)}
        chosen = [queue[rank] for rank in ranks]
        scorer = crawl.scorer
        links = load_evidence(scorer._topic, chosen)
        features = scorer._link_scorer.features(links, scorer._history.nodes(c.key for c in chosen))
        relevant = np.array([candidate.key in crawl.task.relevant for candidate in chosen])
        as_hub = np.array([_worth_as_hub(crawl, candidate.key) for candidate in chosen])
        own_share = OWN_SHARE[crawl.task.web.name]
        worth = own_share * relevant + (1 - own_share) * as_hub
        self.batches["link"].append(Batch.of(features, worth, 1))


def _worth_as_hub(crawl: Crawl, key: int) -> float:
    relevant = crawl.task.relevant
    brought_to_light = sum(
        max(0, 1 - crawl.queue[target].score) if target in crawl.queue else 1
        for target in crawl.task.web.targets.get(key, ())
        if target in relevant and target not in crawl.requested
    )
    return 1 - math.exp(-brought_to_light / RICH_HUB)
