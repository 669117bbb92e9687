"""Judging the stored sites and forms for another topic, without a request."""

import msgspec
from msgspec.structs import replace

from salticid.core.crawl import FIRST
from salticid.core.log import notify
from salticid.core.page import PageContent
from salticid.core.url import url_key
from salticid.crawlers.databases.discovery.site import REASONS, Site
from salticid.crawlers.databases.scorer import DatabaseScorer
from salticid.crawlers.databases.store import Forms, Sites
from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.words import WordTable
from salticid.store.folder import Store
from salticid.store.urls import Urls

COMMAND = "forms"
_JUDGED_FOR = "forms.topic"


def resume_scorer(store: Store) -> DatabaseScorer:
    """As the last run left it, but for the collection's present topic."""
    topic = store.topic or None  # examples alone say nothing of forms
    sites = [msgspec.json.decode(state, type=Site) for state in Sites(store.db).states()]
    # Without a topic nothing needs the sentence model, so it is not downloaded.
    encoder = load_encoder(notify) if topic else Encoder(WordTable())
    scorer = DatabaseScorer(topic, encoder, sites, Forms(store.db).relevance_by_key())
    if sites and store.facts.get(_JUDGED_FOR) != topic:
        _retopic(store, Urls(store.db, COMMAND), scorer)
        save_sites(store, scorer)
    store.facts.put(_JUDGED_FOR, topic)
    return scorer


def follow_topic(store: Store) -> None:
    """For another command that may have changed the topic."""
    if store.facts.get(_JUDGED_FOR) != (store.topic or None) and Forms(store.db).count():
        resume_scorer(store)


def save_sites(store: Store, scorer: DatabaseScorer) -> None:
    locator = scorer.locator
    Sites(store.db).put(
        (name, msgspec.json.encode(locator.sites[name]).decode())
        for name in sorted(locator.changed)
    )
    locator.changed.clear()


def _retopic(store: Store, urls: Urls, scorer: DatabaseScorer) -> None:
    _rejudge_sites(store, scorer)
    _rejudge_forms(store, scorer)
    urls.requeue("skipped", REASONS)
    for site in scorer.locator.sites.values():
        if site.chance is not None:
            scorer.locator.learn(site)
        # The links of a site that was turned down at its first page were never queued.
        if site.on_topic and len(site.steps) == 1 and (entry := urls.get(*site.steps)):
            urls.put([replace(entry.candidate, score=FIRST)])


def _rejudge_sites(store: Store, scorer: DatabaseScorer) -> None:
    locator = scorer.locator
    locator.changed.update(locator.sites)
    for site in locator.sites.values():
        locator.classifier.forget(site)
        site.databases = site.other_databases = site.barren = site.cites = 0
        for step in site.steps.values():
            step.led_to_form = False
    for site in locator.sites.values():
        if site.chance is not None:
            page = _stored(store, url_key(site.entry), site.entry)
            locator.classifier.judge(site, page, scorer.relevance(page) or 0.0)
            locator.learn(site)


def _rejudge_forms(store: Store, scorer: DatabaseScorer) -> None:
    forms, judge = Forms(store.db), scorer.form_judge
    for row in list(forms.rows()):
        site = scorer.locator.sites[row.site]
        judge.rejudge(row.form, _stored(store, row.page, row.page_url), site)
        forms.rejudge(row.id, row.form.relevance, judge.is_database(row.form, site))
        scorer.count_form(site, row.page, row.form)


def _stored(store: Store, key: int, url: str) -> PageContent:
    page = store.pages.stored(key)
    return PageContent(url, page.title, page.text, []) if page else PageContent(url, "", "", [])
