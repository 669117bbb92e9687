"""From one page of a board or thread to the next."""

import re
from typing import NamedTuple

from salticid.learn.patterns.fields import fields_of
from salticid.learn.patterns.turns import Turn, turn_between
from salticid.model.forum_crawl import Lead, Sight
from salticid.strategy.forum.site import GUESSED, Site

_ONWARD = re.compile(
    r"(?:next|older|more|load more|weiter|nächste|suivante?|siguiente|далее|下一页|次へ)\b|[»›>→]$",
    re.IGNORECASE,
)
_MOST_STYLES = 40
_UNLIKE = "of another form"


class Flip(NamedTuple):
    url: str
    clue: str
    beyond: str | None


def next_page(site: Site, lead: Lead, sight: Sight) -> Flip | None:
    """By the page's own pager, or else by a link in a style that has flipped pages before."""
    turns = _later_turns(lead, sight)
    familiar = sorted(
        (turn.numbers, url)
        for url, turn in turns.items()
        if (least := site.second_pages.get(_style(lead, turn))) and turn.numbers >= least
    )
    named = sight.pager.next_url
    if familiar:
        numbers, url = familiar[0]
        beyond = next((url for later, url in familiar if later > numbers), None)
        is_named = any(link.url == url for link in sight.pager.links)
        flip = Flip(url, "" if is_named else GUESSED + _style(lead, turns[url]), beyond)
        if not site.avoids(flip.clue):
            return flip
    if named and (clue := _clue_of_named(lead, sight, named, turns)) and not site.avoids(clue):
        after = (link.url for link in sight.pager.links if link.number == lead.number + 2)
        return Flip(named, clue, next(after, None))
    for link in sight.links:
        if link.url in turns and (link.text == str(lead.number + 1) or _ONWARD.match(link.text)):
            clue = GUESSED + _style(lead, turns[link.url])
            if not site.avoids(clue):
                return Flip(link.url, clue, None)
    return None


def learn_flip(site: Site, lead: Lead, url: str) -> None:
    """The URL did lead to a later page."""
    site.pattern(lead.role, lead.number).learn(url)
    if turn := turn_between(fields_of(lead.first or url), fields_of(url)):
        style = _style(lead, turn)
        site.second_pages[style] = min(turn.numbers, site.second_pages.pop(style, turn.numbers))
        if len(site.second_pages) > _MOST_STYLES:
            del site.second_pages[next(iter(site.second_pages))]


def first_page(sight: Sight) -> str | None:
    """Where to begin, if a link that should have led to a first page led further in."""
    if sight.pager.current == 1:
        return None
    earlier = [
        link
        for link in sight.pager.links
        if link.role in ("first", "previous") or 0 < (link.number or 0) < sight.pager.current
    ]
    return (
        min(earlier, key=lambda link: link.number or sight.pager.current).url if earlier else None
    )


def _style(lead: Lead, turn: Turn) -> str:
    return f"{lead.role} flipping {turn.style}"


def _later_turns(lead: Lead, sight: Sight) -> dict[str, Turn]:
    first = fields_of(lead.first or sight.url)
    here = turn_between(first, fields_of(sight.url))
    # A quick test that spares most links the taking apart.
    stem = max(first.segments, key=len, default="").partition(".")[0][:4]
    urls = [link.url for link in sight.pager.links]
    urls += [link.url for link in sight.links if stem in link.url or "%" in link.url]
    turns = {url: turn_between(first, fields_of(url)) for url in urls}
    return {
        url: turn
        for url, turn in turns.items()
        if turn and not (here and turn.style == here.style and turn.numbers <= here.numbers)
    }


def _clue_of_named(lead: Lead, sight: Sight, url: str, turns: dict[str, Turn]) -> str | None:
    """None if what the pager calls the next page cannot be that."""
    if url in turns:
        return _style(lead, turns[url])
    first, here, named = (fields_of(each) for each in (lead.first or sight.url, sight.url, url))
    is_earlier = named in (first, here) or turn_between(first, named) is not None
    if is_earlier or named.host != here.host:
        return None
    return f"{lead.role} flipping {_UNLIKE}"
