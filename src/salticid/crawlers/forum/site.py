"""What has been learned of one forum, and how far the current pass over it has come."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from msgspec import Struct, field

from salticid.crawlers.forum.extraction.model import Totals
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.model import GUESSED, Activity, ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.selection import TIME_ZONE_SLACK, Selection
from salticid.crawlers.forum.url_patterns import UrlPattern, differences, identity, without_session

Mode = Literal["first", "refresh", "full"]

_PATTERNS = ("index", "thread", "index flipping", "thread flipping")
_MISSES_OF_GUESS = 2
_MISSES_OF_LAYOUT = 4
_MAX_LINK_TYPES = 300
_MIN_TO_COMPARE = 3
_MIN_COUNT_VOTES = 5
_MAX_COUNT_COLUMNS = 6
_MIN_DATE_VOTES = 2


class LinkStats(Struct, array_like=True):
    """How often the links of one type led to a page of the forum, and how often not."""

    hits: int = 0
    misses: int = 0


class ListEnd(Struct, array_like=True):
    """What the pages of one list that have been read show of its end."""

    last_rows: int
    """The threads on the last of them. 0 if its pager says that it is the last."""
    unlinked_rows: int
    """The rows, on all of them, whose titles are no links."""


class ForumSite(Struct):
    """One forum's learned state. It is stored as JSON with every commit."""

    entry: str
    round: int
    mode: Mode = "first"
    is_complete: bool = False
    is_flat: bool = False
    """The entry lists every thread itself, page by page."""
    patterns: dict[str, UrlPattern] = field(
        default_factory=lambda: {name: UrlPattern() for name in _PATTERNS}
    )
    link_stats: dict[str, LinkStats] = field(default_factory=dict, name="trials")
    second_pages: dict[str, list[int]] = {}
    """For each paging style that has worked, the lowest numbers that it has worked with."""
    ignored: dict[Role, set[str]] = field(
        default_factory=lambda: {"index": set(), "thread": set()}, name="idle"
    )
    """The parts of a URL that do not matter."""
    count_columns: dict[str, int] = {}
    """Votes on which of a row's numbers counts its thread's posts."""
    has_reliable_titles: bool = field(default=False, name="names_threads")
    """A thread's page has shown the same title as its row, so pages' titles can be trusted."""
    hides_old_threads: bool = False
    """A list shows only recent threads, and could not be made to show all."""
    template: Template = field(default_factory=Template)
    totals: Totals = field(default_factory=Totals)
    probe_url: str | None = field(default=None, name="witness")
    """A thread that was readable lately. If it no longer is, the login has lapsed."""
    login_lapsed: bool = field(default=False, name="has_lapsed")
    selection: Selection = Selection()
    found_boards: set[str] = set()
    """The selection's boards that this round has come upon."""
    row_date_votes: int = 0
    """Votes on whether the date in a thread's row is that of its last post."""
    has_read_back: bool = False
    """This round has looked again for what the forum's counts showed to be missing."""
    list_ends: dict[int, ListEnd] = {}
    """For each board, how its list ended."""
    most_rows: int = 0
    """The most threads that a page of a list has held, if another page followed it."""

    @property
    def trusts_row_dates(self) -> bool:
        return self.row_date_votes >= _MIN_DATE_VOTES

    @property
    def seeks_boards(self) -> bool:
        """Whether a board outside the selection is worth opening, for the boards inside it."""
        return self.selection.lists_only or not self.found_boards >= set(self.selection.boards)

    def learn_row_date(self, shown: str, post_dates: Sequence[str]) -> None:
        """A row may show when its thread began. Only a thread that lasted can tell."""
        row, *days = (date.fromisoformat(each[:10]) for each in (shown, *post_dates))
        minutes = [each[:16] for each in post_dates if "T" in each]
        is_last_reply = bool(minutes) and min(minutes) < max(minutes) == shown[:16]
        if row < max(days) - TIME_ZONE_SLACK:
            self.row_date_votes -= 2 * _MIN_DATE_VOTES
        elif is_last_reply or min(days) < max(days) <= row:
            self.row_date_votes += 1

    @property
    def lists_have_ended(self) -> bool:
        """Whether paging works here, and each list stopped at a page that was plainly its last."""
        ends = self.list_ends.values()
        return bool(ends) and all(end.last_rows < self.most_rows for end in ends)

    def learn_list_end(self, request: ForumRequest, data: ForumPageData, threads: int) -> None:
        before = self.list_ends.get(request.owner, ListEnd(0, 0))
        unlinked = data.unlinked_rows
        if request.number > 1:
            self.most_rows = max(self.most_rows, before.last_rows)
            unlinked += before.unlinked_rows
        is_last = data.pager.last == data.pager.current > 1
        self.list_ends[request.owner] = ListEnd(0 if is_last else threads, unlinked)

    def begin_round(self, number: int, mode: Mode) -> None:
        self.round, self.mode, self.found_boards = number, mode, set()
        self.is_complete = self.has_read_back = False

    def pattern(self, role: Role, number: int = 1) -> UrlPattern:
        return self.patterns[role if number == 1 else f"{role} flipping"]

    def role_of(self, url: str) -> Role | None:
        """None if the URL fits both patterns, or neither."""
        is_index, is_thread = self.pattern("index").fits(url), self.pattern("thread").fits(url)
        return None if is_index == is_thread else "index" if is_index else "thread"

    def key(self, role: Role, url: str) -> str:
        return identity(url, self.ignored[role])

    def is_entry(self, url: str) -> bool:
        return self.key("index", url) == self.key("index", self.entry)

    def public_url(self, url: str) -> str:
        """The URL without its session id."""
        return without_session(url, self.ignored["thread"])

    def version(self, template_version: int) -> int:
        """Changes when pages may be read better: by the template, or by a first paging style."""
        has_paging = [self.pattern(role, 2).expression is not None for role in self.ignored]
        return 4 * template_version + 2 * has_paging[0] + has_paging[1]

    def record(self, link_type: str, is_hit: bool) -> None:
        if not link_type:
            return
        stats = self.link_stats[link_type] = self.link_stats.pop(link_type, LinkStats())
        stats.hits += is_hit
        stats.misses += not is_hit
        if len(self.link_stats) > _MAX_LINK_TYPES:
            del self.link_stats[next(iter(self.link_stats))]

    def has_worked(self, link_type: str) -> bool:
        return not link_type or self.link_stats.get(link_type, LinkStats()).hits > 0

    def mostly_fails(self, link_type: str) -> bool:
        stats = self.link_stats.get(link_type, LinkStats())
        return stats.misses > stats.hits

    def expects(self, link_type: str) -> bool:
        """Whether such a link surely leads to a page of the forum, so that a failure is a gap."""
        return self.has_worked(link_type) and not link_type.startswith(GUESSED)

    def avoids(self, link_type: str) -> bool:
        """Whether to skip such links. A guess must keep working; others need work only once."""
        stats = self.link_stats.get(link_type)
        if stats is None:
            return False
        if link_type.startswith(GUESSED):
            return stats.misses >= _MISSES_OF_GUESS + 2 * stats.hits
        return not stats.hits and stats.misses >= _MISSES_OF_LAYOUT

    def learn_from_duplicate(
        self, role: Role, one: str, other: str, distinct: Sequence[str]
    ) -> bool:
        """Ignore the parts in which two URLs of one page differ, if `distinct` stay distinct."""
        ignored = self.ignored[role] | differences(one, other)
        if ignored == self.ignored[role] or len(distinct) < _MIN_TO_COMPARE:
            return False
        if len({identity(url, ignored) for url in distinct}) < len(distinct):
            return False
        self.ignored[role] = ignored
        return True

    def learn_count_column(self, activity: Activity, posts: int) -> None:
        """Vote for the numbers in a thread's row that agree with its posts, or with its replies."""
        if posts < 3:  # too many other counts are as small
            return
        for column, number in list(_columns(activity).items())[:_MAX_COUNT_COLUMNS]:
            vote = 1 if posts - number in (0, 1) else -1
            self.count_columns[column] = self.count_columns.get(column, 0) + vote

    def post_count(self, activity: Activity) -> int | None:
        """The posts or replies that a thread's row counts. None until that column is known."""
        # Where it is a row's only number, "no answers" may stand for 0.
        columns = _columns(activity) or ({"1 of 1": 0} if activity.date else {})
        best = max(columns, key=lambda column: self.count_columns.get(column, 0), default="")
        return columns[best] if self.count_columns.get(best, 0) >= _MIN_COUNT_VOTES else None


def _columns(activity: Activity) -> dict[str, int]:
    numbers = activity.numbers
    return {f"{at} of {len(numbers)}": number for at, number in enumerate(numbers, 1)}
