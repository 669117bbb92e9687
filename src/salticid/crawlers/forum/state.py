"""What the readers of one forum's lists and threads share."""

from msgspec.structs import replace

from salticid.core.crawl import Candidate
from salticid.crawlers.forum.flipping import learn_flip, next_page
from salticid.crawlers.forum.model import ForumRequest, Role
from salticid.crawlers.forum.page_queue import Arrival, PageQueue
from salticid.crawlers.forum.scorer import ForumScorer
from salticid.crawlers.forum.site import Site
from salticid.crawlers.forum.store.forums import Board, Places, Thread
from salticid.crawlers.forum.store.posts import Posts
from salticid.engine.context import RunContext

REPEATED = "repeats another page"
WIDENED = "lists without their limit in time"
_URLS_COMPARED = 200


class ForumState:
    def __init__(self, context: RunContext, scorer: ForumScorer, forum: int, site: Site) -> None:
        self.context = context
        self.scorer = scorer
        self.forum = forum
        self.site = site
        self.agenda = PageQueue(context, scorer, forum, site)
        self.places = Places(context.store.db, forum)
        self.posts = Posts(context.store.db)
        self.attached: list[tuple[list[str], Candidate | None]] = []
        """The attachments of the pages that were just read, each with its page."""

    def board_at(self, url: str, name: str | None, parent: Board | None) -> Board:
        key = self.site.key("index", url)
        known = self.places.board_at(key)
        return known or self.places.add_board(key, self.site.shown(url), name, parent)

    def thread_at(self, url: str, title: str) -> Thread:
        key = self.site.key("thread", url)
        known = self.places.thread_at(key)
        return known or self.places.add_thread(key, self.site.shown(url), title)

    def confirm(self, arrival: Arrival) -> None:
        """The page is what it was taken for, so its URL is an example."""
        lead, sight = arrival.lead, arrival.sight
        page = self.agenda.pages.get(lead.role, lead.owner, lead.number)
        url = page.url if page else sight.url
        self.site.record(lead.clue, True)
        if lead.number > 1:
            learn_flip(self.site, lead, url)
        elif lead.clue != WIDENED and (lead.clue or self.site.pattern(lead.role).fits(url)):
            self.site.pattern(lead.role).learn(url)
        self.agenda.close(replace(lead, clue=""), url, "read")
        self.note_reading(arrival)

    def note_reading(self, arrival: Arrival) -> None:
        guessed = any(post.date_order_guessed for post in arrival.sight.posts)
        edition = self.site.edition(arrival.sight.edition)
        self.agenda.pages.note_reading(arrival.lead, arrival.response, edition, guessed)

    def reject(self, lead: ForumRequest, url: str, reason: str) -> None:
        self.site.record(lead.clue, False)
        self.agenda.close(lead, url, "useless", reason)

    def learn_twins(self, role: Role, one: str, other: str) -> None:
        distinct = self.places.distinct_urls(role, _URLS_COMPARED)
        if self.site.learn_twins(role, one, other, distinct):
            self.scorer.twins.update(
                (role, twin) for twin in self.places.rekey(role, self.site.key)
            )

    def flip(self, arrival: Arrival, lead: ForumRequest) -> bool:
        """Ask for the next page, if there is one. `lead` is what that page inherits."""
        flip = next_page(self.site, arrival.lead, arrival.sight)
        if flip:
            first = lead.first or arrival.sight.url
            lead = replace(
                lead, number=lead.number + 1, clue=flip.clue, first=first, beyond=flip.beyond
            )
            self.agenda.ask(flip.url, lead, arrival.candidate)
        return flip is not None
