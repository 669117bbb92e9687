"""The posts of a thread page."""

from collections import defaultdict

from salticid.crawlers.forum.extraction import content, markup, signatures
from salticid.crawlers.forum.extraction.anchors import Reference, read_references
from salticid.crawlers.forum.extraction.authors import Name, choose_authors
from salticid.crawlers.forum.extraction.bodies import Column
from salticid.crawlers.forum.extraction.model import Post, Template
from salticid.crawlers.forum.extraction.openings import Places, with_unlike_posts
from salticid.crawlers.forum.extraction.post_dates import choose_dates
from salticid.crawlers.forum.extraction.quotes import find_quotes
from salticid.crawlers.forum.extraction.render import html_of, join_lines, lines_of
from salticid.crawlers.forum.extraction.stamps import Calendar, Stamp
from salticid.crawlers.forum.extraction.survey import Survey


class Thread:
    """Reads the posts in the best of a page's columns, and keeps what a template learns from."""

    def __init__(
        self, survey: Survey, columns: list[Column], calendar: Calendar, template: Template
    ) -> None:
        self._survey = survey
        self._calendar = calendar
        self._template = template
        self.frames = markup.answer_frames(survey.layout) or with_unlike_posts(survey, columns)
        self.places = Places.of(columns, self.frames)
        self.authors = choose_authors(survey, self.frames, self._shares(template.authors))
        self.stamps = choose_dates(survey, self.frames, calendar, self._shares(template.dates))
        self.signatures = set(template.signatures)
        self.endings: dict[str, list[int]] = {}
        self.posts = self._read_posts()

    def _shares(self, votes: dict[str, int]) -> dict[str, float]:
        return {slot: count / max(self._template.pages, 1) for slot, count in votes.items()}

    def _read_posts(self) -> list[Post]:
        survey = self._survey
        furniture = content.find_furniture(survey, self.frames)
        for frame, omitted, *byline in zip(
            self.frames, furniture, self.authors, self.stamps, strict=True
        ):
            omitted |= content.byline_boxes(
                survey.layout, frame.body, [part.box for part in byline if part]
            )
        quotes = [
            find_quotes(survey, frame.body, omitted)
            for frame, omitted in zip(self.frames, furniture, strict=True)
        ]
        lines = [
            lines_of(survey.layout, frame.body, omitted | quoted)
            for frame, omitted, (_, quoted) in zip(self.frames, furniture, quotes, strict=True)
        ]
        endings = [
            signatures.ending_of(author.text, own) if author else []
            for author, own in zip(self.authors, lines, strict=True)
        ]
        self._learn_signatures(endings)
        references = read_references(survey, self.frames, self.stamps)
        posts = []
        for at, frame in enumerate(self.frames):
            own, omitted, (own_quotes, quoted) = lines[at], furniture[at], quotes[at]
            end = signatures.signature_start(own, endings[at], self.signatures)
            if end < len(own):
                omitted.update(range(own[end].start, frame.body.end))
            post = self._credit(self.authors[at], self.stamps[at], references[at])
            post.text = join_lines(own[:end])
            post.html = html_of(survey.layout, frame.body, omitted)
            post.quotes = own_quotes
            post.links = content.links_in(survey, frame.body, omitted | quoted)
            post.attachments = content.attachments_of(survey, frame, quoted)
            posts.append(post)
        markup.mark_accepted(survey.layout.document, self.frames, posts)
        return _without_strays(posts)

    def _learn_signatures(self, endings: list[list[int]]) -> None:
        earlier: dict[str, list[list[int]]] = defaultdict(list)
        for author, ending in zip(self.authors, endings, strict=True):
            if author and len(ending) > 1:
                name = author.text
                for other in [self._template.endings.get(name, []), *earlier[name][-3:]]:
                    self.signatures.update(signatures.shared_lines(ending, other))
                earlier[name].append(ending)
                self.endings[name] = ending

    def _credit(self, author: Name | None, stamp: Stamp | None, reference: Reference) -> Post:
        link = author.box.link if author else None
        return Post(
            author=author.text if author else None,
            author_url=self._survey.layout.url(link) if link and link.get("href") != "#" else None,
            date=self._calendar.moment(stamp).isoformat() if stamp else None,
            date_text=(stamp.text or None) if stamp else None,
            date_order_guessed=bool(stamp and self._calendar.is_guess(stamp)),
            text="",
            **reference._asdict(),
        )


def _without_strays(posts: list[Post]) -> list[Post]:
    """Drop advertisements dressed as posts, and second showings of a post."""
    dated = sum(1 for post in posts if post.date) > 0.6 * len(posts)
    identified = sum(1 for post in posts if post.id) > 0.6 * len(posts)
    kept: dict[tuple[str | None, ...], Post] = {}
    for post in posts:
        is_stray = dated and not post.date and not (post.id if identified else post.author)
        is_blank = not (post.text or post.quotes or post.attachments or post.author)
        if not is_stray and not is_blank:
            kept.setdefault((post.id, post.author, post.date, post.text), post)
    return list(kept.values())
