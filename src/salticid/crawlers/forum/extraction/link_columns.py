"""The links that stand in the same place, row after row, and may be titles."""

import re
from collections import defaultdict

from salticid.crawlers.forum.extraction.authors import ENDS_IN_BY
from salticid.crawlers.forum.extraction.survey import POST_NUMBER, Survey
from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE, Box

FEED = re.compile(r"(?i:=rss\d?)\b|\.(?:rss|atom)$|/rss/?$")
_NOT_A_RECORD = re.compile(
    rf"^(?:#|javascript:|mailto:)|=stats$|(?:stats|online)\.php|{FEED.pattern}"
)
_SORTING = re.compile(r"[?&;](?:sort|order)\w*=")
_FILTER = re.compile(r"[?&;/](?:prefix|label|tag|filter)s?(?:_?id)?[=/\[]")
_REPLY_PREFIX = re.compile(r"^(?:re|aw): ", re.IGNORECASE)
_NEVER_MAIN = marks.CONTROL | marks.QUOTE | marks.SIGNATURE | marks.HIDDEN


def _may_be_title(survey: Survey, link: Box) -> bool:
    if link.size < 2 or link.within & _NEVER_MAIN or link.index in survey.user_links:
        return False
    if _NOT_A_RECORD.search(href := link.get("href")) or (link.size < 12 and _SORTING.search(href)):
        return False
    if link.size < 12 and link.marks_above(3) & (marks.PAGER | marks.CRUMBS):
        return False
    text = survey.layout.text(link)
    # Posts repeat their thread's title.
    is_own = len(text) > 15 and survey.layout.document.title.startswith(_REPLY_PREFIX.sub("", text))
    return not is_own and any(map(str.isalnum, text))


def follows_by(link: Box) -> bool:
    """As a member's name does, whatever its URL."""
    return link.before is not None and ENDS_IN_BY.search(link.before.text[-12:]) is not None


def _is_figure(survey: Survey, link: Box) -> bool:
    """Whether a link reads as a number or a date."""
    text = survey.layout.text(link)
    stamp = survey.stamp_at.get(link.end - 1)
    return bool(text.isdecimal() or POST_NUMBER.fullmatch(text) or (stamp and len(stamp.rest) < 5))


def link_columns(survey: Survey) -> list[list[Box]]:
    columns: dict[tuple[int, str, int], dict[int, Box]] = defaultdict(dict)
    for link in survey.layout.links:
        if not _may_be_title(survey, link):
            continue
        # Bold titles and plain ones are one column; of one block's links, a title leads.
        block = next((box for box in link.lineage(5) if box.tag not in INLINE), link)
        column = columns[block.path, block.name, _place(block)]
        rival = column.get(block.index)
        if rival is None or _displaces(survey, link, rival):
            column[block.index] = link
    return list(filter(None, (_titles(survey, [*column.values()]) for column in columns.values())))


def _titles(survey: Survey, links: list[Box]) -> list[Box]:
    """A thread may be called "2024", but only among others that have words for titles."""
    worded = [link for link in links if not _is_figure(survey, link)]
    return links if len(worded) > 0.7 * len(links) else worded


def _displaces(survey: Survey, link: Box, rival: Box) -> bool:
    """Whether a later link of a block is its title, and the earlier only a label or a tag."""
    if follows_by(link):
        return False
    if _is_figure(survey, link):
        return bool(_FILTER.search(rival.get("href")))
    if _is_figure(survey, rival):
        return True
    if (link.marks ^ rival.marks) & marks.TITLE:
        return bool(link.marks & marks.TITLE)
    if link.index - rival.end > 3 or rival.size >= 24:
        return False
    return link.size > 1.5 * rival.size or bool(_FILTER.search(rival.get("href")))


def _place(block: Box) -> int:
    """Tells apart the cells of one row that have the same path."""
    place = 0
    for box in block.lineage(4):
        if box.marks & marks.LAST and box.tag not in ("tr", "li"):
            return -1
        if box.tag in ("td", "dd"):
            while box.before and place < 12:
                box, place = box.before, place + 1
            return place
    return place
