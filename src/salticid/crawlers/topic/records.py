"""The stored features of links and pages, as fixed-size records that NumPy reads in bulk."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.ml.url_features import URL_GROUPS
from salticid.ml.words import DIMENSIONS

VERSION = 2
"""Raise the version when a record or the word table changes: older ones are then made anew."""

Records = NDArray[Any]
Keys = NDArray[np.uint32]
"""Pages, by the low bits of their keys."""
KEY_BITS = 0xFFFF_FFFF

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
        ("is_index", "u1"),
        ("depth", "u1"),
        # These hold only for the topic in the stamp.
        ("sightings", "<f4"),
        ("in_main", "<f4"),
        ("named", "<f4"),  # The share of the topic's words in its name.
        ("path", "<f4"),  # How near the words of its folders are.
        ("inside", "<f4"),  # It lies in the folder of a page that links to it.
        ("inside_relevant", "<f4"),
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
        ("brevity", "<f4"),  # A short page cannot show as much of its topic as a long one.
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


def short_key(key: int) -> int:
    return key & KEY_BITS
