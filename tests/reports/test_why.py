import re

import pytest
from loopback import Reply

import salticid
from salticid.demo import database, forum


def serve(web, site, pattern, replacement):
    def respond(request):
        page = site(request.path)
        return re.sub(pattern, replacement, page) if page else Reply(status=404)

    web.fallback = respond


def assert_traced(web, collection, item, kind):
    found = collection.why(item["url"])
    assert (found["shows"], found["state"], found["run"]) == (kind, "fetched", 1)
    assert (found["path"][0]["found_as"], found["path"][0]["url"]) == ("seed", web.url())


def test_a_post_is_traced_by_a_permalink_that_was_never_fetched(web, collection):
    serve(web, forum.page, r'id="p(\d+)">', r'\g<0><a href="/post?p=\1#p\1">Permalink</a>')
    collection.forum(web.url(), delay=0)
    *_, post = collection.records("posts")
    assert "/post?" in post["url"]
    assert_traced(web, collection, post, "post")


def test_a_record_is_traced_by_its_own_link(web, collection):
    serve(web, database.page, r"<tr><td>([^<]+)", r'<tr><td><a href="/bird/\1">\1</a>')
    collection.forms(web.url(), harvest=True, delay=0)
    record = next(collection.records("records"))
    assert "/bird/" in record["url"]
    assert_traced(web, collection, record, "record")
    with pytest.raises(salticid.SalticidError, match="has led to"):
        collection.why(web.url("/unknown"))
