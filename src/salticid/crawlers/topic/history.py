"""The latest pages of a crawl and the links between them, to which the models are fitted."""

from collections.abc import Container, Iterable

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.topic.records import KEY_BITS, PAGE, Records, TrainingRecord, short_key

Indexes = NDArray[np.intp]

WINDOW = 2000
UNKNOWN_NODE = 0
"""The node of every page that is not in the history."""


class PageHistory:
    """A window of training records.

    Pages are rows, oldest first. Each page and each target of a link is a numbered node.
    """

    def __init__(self) -> None:
        self.labels: dict[int, bool] = {}
        """The user's labels by key. Labelled pages are never dropped."""
        self._records: dict[int, TrainingRecord] = {}
        self._reset()

    def _reset(self) -> None:
        self._nodes: dict[int, int] = {-1: UNKNOWN_NODE}
        self._packed: dict[int, bytes] = {}
        self._targets: dict[int, Indexes] = {}

    def __len__(self) -> int:
        return len(self._records)

    @property
    def node_count(self) -> int:
        return len(self._nodes)

    @property
    def is_full(self) -> bool:
        return len(self) >= 1.4 * WINDOW + len(self.labels)

    def record(self, key: int) -> TrainingRecord | None:
        return self._records.get(key)

    def add(self, key: int, record: TrainingRecord) -> Indexes:
        """Keep a page, in place of any earlier one with its key. Returns its targets' nodes."""
        nodes = self._nodes
        nodes.setdefault(short_key(key), len(nodes))
        targets = [nodes.setdefault(target, len(nodes)) for target in record.targets.tolist()]
        self._records[key] = record
        self._packed[key] = record.page.tobytes()
        self._targets[key] = np.array(targets, np.intp)
        return self._targets[key]

    def forget_oldest(self, keep: Container[int]) -> None:
        """Shrink to the window. This renumbers the rows and nodes."""
        records, self._records = self._records, {}
        self._reset()
        for row, (key, record) in enumerate(records.items()):
            if row >= len(records) - WINDOW or key in self.labels or key in keep:
                self.add(key, record)

    def keys(self) -> list[int]:
        return list(self._records)

    def pages(self) -> Records:
        return np.frombuffer(b"".join(self._packed.values()), PAGE)

    def labelled(self, label: bool) -> Records:
        packed = (self._packed[key] for key, given in self.labels.items() if given == label)
        return np.frombuffer(b"".join(packed), PAGE)

    def nodes(self, keys: Iterable[int]) -> Indexes:
        find = self._nodes.get
        return np.array([find(key & KEY_BITS, UNKNOWN_NODE) for key in keys], np.intp)

    def edges(self) -> tuple[Indexes, Indexes]:
        """For each link, the row of its page and the node of its target."""
        targets = list(self._targets.values())
        rows = np.repeat(np.arange(len(targets)), [len(nodes) for nodes in targets])
        return rows, np.concatenate([np.zeros(0, np.intp), *targets])
