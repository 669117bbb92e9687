"""Judging the stored sites and forms for another topic, without a request."""

from msgspec.structs import replace

from salticid.model.crawl import FIRST
from salticid.model.page import Reading
from salticid.model.url import url_key
from salticid.store.folder import Store
from salticid.store.forms import Forms
from salticid.store.urls import Urls
from salticid.strategy.databases.site import REASONS
from salticid.strategy.databases.strategy import DatabaseStrategy


def retopic(store: Store, urls: Urls, strategy: DatabaseStrategy) -> None:
    _rejudge_sites(store, strategy)
    _rejudge_forms(store, strategy)
    urls.requeue("skipped", REASONS)
    for site in strategy.locator.sites.values():
        if site.chance is not None:
            strategy.locator.learn(site)
        # The links of a site that was turned down at its first page were never queued.
        if site.on_topic and len(site.steps) == 1 and (entry := urls.get(*site.steps)):
            urls.put([replace(entry.candidate, score=FIRST)])


def _rejudge_sites(store: Store, strategy: DatabaseStrategy) -> None:
    locator = strategy.locator
    locator.changed.update(locator.sites)
    for site in locator.sites.values():
        locator.classifier.forget(site)
        site.databases = site.other_databases = site.barren = site.cites = 0
        for step in site.steps.values():
            step.led_to_form = False
    for site in locator.sites.values():
        if site.chance is not None:
            page = _stored(store, url_key(site.entry), site.entry)
            locator.classifier.judge(site, page, strategy.relevance(page) or 0.0)
            locator.learn(site)


def _rejudge_forms(store: Store, strategy: DatabaseStrategy) -> None:
    forms, judge = Forms(store.db), strategy.form_judge
    for row in list(forms.rows()):
        site = strategy.locator.sites[row.site]
        judge.rejudge(row.form, _stored(store, row.page, row.page_url), site)
        forms.rejudge(row.id, row.form.relevance, judge.is_database(row.form, site))
        strategy.count_form(site, row.page, row.form)


def _stored(store: Store, key: int, url: str) -> Reading:
    page = store.pages.stored(key)
    return Reading(url, page.title, page.text, []) if page else Reading(url, "", "", [])
