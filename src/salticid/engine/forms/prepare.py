"""Setting up a run of `forms` on a collection."""

import msgspec

from salticid.engine import crawl, seeds
from salticid.engine.forms.mission import FormsMission, FormsOrder
from salticid.engine.forms.retopic import retopic
from salticid.engine.mission import Notify
from salticid.engine.parts import Parts
from salticid.engine.seeding import Seeder
from salticid.engine.tutor import Tutor, settle_topic
from salticid.learn.encoder import Encoder, load_encoder
from salticid.learn.words import WordTable
from salticid.model.errors import UsageError
from salticid.model.settings import Bounds, Settings
from salticid.store.folder import Store
from salticid.store.forms import Forms, Sites
from salticid.store.urls import Urls
from salticid.strategy.databases.site import Site
from salticid.strategy.databases.strategy import DatabaseStrategy

COMMAND = "forms"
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
    sites = [msgspec.json.decode(state, type=Site) for state in Sites(store.db).states()]
    is_retopic = bool(sites) and facts.get("forms.topic") != topic
    facts.put("forms.topic", topic)
    # Without a topic nothing needs the sentence model, so it is not downloaded.
    encoder = load_encoder(notify) if topic else Encoder(WordTable())
    strategy = DatabaseStrategy(topic, encoder, sites, Forms(store.db).relevance_by_key())
    if is_retopic:
        retopic(store, Urls(store.db, COMMAND), strategy)
    strategy.locator.roams |= facts.get("forms.roams", False)
    scope = seeds.open_scope(store, COMMAND, _bounds(store, order, settings.bounds), order.seeds)
    parts = Parts(store, COMMAND, strategy, settings, scope)
    seeder = Seeder(order.provider, settings.manners) if order.provider or not has_seeds else None
    return FormsMission(parts, strategy, order, seeder)


def _bounds(store: Store, order: FormsOrder, asked: Bounds) -> Bounds:
    """A bare `salticid forms` keeps the bounds of the last one."""
    if not order.seeds and asked == Bounds():
        asked = msgspec.convert(store.facts.get("forms.bounds", {}), Bounds)
    store.facts.put("forms.bounds", asked)
    return asked
