"""The database crawl's entry in the registry, with its part of `status`."""

from typing import TypedDict

from salticid.core.completeness import RESUME, RETRY, Completeness, gap
from salticid.crawlers.databases.export import FORMS, RECORDS
from salticid.crawlers.databases.store import LAST_OPENED, TABLES, UNREAD_RECORDS, Forms, Sites
from salticid.crawlers.kind import CrawlKind, HiddenDocuments
from salticid.crawlers.wanted import remembered
from salticid.store.folder import Store
from salticid.store.records import Records
from salticid.store.repository import number, numbers
from salticid.store.tables import Table

_UNFINISHED = {
    "running": ("the harvest has not ended", RESUME),
    "little new": ("the harvest gave fewer records than the site counts", RETRY),
    "failed": ("the searches failed", RETRY),
    "barred": ("robots.txt bars the searches", None),
    "needs POST": ("the searches need POST", "run the same command with --allow-post"),
}


class DatabasesStatus(TypedDict):
    """The `databases` of `status`."""

    sites: int
    sites_not_entered: int
    forms: int
    databases: int
    harvests: dict[str, int]
    records: int


def databases_status(store: Store) -> DatabasesStatus | None:
    """The part of `status` that `forms` fills. None if it has read no page."""
    known, entered = Sites(store.db).count()
    if not known:
        return None
    forms = Forms(store.db)
    states = forms.count_databases()
    return {
        "sites": entered,
        "sites_not_entered": known - entered,
        "forms": forms.count(),
        "databases": sum(states.values()),
        "harvests": {state or "not started": count for state, count in states.items()},
        "records": Records(store.db).count(),
    }


def _completeness(store: Store) -> Completeness:
    """Only a database's own total, which `harvest_detail` gives, shows that it gave all."""
    harvested = [row for row in Forms(store.db).databases() if row.harvest and not row.gone_at]
    harvested = [row for row in harvested if row.harvest != "skipped"]
    missing = []
    for state, (why, remedy) in _UNFINISHED.items():
        rows = [row for row in harvested if row.harvest == state]
        if urls := [row.page_url for row in rows if state != "little new" or row.harvest_detail]:
            missing.append(gap(len(urls), "database", why, remedy, urls))
    query = "SELECT count(*) FROM records WHERE form > 0 AND id > ?"
    last = store.facts.get(LAST_OPENED, 0)
    if remembered(store, "forms", None) and (unread := number(store.db, query, last)):
        missing.append(gap(unread, "record", "their own pages are still to be read", RESUME))
    if last and (unread := store.facts.get(UNREAD_RECORDS)):
        why = "no page of their own could be read, so they have their result rows' fields"
        missing.append(gap(unread, "record", why, RETRY))
    is_confirmed = all(row.harvest == "complete" and row.harvest_detail for row in harvested)
    return Completeness(missing, bool(harvested) and is_confirmed)


def _follow_topic(store: Store) -> None:
    from salticid.crawlers.databases.retopic import follow_topic

    follow_topic(store)


def _hidden_documents(store: Store) -> list[HiddenDocuments]:
    """Forms that are gone, and harvested result pages, whose records are found on their own."""
    gone = numbers(store.db, "SELECT id FROM forms WHERE gone_at IS NOT NULL")
    hidden = [HiddenDocuments("form", gone)]
    if numbers(store.db, "SELECT id FROM forms WHERE harvest IS NOT NULL LIMIT 1"):
        result_pages = numbers(
            store.db,
            "SELECT pages.id FROM pages CROSS JOIN urls USING (key)"
            " WHERE command = 'forms' AND source = 'query'",
        )
        hidden.append(HiddenDocuments("page", result_pages))
    return hidden


_CONTENTS = (
    Table("sites", ("name",), url="'http://' || name || '/'"),
    Table("forms", ("key",), url="page_url", crawled=("title", "text"), newer="fetched_at"),
    Table("form_pages", ("page", "form"), references={"form": "forms"}, owner="form"),
    Table("answers", references={"form": "forms"}, owner="form"),
)

KIND = CrawlKind(
    "forms",
    TABLES,
    {"forms": FORMS, "records": RECORDS},
    {"databases": databases_status},
    _follow_topic,
    _hidden_documents,
    contents=_CONTENTS,
    completeness=_completeness,
)
