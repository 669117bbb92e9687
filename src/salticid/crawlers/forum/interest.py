"""How near boards and threads are to a topic."""

from collections.abc import Sequence

from salticid.core.page import PageContent
from salticid.crawlers.forum.model import ForumPageData
from salticid.crawlers.topic.topic import Topic, page_relevance
from salticid.ml.encoder import Encoder

_TITLE_TOKENS = 32


class Interest:
    def __init__(self, words: str, encoder: Encoder) -> None:
        self._words = words
        self._encoder = encoder
        self._topic = Topic(words, encoder)

    def in_titles(self, titles: Sequence[str]) -> list[float]:
        """From 0 to 1, good for ordering only."""
        if not titles:
            return []
        nearness = self._encoder.encode(titles, _TITLE_TOKENS) @ self._topic.vector
        return [
            0.8 * max(near, 0.0) + 0.2 * self._topic.wording.named_in(title)
            for near, title in zip(nearness.tolist(), titles, strict=True)
        ]

    def in_page(self, reading: PageContent, sight: ForumPageData) -> float:
        """The chance that a page is on the topic."""
        posts = sight.posts if sight.kind == "thread" else []
        text = "\n".join(post.text for post in posts) or reading.text
        title = sight.title or reading.title
        return page_relevance(self._words, self._encoder, reading.url, title, text)
