"""What a collection holds of forms, databases and records."""

from typing import Any

from salticid.crawlers.databases.store import Forms, Sites
from salticid.store.folder import Store
from salticid.store.records import Records


def databases_status(store: Store) -> dict[str, Any] | None:
    """The part of `status` that `forms` fills. None if it has read no page."""
    met, entered = Sites(store.db).count()
    if not met:
        return None
    forms = Forms(store.db)
    states = forms.count_databases()
    return {
        "sites": entered,
        "sites_not_entered": met - entered,
        "forms": forms.count(),
        "databases": sum(states.values()),
        "harvests": {state or "not started": count for state, count in states.items()},
        "records": Records(store.db).count(),
    }
