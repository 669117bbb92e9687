"""Telling a page's main content from what surrounds it."""

from typing import NamedTuple

from salticid.page.content.landmarks import is_styled, outside_landmarks
from salticid.page.layout import Layout

# Bounds the network's memory. A page this long is nearly all content.
MAX_BLOCKS = 20_000


class Content(NamedTuple):
    """Two verdicts for each block of a layout."""

    kept: list[bool]
    """Its text is part of the main text."""
    in_main: list[bool]
    """It lies in the main content, though it may be a list of links that the text leaves out."""


def find_content(layout: Layout, title: str, description: str) -> Content:
    unmarked = outside_landmarks(layout)
    if len(layout.blocks) > MAX_BLOCKS or not is_styled(layout):
        return Content(unmarked if any(unmarked) else [True] * len(unmarked), unmarked)
    from salticid.page.content.features import describe
    from salticid.page.content.network import choose, shipped

    features = describe(layout, title, description)
    kept = choose(shipped(), features)
    first, end = kept.index(True), len(kept) - kept[::-1].index(True)
    in_main = kept.copy()
    in_main[first:end] = map(max, kept[first:end], unmarked[first:end])
    return Content(kept, in_main)
