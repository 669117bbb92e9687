"""What a made-up forum holds, whatever serves it."""

import random
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

MEMBERS = ["alderfinch", "brackenvole", "corrie_d", "dunlin77", "eskerwalker", "fenwick_k"]
_WHO = ["My neighbour", "The old ferryman", "Our club", "A friend of mine", "The shop in town"]
_DID = ["repaired", "borrowed", "painted", "measured", "lost", "ordered", "tested", "replaced"]
_HOW = ["rusty", "second-hand", "narrow", "heavy", "spare", "wooden", "folding", "noisy"]
_WHAT = ["ladder", "kettle", "bicycle", "lantern", "gate", "trailer", "compass", "pump", "radio"]
_WHEN = ["last week", "before the rain came", "without any help", "in half a day", "for a bet"]
_ASKS = ["How to mend a", "Looking for a", "Trouble with my", "Is it worth keeping a", "Selling a"]
_CURT = ["Thanks!", "+1", "Same here.", "Any news?", "Thanks!", "PM sent"]
_ODD_TITLES = ["Help", "2024", "Next steps?", "Forum rules", "Login trouble", "Meeting on 3 May"]


@dataclass
class Post:
    id: int
    author: str
    time: datetime
    text: str
    quoted: "Post | None" = None
    picture: str | None = None


@dataclass
class Board:
    id: int
    name: str
    parent: "Board | None" = None
    is_private: bool = False

    @property
    def slug(self):
        return slug_of(self.name)


@dataclass
class Thread:
    id: int
    title: str
    board: Board
    posts: list = field(default_factory=list)
    is_sticky: bool = False

    @property
    def slug(self):
        return slug_of(self.title)

    @property
    def latest(self):
        return max(self.posts, key=lambda post: post.time)


def slug_of(text):
    return "-".join(re.findall("[a-z0-9]+", text.lower()))


class Content:
    """Five boards: one is inside another, and one is empty. Two threads run over several pages."""

    def __init__(self, threads=30, seed=1):
        self._chance = random.Random(seed)
        self._post_ids = count(101)
        self._now = datetime(2023, 3, 1, 9, 0)
        names = ["Workshop", "General Chat", "For Sale", "Old Notices"]
        self.boards = [Board(number, name) for number, name in enumerate(names, 1)]
        self.boards.append(Board(5, "Hand Tools", parent=self.boards[0]))
        self.threads = []
        homes = [self.boards[at] for at in (0, 1, 0, 4, 0, 2)]
        for at in range(threads):
            posts = {4: 17, 9: 11}.get(at) or self._chance.choice([1, 1, 2, 3, 4, 5])
            self.start_thread(homes[at % len(homes)], posts)
        self.threads[0].is_sticky = True

    @property
    def posts(self):
        return [post for thread in self.threads for post in thread.posts]

    def start_thread(self, board, posts=1, title=None):
        taken = {thread.title for thread in self.threads}
        while title is None or title in taken:
            title = " ".join(map(self._chance.choice, (_ASKS, _HOW, _WHAT)))
        thread = Thread(max((each.id for each in self.threads), default=10) + 1, title, board)
        self.threads.append(thread)
        for _ in range(posts):
            self.reply(thread)
        return thread

    def reply(self, thread, text=None):
        chance = self._chance
        self._now += timedelta(minutes=chance.randrange(200, 2000))
        text = text or " ".join(self._sentence() for _ in range(chance.randrange(2, 5)))
        post = Post(next(self._post_ids), chance.choice(MEMBERS), self._now, text)
        if thread.posts and chance.random() < 0.2:
            post.quoted = chance.choice(thread.posts)
        thread.posts.append(post)
        return post

    def _sentence(self):
        who, did, how, what, when = map(self._chance.choice, (_WHO, _DID, _HOW, _WHAT, _WHEN))
        return f"{who} {did} a {how} {what} {when}."


class Untidy(Content):
    """As people write: curt replies that repeat, and titles that look like something else."""

    def __init__(self, threads=30, seed=1):
        super().__init__(threads, seed)
        for thread in self.threads:
            for post in thread.posts[1:]:
                if self._chance.random() < 0.3:
                    post.text = self._chance.choice(_CURT)
        for thread, title in zip(self.threads[2::3], _ODD_TITLES, strict=False):
            thread.title = title
