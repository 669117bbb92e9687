"""Learning a site's template, page by page."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from salticid.model.forum import Template
from salticid.page.forum.posts import Thread

_MOST_PLACES = 24
_MOST_AUTHORS = 100
_MOST_SIGNATURES = 500
_MOST_VOTES = 1000


def with_date_votes(template: Template, votes: int) -> Template:
    return replace(
        template, day_first=max(-_MOST_VOTES, min(template.day_first + votes, _MOST_VOTES))
    )


def with_thread(template: Template, thread: Thread) -> Template:
    """The template after one more thread page. Only a page of several posts shows the places."""
    older = {name: each for name, each in template.endings.items() if name not in thread.endings}
    endings = list((older | thread.endings).items())[-_MOST_AUTHORS:]
    signatures = [*template.signatures, *sorted(thread.signatures - set(template.signatures))]
    template = replace(template, endings=dict(endings), signatures=signatures[-_MOST_SIGNATURES:])
    if len(thread.frames) < 2:
        return template
    return replace(
        template,
        pages=template.pages + 1,
        bodies=_with_votes(template.bodies, thread.places.replies),
        openings=_with_votes(template.openings, thread.places.opening),
        authors=_with_votes(template.authors, _commonest(n.slot for n in thread.authors if n)),
        dates=_with_votes(template.dates, _commonest(s.box.slot for s in thread.stamps if s)),
    )


def _commonest(slots: Iterable[str]) -> list[str]:
    return [slot for slot, _ in Counter(slots).most_common(1)]


def _with_votes(votes: dict[str, int], places: list[str]) -> dict[str, int]:
    return dict((Counter(votes) + Counter(places)).most_common(_MOST_PLACES))
