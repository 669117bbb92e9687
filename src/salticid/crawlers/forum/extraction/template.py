"""What a site's thread pages have in common, learned page by page."""

from collections import Counter

from msgspec import Struct
from xxhash import xxh32_intdigest

_MAX_SLOTS = 24
_MAX_AUTHORS = 100
_MAX_SIGNATURES = 500
_MAX_VOTES = 1000
_SETTLED_PAGES = 5
_PAGES_FOR_STOCK_CAPTION = 3


class Template(Struct):
    """Where a site puts the parts of a post. It is stored as JSON, and its size is bounded."""

    pages: int = 0
    """The thread pages of several posts that it was learned from."""
    bodies: dict[str, int] = {}
    """On how many of those pages each slot held the posts' bodies. The next three are alike."""
    openings: dict[str, int] = {}
    authors: dict[str, int] = {}
    dates: dict[str, int] = {}
    day_first: int = 0
    """The dates seen that can only be read day first, less those that can only be month first."""
    signatures: list[int] = []
    """Hashes of an author's name with a line that ends several of their posts."""
    endings: dict[str, list[int]] = {}
    """For recent authors: hashes of a post of theirs, and then of its last lines."""
    captions: dict[str, int] = {}
    """On how many pages each wording, such as `{} wrote:`, has credited a quote."""
    comments: dict[str, int] = {}
    """On how many pages each slot held comments under a post."""

    def merged(self, other: "Template") -> "Template":
        """The sum of two templates, so that pages may be learned from in any order."""
        older = {name: each for name, each in self.endings.items() if name not in other.endings}
        signatures = dict.fromkeys([*self.signatures, *other.signatures])
        return Template(
            pages=self.pages + other.pages,
            bodies=_summed(self.bodies, other.bodies),
            openings=_summed(self.openings, other.openings),
            authors=_summed(self.authors, other.authors),
            dates=_summed(self.dates, other.dates),
            day_first=max(-_MAX_VOTES, min(self.day_first + other.day_first, _MAX_VOTES)),
            signatures=list(signatures)[-_MAX_SIGNATURES:],
            endings=dict(list((older | other.endings).items())[-_MAX_AUTHORS:]),
            captions=_summed(self.captions, other.captions),
            comments=_summed(self.comments, other.comments),
        )

    def version(self) -> int:
        """A hash that differs between two templates that may well read any page differently.

        A new signature matters only where a post ends with it, and is left out.
        """
        usual_slots = [
            sorted(slot for slot, count in votes.items() if 2 * count > self.pages)
            for votes in (self.bodies, self.authors, self.dates)
        ]
        order = (self.day_first > 0) - (self.day_first < 0)
        usual_slots += [self.usual(self.captions), self.stock_captions(), self.usual(self.comments)]
        facts = usual_slots, order, self.pages >= _SETTLED_PAGES
        return xxh32_intdigest(repr(facts).encode())

    @staticmethod
    def usual(votes: dict[str, int]) -> list[str]:
        """Of what only some pages have: that which is about as common as the commonest."""
        most = max(votes.values(), default=0)
        return sorted(each for each, count in votes.items() if 3 * count > most)

    def stock_captions(self) -> list[str]:
        """The wordings that are too common to be one member's own sentence."""
        usual = self.usual(self.captions)
        return [wording for wording in usual if self.captions[wording] >= _PAGES_FOR_STOCK_CAPTION]

    def shares(self, votes: dict[str, int]) -> dict[str, float]:
        """Votes as shares of the pages learned from."""
        return {slot: count / max(self.pages, 1) for slot, count in votes.items()}


def _summed(votes: dict[str, int], more: dict[str, int]) -> dict[str, int]:
    return dict((Counter(votes) + Counter(more)).most_common(_MAX_SLOTS))
