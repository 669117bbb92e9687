"""Setting up a run of `forms` on a collection."""

from salticid.engine import crawl, seeds
from salticid.engine.forms.mission import FormsMission, FormsOrder
from salticid.engine.forms.retopic import COMMAND, resume_strategy
from salticid.engine.mission import Notify
from salticid.engine.parts import Parts
from salticid.engine.seeding import Seeder
from salticid.engine.tutor import Tutor, settle_topic
from salticid.model.errors import UsageError
from salticid.model.settings import Settings
from salticid.store.folder import Store
from salticid.store.urls import Urls

NO_SEEDS = "there is nowhere to start; give a URL or a topic, as in `salticid forms --topic hotels`"


def prepare(store: Store, order: FormsOrder, settings: Settings, notify: Notify) -> FormsMission:
    facts, held_topic = store.facts, store.topic
    settle_topic(store, order.topic, order.retopic)
    topic = store.topic or None  # examples alone say nothing of forms
    has_seeds = bool(order.seeds or facts.get(f"{COMMAND}.hosts"))
    if not (has_seeds or topic):
        raise UsageError(NO_SEEDS)
    if store.topic != held_topic and store.pages.count():
        Tutor(store, crawl.make_strategy(topic, notify)).resume(Urls(store.db, crawl.COMMAND))
    strategy = resume_strategy(store, notify)
    strategy.locator.roams |= facts.get("forms.roams", False)
    bounds = seeds.remembered_bounds(store, COMMAND, settings.bounds, not order.seeds)
    scope = seeds.open_scope(store, COMMAND, bounds, order.seeds)
    parts = Parts(store, COMMAND, strategy, settings, scope)
    seeder = Seeder(order.provider, settings.manners) if order.provider or not has_seeds else None
    return FormsMission(parts, strategy, order, seeder)
