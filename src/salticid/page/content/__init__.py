"""Separate a page's main content from its boilerplate."""

from functools import cached_property

from salticid.page.content.landmarks import is_styled, outside_landmarks
from salticid.page.layout import Layout

# Bounds the network's memory. A page this long is nearly all content.
MAX_BLOCKS = 20_000


class MainContent:
    """Classifies the blocks of a layout: by rules on plain pages, and otherwise by a network."""

    def __init__(self, layout: Layout, title: str, description: str) -> None:
        self._layout = layout
        self._title = title
        self._description = description
        self.is_plain = len(layout.blocks) > MAX_BLOCKS or not is_styled(layout)

    @cached_property
    def kept(self) -> list[bool]:
        """Whether each block is part of the main text. A page with any text keeps some."""
        if self.is_plain:
            return self.in_main if any(self.in_main) else [True] * len(self.in_main)
        from salticid.page.content.features import block_features
        from salticid.page.content.network import trained_ensemble

        return trained_ensemble().choose(
            block_features(self._layout, self._title, self._description)
        )

    @cached_property
    def in_main(self) -> list[bool]:
        """Whether each block lies in the main content, even as a list of links that is not kept."""
        return outside_landmarks(self._layout, None if self.is_plain else self.kept)
