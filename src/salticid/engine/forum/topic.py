"""Bringing the collection's topic to bear on a forum."""

from salticid.engine import crawl
from salticid.engine.mission import Notify
from salticid.engine.tutor import Tutor, settle_topic
from salticid.store.folder import Store
from salticid.store.urls import Urls
from salticid.strategy.forum.steering import ForumStrategy

_RANKED_FOR = "forum.ranked_for"


def strategy_for(
    store: Store, command: str, topic: str | None, retopic: bool, notify: Notify
) -> ForumStrategy:
    """If the topic has changed, what is stored and queued is rescored first."""
    before = store.topic
    settle_topic(store, topic, retopic)
    if not store.topic:
        return ForumStrategy(None)
    from salticid.learn.encoder import load_encoder
    from salticid.strategy.forum.interest import Interest

    if store.topic != before and store.pages.count():
        Tutor(store, crawl.make_strategy(store.topic, notify)).resume(Urls(store.db, crawl.COMMAND))
    strategy = ForumStrategy(Interest(store.topic, load_encoder(notify)))
    if store.facts.get(_RANKED_FOR) != store.topic:
        store.facts.put(_RANKED_FOR, store.topic)
        urls = Urls(store.db, command)
        for batch in urls.ranked_batches():
            strategy.rescore(batch)
            urls.put(batch)
    return strategy
