"""Loading and saving the scorer's state, and rating it anew when the topic has changed."""

from msgspec.structs import replace

from salticid.core.crawl import FIRST
from salticid.core.page import PageContent
from salticid.core.url import url_key
from salticid.crawlers.databases.discovery.site import SKIP_REASONS
from salticid.crawlers.databases.scorer import DatabaseScorer, opens_database
from salticid.crawlers.databases.store import Forms, Sites
from salticid.ml.encoder import Encoder, encoder_at_hand
from salticid.ml.words import OTHER, word_table
from salticid.store.folder import Store
from salticid.store.urls import Urls

COMMAND = "forms"
_RATED_FOR = "forms.topic"


def resume_scorer(store: Store) -> DatabaseScorer:
    """The scorer as the last run left it, brought up to the collection's present topic."""
    topic = store.topic or None  # examples alone say nothing of forms
    sites = Sites(store.db).all()
    # Without a topic nothing needs the sentence model, so it is not downloaded.
    encoder = (
        encoder_at_hand(None if topic.isascii() else OTHER) if topic else Encoder(word_table())
    )
    scorer = DatabaseScorer(topic, encoder, sites, Forms(store.db).relevance_by_key())
    if sites and store.facts.get(_RATED_FOR) != topic:
        _retopic(store, scorer)
        save_sites(store, scorer)
    store.facts.put(_RATED_FOR, topic)
    return scorer


def follow_topic(store: Store) -> None:
    """Rate the stored sites and forms anew if another command has changed the topic."""
    if store.facts.get(_RATED_FOR) != (store.topic or None) and Forms(store.db).count():
        resume_scorer(store)


def save_sites(store: Store, scorer: DatabaseScorer) -> None:
    locator = scorer.locator
    Sites(store.db).put(locator.sites[name] for name in sorted(locator.changed))
    locator.changed.clear()


def _retopic(store: Store, scorer: DatabaseScorer) -> None:
    _rate_sites(store, scorer)
    _rate_forms(store, scorer)
    urls = Urls(store.db, COMMAND)
    urls.requeue("skipped", SKIP_REASONS)
    for site in scorer.locator.sites.values():
        if site.probability is not None:
            scorer.locator.learn(site)
        # The links of a site that was rejected at its first page were never queued.
        if site.on_topic and len(site.pages) == 1 and (entry := urls.get(*site.pages)):
            urls.put([replace(entry.candidate, score=FIRST)])


def _rate_sites(store: Store, scorer: DatabaseScorer) -> None:
    locator = scorer.locator
    locator.changed.update(locator.sites)
    for site in locator.sites.values():
        locator.classifier.forget(site)
        site.databases = site.other_databases = site.misses = site.cites = 0
        for explored in site.pages.values():
            explored.led_to_form = False
    for site in locator.sites.values():
        if site.probability is not None:
            page = _stored(store, url_key(site.entry), site.entry)
            locator.classifier.classify(site, page, scorer.relevance(page) or 0.0)
            locator.learn(site)


def _rate_forms(store: Store, scorer: DatabaseScorer) -> None:
    forms = Forms(store.db)
    for row in list(forms.rows()):
        site = scorer.locator.sites[row.site]
        scorer.rate_form(row.form, _stored(store, row.page, row.page_url), site)
        forms.set_relevance(row.id, row.form.relevance, opens_database(row.form, site))
        scorer.count_form(site, row.page, row.form)


def _stored(store: Store, key: int, url: str) -> PageContent:
    page = store.pages.stored(key)
    return PageContent(url, page.title, page.text, []) if page else PageContent(url, "", "", [])
