"""What a collection holds of forms, databases and records."""

from typing import TypedDict

from salticid.crawlers.databases.store import Forms, Sites
from salticid.store.folder import Store
from salticid.store.records import Records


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
