"""The demo's three sites under one name, and a collection that holds a little of everything."""

import re
from contextlib import contextmanager

from loopback import Reply, Web

import salticid
from salticid.api.user_search import UserSearch
from salticid.demo import almanac, database, forum, shop
from salticid.store.accounts import Accounts

ORIGIN = "http://example.org"
FORUM, CATALOGUE = f"{ORIGIN}/forum/", f"{ORIGIN}/catalogue/"
TOPIC = "sea birds"
ACCOUNT, PASSWORD = "reader", "correct horse"
MARKS = {f"{ORIGIN}/tern": True, f"{ORIGIN}/music": False}

_SITES = {"/shop": shop, "/forum": forum, "/catalogue": database, "": almanac}


def demo_site(request):
    prefix = next(prefix for prefix in _SITES if request.path.startswith(prefix))
    page = _SITES[prefix].page(request.path.removeprefix(prefix) or "/")
    if page is None:
        return Reply("Not found", 404)
    return re.sub('(href|action)="/', rf'\1="{prefix}/', page)


@contextmanager
def demo_proxy():
    """A proxy on loopback that answers for every name, so that none is looked up."""
    with Web() as web:
        web.fallback = demo_site
        yield web


def make_sample(folder):
    """Its crawl is unfinished, and a refresh has found one page changed and one gone."""
    collection = salticid.Collection(folder)
    with demo_proxy() as web, collection:
        options = {"proxy": web.origin, "delay": 0}
        seeds = [ORIGIN, f"{ORIGIN}/puffin", f"{ORIGIN}/cooking", *MARKS]
        collection.crawl(seeds, TOPIC, max_pages=30, **options)
        for url, relevant in MARKS.items():
            collection.mark(url, relevant)
        web.routes["/puffin"] = almanac.page("/puffin").replace("</p>", " It is back in April.</p>")
        web.routes["/cooking"] = Reply("Gone", 410)
        collection.crawl(refresh=True, max_pages=40, **options)
        collection.forum(FORUM, **options)
        collection.forms(CATALOGUE, harvest=True, **options)
        collection.index()
        _add_users(collection)
    return collection


def _add_users(collection):
    collection.set_profession("ornithologist")
    collection.search("tern")
    collection.watch("gannet")
    user = UserSearch(collection, Accounts(collection.path).register(ACCOUNT, PASSWORD).id)
    user.set_profession("cook")
    hit = user.search("puffin").hits[0]
    user.add_click("puffin", hit.kind, hit.id)
