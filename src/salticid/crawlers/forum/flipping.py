"""From one page of a board or thread to the next."""

import re
from typing import NamedTuple

from salticid.crawlers.forum.model import ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.patterns.fields import fields_of
from salticid.crawlers.forum.patterns.turns import Turn, turn_between
from salticid.crawlers.forum.site import GUESSED, Site

_ONWARD = re.compile(
    r"(?:next|older|more|load more|weiter|nächste|suivante?|siguiente|далее|下一页|次へ)"
    r"(?: (?:page|posts|topics|threads|seite))?\W{0,3}|[»›>→]",
    re.IGNORECASE,
)
_PAGE_IN_URL = re.compile(r"\W?(?:page|pg|paged|seite|pagina)\W?#", re.IGNORECASE)
_MOST_STYLES = 40


class Flip(NamedTuple):
    url: str
    clue: str
    beyond: str | None


def next_page(site: Site, lead: ForumRequest, sight: ForumPageData) -> Flip | None:
    """By a link in a style that has flipped pages before, or else by the page's own pager."""
    turns = _later_turns(lead, sight)
    flips = (
        _familiar(site, lead, sight, turns),
        _named_by_pager(site, lead, sight, turns),
        *(
            Flip(link.url, GUESSED + _style(lead, turns[link.url]), None)
            for link in sight.links
            if link.url in turns and _leads_on(link.text, turns[link.url], lead.number + 1)
        ),
    )
    return next((flip for flip in flips if flip and not site.avoids(flip.clue)), None)


def learn_flip(site: Site, lead: ForumRequest, url: str) -> None:
    """The URL did lead to a later page."""
    site.pattern(lead.role, lead.number).learn(url)
    if turn := turn_between(fields_of(lead.first or url), fields_of(url)):
        style = _style(lead, turn)
        site.second_pages[style] = min(turn.numbers, site.second_pages.pop(style, turn.numbers))
        if len(site.second_pages) > _MOST_STYLES:
            del site.second_pages[next(iter(site.second_pages))]


def first_page(site: Site, sight: ForumPageData) -> str | None:
    """Where to begin, if a link that should have led to a thread's first page led further in."""
    pager = sight.pager
    earlier = [
        link
        for link in pager.links
        if 0 < (link.number or 0) < pager.current and _may_be_own(site, "thread", link.url, sight)
    ]
    link = min(earlier, key=lambda link: link.number or 0, default=None)
    # A lone "previous" may as well lead to the thread before this one.
    if link and (len(earlier) > 1 or turn_between(fields_of(link.url), fields_of(sight.url))):
        return link.url
    return None


def _leads_on(label: str, turn: Turn, number: int) -> bool:
    """By its label, or by a URL that names that very page, whatever picture stands for it."""
    is_named = turn.numbers == [number] and _PAGE_IN_URL.fullmatch(turn.style)
    return bool(is_named or label == str(number) or _ONWARD.fullmatch(label))


def _style(lead: ForumRequest, turn: Turn) -> str:
    return f"{lead.role} flipping {turn.style}"


def _later_turns(lead: ForumRequest, sight: ForumPageData) -> dict[str, Turn]:
    first = fields_of(lead.first or sight.url)
    here = turn_between(first, fields_of(sight.url))
    # A quick test that spares most links the taking apart.
    stem = max(first.segments, key=len, default="").partition(".")[0][:4]
    urls = [link.url for link in sight.pager.links]
    urls += [link.url for link in sight.links if stem in link.url or "%" in link.url]
    back = {link.url for link in sight.pager.links if link.role in ("previous", "first")}
    turns = {url: turn_between(first, fields_of(url)) for url in urls if url not in back}
    return {
        url: turn
        for url, turn in turns.items()
        if turn and not (here and turn.style == here.style and turn.numbers <= here.numbers)
    }


def _familiar(
    site: Site, lead: ForumRequest, sight: ForumPageData, turns: dict[str, Turn]
) -> Flip | None:
    pages = sorted(
        (turn.numbers, url)
        for url, turn in turns.items()
        if (least := site.second_pages.get(_style(lead, turn))) and turn.numbers >= least
    )
    if not pages:
        return None
    numbers, url = pages[0]
    is_named = any(link.url == url for link in sight.pager.links)
    beyond = next((url for later, url in pages if later > numbers), None)
    return Flip(url, "" if is_named else GUESSED + _style(lead, turns[url]), beyond)


def _named_by_pager(
    site: Site, lead: ForumRequest, sight: ForumPageData, turns: dict[str, Turn]
) -> Flip | None:
    links = sight.pager.links
    following = [link.url for link in links if link.number == lead.number + 1]
    following += [link.url for link in links if link.role == "next"]
    if url := next((url for url in following if url in turns), None):
        after = (link.url for link in links if link.number == lead.number + 2 and link.url in turns)
        return Flip(url, _style(lead, turns[url]), next(after, None))
    # A cursor, such as the time of the last row, may fall from page to page, or be no number.
    read = fields_of(lead.first or sight.url), fields_of(sight.url)
    for url in following[::-1]:
        is_next_thread = lead.role == "thread" and site.role_of(url) == "thread"
        if (
            not is_next_thread
            and fields_of(url) not in read
            and _may_be_own(site, lead.role, url, sight)
        ):
            return Flip(url, f"{lead.role} flipping by a cursor", None)
    return None


def _may_be_own(site: Site, role: Role, url: str, sight: ForumPageData) -> bool:
    """A thread may show its board's pager, and a board those of its threads."""
    link, here = fields_of(url), fields_of(sight.url)
    if link.host != here.host or (here.segments and link.segments[:1] != here.segments[:1]):
        return False
    other: Role = "index" if role == "thread" else "thread"
    patterns = site.pattern(other), site.pattern(other, 2)
    is_alike = any(each.fits(sight.url) for each in patterns)
    return is_alike or not any(each.fits(url) for each in patterns)
