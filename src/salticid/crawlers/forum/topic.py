"""Bringing the collection's topic to bear on a forum."""

from salticid.crawlers.forum.scorer import ForumScorer
from salticid.crawlers.site import crawler
from salticid.crawlers.topic.trainer import TopicTrainer, settle_topic
from salticid.engine.crawler import Notify
from salticid.store.folder import Store
from salticid.store.urls import Urls

_RANKED_FOR = "forum.ranked_for"


def strategy_for(
    store: Store, command: str, topic: str | None, retopic: bool, notify: Notify
) -> ForumScorer:
    """If the topic has changed, what is stored and queued is rescored first."""
    before = store.topic
    settle_topic(store, topic, retopic)
    if not store.topic:
        return ForumScorer(None)
    from salticid.crawlers.forum.interest import Interest
    from salticid.ml.encoder import load_encoder

    if store.topic != before and store.pages.count():
        TopicTrainer(store, crawler.make_strategy(store.topic, notify)).resume(
            Urls(store.db, crawler.COMMAND)
        )
    strategy = ForumScorer(Interest(store.topic, load_encoder(notify)))
    if store.facts.get(_RANKED_FOR) != store.topic:
        store.facts.put(_RANKED_FOR, store.topic)
        urls = Urls(store.db, command)
        for batch in urls.ranked_batches():
            strategy.rescore(batch)
            urls.put(batch)
    return strategy
