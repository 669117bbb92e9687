"""What the markup calls each box: its classes, id and role."""

import numpy as np

from salticid.page.content.landmarks import is_undisplayed
from salticid.page.content.words import Floats, Integers, Strings
from salticid.page.layout import Box

_MAX_NAME = 160
_MAX_NAMES = 1000
_LOOK = 12
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_TELLING_ATTRIBUTES = frozenset({"id", "role", "itemprop", "hidden", "aria-hidden", "style"})


def names_of(boxes: list[Box]) -> list[str]:
    return [
        _all_names(attributes)
        if not _TELLING_ATTRIBUTES.isdisjoint(attributes := box.attributes)
        else (attributes.get("class") or "")[:_MAX_NAME]
        for box in boxes
    ]


def _all_names(attributes: dict[str, str | None]) -> str:
    get = attributes.get
    names = (get("class") or "")[:_MAX_NAME]
    if "hidden" in attributes or ("style" in attributes and is_undisplayed(get("style"))):
        names += " unshown"
    if get("aria-hidden") == "true":
        names += " unspoken"
    return f"{names} {get('id') or ''} {get('role') or ''} {get('itemprop') or ''}"[:_MAX_NAMES]


def likes(parents: Integers, tags: Integers, names: Strings) -> Floats:
    """How many of its siblings look like each box, as cards and posts do, and its turn."""
    places = (parents * len(tags) + tags).astype(np.uint64)
    looks = (places * _SCRAMBLE + names.part(0, 8)) * _SCRAMBLE + names.part(8, _LOOK)
    order = looks.argsort(kind="stable")
    in_order = looks[order]
    firsts = in_order.searchsorted(in_order)
    likes = np.empty((len(looks), 2), np.float32)
    likes[order, 0] = np.bincount(firsts)[firsts]
    likes[order, 1] = np.arange(1, len(looks) + 1) - firsts
    return np.log(likes) / 2
