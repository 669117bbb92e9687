"""What a topic crawl remembers: fixed-size records of links and pages, and the latest of them."""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.ml.url_features import URL_GROUPS
from salticid.ml.words import DIMENSIONS

VERSION = 4
"""Raise the version when a record or the word table changes: older ones are then made anew."""


Records = NDArray[Any]
Keys = NDArray[np.uint32]
"""Pages, by the low bits of their keys."""
KEY_BITS = 0xFFFF_FFFF


Indexes = NDArray[np.intp]

WINDOW = 2000
UNKNOWN_NODE = 0
"""The node of every page that is not in the history."""


_VECTOR = ("i1", (DIMENSIONS,))
_STAMP = [("version", "u1"), ("topic", "<u4")]

# A queued candidate's evidence.
LINK = np.dtype(
    [
        *_STAMP,
        ("name", *_VECTOR),  # Its anchors and the last words of its URL.
        ("groups", "<u2", (len(URL_GROUPS),)),
        ("refined", "u1"),  # The sentence model has read its name.
        ("rarity", "<f4"),  # Of the rarest word in its name: common words name broad pages.
        ("is_foreign", "u1"),  # It was found on a page that is not in English.
        ("depth", "u1"),
        # These hold only for the topic in the stamp.
        ("sightings", "<f4"),
        ("in_main", "<f4"),
        ("named", "<f4"),  # The share of the topic's words in its name.
        ("path", "<f4"),  # How near the words of its folders are.
        ("best_anchor", "<f4"),
        ("best_context", "<f4"),
        ("context", "<f4"),
        ("heading", "<f4"),
        ("best_parent", "<f4"),
    ]
)

WORD_MATCHES = (
    "title_match",
    "lead_match",
    "lead_best_match",
    "body_match",
    "near_words",
    "nearest_words",
    "title_named",
    "lead_named",
    "body_named",
    "mentions",
    "first_mention",
)

PAGE = np.dtype(
    [
        *_STAMP,
        ("title", *_VECTOR),
        ("lead", *_VECTOR),
        ("body", *_VECTOR),
        ("refined", "u1"),  # The sentence model has read its lead.
        ("is_foreign", "u1"),  # It is not in English.
        ("brevity", "<f4"),  # A short page cannot show as much of its topic as a long one.
        ("main_links", "<u2"),  # How many links its main text has.
        ("link", LINK),  # What was known of it before it was fetched.
        *((name, "<f4") for name in WORD_MATCHES),
    ]
)


class TrainingRecord(NamedTuple):
    """All that a topical crawl keeps of a fetched page, to learn from it again on resuming."""

    page: Records
    """An array of one PAGE."""
    targets: Keys

    def pack(self) -> bytes:
        return self.page.tobytes() + self.targets.astype("<u4").tobytes()

    @staticmethod
    def unpack(packed: bytes | None) -> "TrainingRecord | None":
        """None for a record that is missing, damaged or of another version."""
        if not packed or packed[0] != VERSION:
            return None
        if len(packed) < PAGE.itemsize or (len(packed) - PAGE.itemsize) % 4:
            return None
        page = np.frombuffer(packed, PAGE, count=1)
        return TrainingRecord(page, np.frombuffer(packed, "<u4", offset=PAGE.itemsize))


class PageHistory:
    """A window of training records, to which the models are fitted.

    Pages are rows, oldest first. Each page and each target of a link is a numbered node.
    """

    def __init__(self) -> None:
        self.labels: dict[int, bool] = {}
        """The user's labels by key. Labelled pages are never dropped."""
        self.records: dict[int, TrainingRecord] = {}
        self._reset()

    def _reset(self) -> None:
        self._nodes: dict[int, int] = {-1: UNKNOWN_NODE}
        self._packed: dict[int, bytes] = {}
        self._targets: dict[int, Indexes] = {}

    @property
    def node_count(self) -> int:
        return len(self._nodes)

    @property
    def is_full(self) -> bool:
        return len(self.records) >= 1.4 * WINDOW + len(self.labels)

    def add(self, key: int, record: TrainingRecord) -> Indexes:
        """Keep a page, in place of any earlier one with its key. Returns its targets' nodes."""
        nodes = self._nodes
        nodes.setdefault(key & KEY_BITS, len(nodes))
        targets = [nodes.setdefault(target, len(nodes)) for target in record.targets.tolist()]
        self.records[key] = record
        self._packed[key] = record.page.tobytes()
        self._targets[key] = np.array(targets, np.intp)
        return self._targets[key]

    def forget_oldest(self, keep: Container[int]) -> None:
        """Shrink to the window. This renumbers the rows and nodes."""
        records, self.records = self.records, {}
        self._reset()
        for row, (key, record) in enumerate(records.items()):
            if row >= len(records) - WINDOW or key in self.labels or key in keep:
                self.add(key, record)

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
