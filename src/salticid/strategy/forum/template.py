"""Adding up what pages teach of a site's template, in whatever order they arrive."""

from collections import Counter

from msgspec.structs import replace
from xxhash import xxh32_intdigest

from salticid.model.forum import Template

_MOST_PLACES = 24
_MOST_AUTHORS = 100
_MOST_SIGNATURES = 500
_SETTLED_PAGES = 5


def absorb(template: Template, lesson: Template) -> Template:
    older = {name: each for name, each in template.endings.items() if name not in lesson.endings}
    signatures = dict.fromkeys([*template.signatures, *lesson.signatures])
    return replace(
        template,
        pages=template.pages + lesson.pages,
        bodies=_summed(template.bodies, lesson.bodies),
        openings=_summed(template.openings, lesson.openings),
        authors=_summed(template.authors, lesson.authors),
        dates=_summed(template.dates, lesson.dates),
        day_first=template.day_first + lesson.day_first,
        signatures=list(signatures)[-_MOST_SIGNATURES:],
        endings=dict(list((older | lesson.endings).items())[-_MOST_AUTHORS:]),
    )


def edition_of(template: Template) -> int:
    """Differs between two templates that may well read a page differently."""
    usual_places = [
        sorted(place for place, count in votes.items() if 2 * count > template.pages)
        for votes in (template.bodies, template.authors, template.dates)
    ]
    order = (template.day_first > 0) - (template.day_first < 0)
    facts = usual_places, order, template.signatures[-1:], template.pages >= _SETTLED_PAGES
    return xxh32_intdigest(repr(facts).encode())


def _summed(votes: dict[str, int], more: dict[str, int]) -> dict[str, int]:
    return dict((Counter(votes) + Counter(more)).most_common(_MOST_PLACES))
