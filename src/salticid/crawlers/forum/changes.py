"""Telling from a list which boards and threads have changed, and how far down it to read."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from salticid.crawlers.forum.listing import Item
from salticid.crawlers.forum.model import Mark
from salticid.crawlers.forum.site import Site

_LEAST_VOTES = 5
_MOST_COLUMNS = 6
_LAST_ROWS = 2
_ZONES = timedelta(days=2)


def learn_count(site: Site, mark: Mark, posts: int) -> None:
    """Vote for the numbers in a thread's row that agree with its posts, or with its replies."""
    if posts < 3:  # too many other counts are as small
        return
    for at, number in enumerate(mark.numbers[:_MOST_COLUMNS]):
        column = f"{at + 1} of {len(mark.numbers)}"
        vote = 1 if posts - number in (0, 1) else -1
        site.count_columns[column] = site.count_columns.get(column, 0) + vote


def thread_changed(site: Site, old: Mark, new: Mark, last_read: str) -> bool:
    """Views, and dates such as "2 years ago", change with no new post."""
    if old.last_post != new.last_post:
        return True
    counts = _count(site, old), _count(site, new)
    if None in counts:
        if new.date or new.last_post:
            return old.date != new.date
        return not new.numbers or old.numbers != new.numbers
    earliest = (date.fromisoformat(last_read[:10]) - _ZONES).isoformat()
    return counts[0] != counts[1] or (old.date != new.date and (new.date or "") >= earliest)


def counts_more(site: Site, mark: Mark, posts: int) -> bool:
    """Whether a row may count more posts than these. It may count the replies alone."""
    count = _count(site, mark)
    return count is not None and count >= posts


def board_changed(old: Mark | None, new: Mark | None) -> bool:
    if old != new or new is None or not new.numbers:
        return True
    # Counts alone may be rounded, unless they are 0.
    return any(new.numbers) and not (new.date or new.last_post)


def may_hide_changes(threads: Sequence[tuple[Item, bool]]) -> bool:
    """Whether a list's next page is worth reading, given which of its threads have changed."""
    ordinary = [(item, changed) for item, changed in threads if item.mark and not item.is_sticky]
    if not ordinary or any(changed for _, changed in ordinary[-_LAST_ROWS:]):
        return True
    # Stickies that are not marked so stand at the top.
    dates = [item.mark.date for item, _ in ordinary if item.mark and item.mark.date]
    steps = list(pairwise(dates[len(dates) // 3 :]))
    is_by_activity = sum(later > earlier for earlier, later in steps) <= len(steps) // 8
    return not (dates and is_by_activity)


def _count(site: Site, mark: Mark) -> int | None:
    columns = (f"{at + 1} of {len(mark.numbers)}" for at in range(len(mark.numbers)))
    votes = [site.count_columns.get(column, 0) for column in columns]
    if max(votes, default=0) < _LEAST_VOTES:
        return None
    return mark.numbers[votes.index(max(votes))]
