"""Learning a site's template, page by page."""

from collections import Counter
from collections.abc import Iterable

from xxhash import xxh32_intdigest

from salticid.crawlers.forum.extraction.model import Template
from salticid.crawlers.forum.extraction.posts import Thread

_MOST_PLACES = 24
_MOST_AUTHORS = 100
_MOST_SIGNATURES = 500
_MOST_VOTES = 1000
_SETTLED_PAGES = 5


def absorb(template: Template, lesson: Template) -> Template:
    """The sum of two, so that pages may teach in whatever order they arrive."""
    older = {name: each for name, each in template.endings.items() if name not in lesson.endings}
    signatures = dict.fromkeys([*template.signatures, *lesson.signatures])
    return Template(
        pages=template.pages + lesson.pages,
        bodies=_summed(template.bodies, lesson.bodies),
        openings=_summed(template.openings, lesson.openings),
        authors=_summed(template.authors, lesson.authors),
        dates=_summed(template.dates, lesson.dates),
        day_first=max(-_MOST_VOTES, min(template.day_first + lesson.day_first, _MOST_VOTES)),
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


def with_date_votes(template: Template, votes: int) -> Template:
    return absorb(template, Template(day_first=votes))


def with_thread(template: Template, thread: Thread) -> Template:
    """The template after one more thread page. Only a page of several posts shows the places."""
    lesson = Template(signatures=sorted(thread.signatures), endings=thread.endings)
    if len(thread.frames) > 1:
        lesson.pages = 1
        lesson.bodies = dict.fromkeys(thread.places.replies, 1)
        lesson.openings = dict.fromkeys(thread.places.opening, 1)
        lesson.authors = _commonest(name.slot for name in thread.authors if name)
        lesson.dates = _commonest(stamp.box.slot for stamp in thread.stamps if stamp)
    return absorb(template, lesson)


def _commonest(slots: Iterable[str]) -> dict[str, int]:
    return {slot: 1 for slot, _ in Counter(slots).most_common(1)}


def _summed(votes: dict[str, int], more: dict[str, int]) -> dict[str, int]:
    return dict((Counter(votes) + Counter(more)).most_common(_MOST_PLACES))
