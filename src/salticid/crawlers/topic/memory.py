"""The latest pages of a crawl and the links between them. All learning starts from these."""

from collections.abc import Container, Iterable

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.topic.records import KEY_BITS, PAGE, Records, TrainingRecord, short_key

Indexes = NDArray[np.intp]

WINDOW = 2000
NOWHERE = 0
"""The node of every page that the memory has not heard of."""


class Memory:
    """Pages are rows, oldest first. Each page and each target of a link is a numbered node."""

    def __init__(self) -> None:
        self.labels: dict[int, bool] = {}
        """The user's verdicts by key. Their pages are never forgotten."""
        self._lessons: dict[int, TrainingRecord] = {}
        self._reset()

    def _reset(self) -> None:
        self._nodes: dict[int, int] = {-1: NOWHERE}
        self._packed: dict[int, bytes] = {}
        self._targets: dict[int, Indexes] = {}

    def __len__(self) -> int:
        return len(self._lessons)

    @property
    def node_count(self) -> int:
        return len(self._nodes)

    @property
    def is_full(self) -> bool:
        return len(self) >= 1.4 * WINDOW + len(self.labels)

    def lesson(self, key: int) -> TrainingRecord | None:
        return self._lessons.get(key)

    def add(self, key: int, lesson: TrainingRecord) -> Indexes:
        """Keep a page, in place of any earlier one with its key. Returns its targets' nodes."""
        nodes = self._nodes
        nodes.setdefault(short_key(key), len(nodes))
        targets = [nodes.setdefault(target, len(nodes)) for target in lesson.targets.tolist()]
        self._lessons[key] = lesson
        self._packed[key] = lesson.page.tobytes()
        self._targets[key] = np.array(targets, np.intp)
        return self._targets[key]

    def forget_oldest(self, but: Container[int]) -> None:
        """Shrink to the window. This renumbers the rows and nodes."""
        lessons, self._lessons = self._lessons, {}
        self._reset()
        for row, (key, lesson) in enumerate(lessons.items()):
            if row >= len(lessons) - WINDOW or key in self.labels or key in but:
                self.add(key, lesson)

    def keys(self) -> list[int]:
        return list(self._lessons)

    def pages(self) -> Records:
        return np.frombuffer(b"".join(self._packed.values()), PAGE)

    def labelled(self, label: bool) -> Records:
        packed = (self._packed[key] for key, given in self.labels.items() if given == label)
        return np.frombuffer(b"".join(packed), PAGE)

    def nodes(self, keys: Iterable[int]) -> Indexes:
        find = self._nodes.get
        return np.array([find(key & KEY_BITS, NOWHERE) for key in keys], np.intp)

    def edges(self) -> tuple[Indexes, Indexes]:
        """For each link, the row of its page and the node of its target."""
        targets = list(self._targets.values())
        rows = np.repeat(np.arange(len(targets)), [len(nodes) for nodes in targets])
        return rows, np.concatenate([np.zeros(0, np.intp), *targets])
