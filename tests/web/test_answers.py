"""An answer stays the same while it is read, and its counts are those of its lists."""

from html import unescape

import pytest
from loopback import Reply, html, prose
from search.corpus import SENSES, Corpus
from web.harness import PASSWORD
from web.test_counts import every, select

from salticid.search import results


@pytest.fixture
def many(tmp_path, collection):
    """260 pages on three subjects and two hosts, all with the word "kelp"."""
    texts = [SENSES["java"], SENSES["classroom"], SENSES["heron"]]
    pages = {
        f"http://{'a' if n % 4 else 'b'}.test/{n}": f"Kelp. {texts[n % 3] * 9} {prose(n, 25)}"
        for n in range(260)
    }
    Corpus(tmp_path, collection).put(pages)


def ask(client, **params):
    return client.get("/api/search", params={"q": "kelp", "limit": 100, **params}).json()


def all_hits(client, **params):
    pages = (ask(client, offset=offset, resume=True, **params) for offset in (0, 100, 200))
    return [hit for page in pages for hit in page["hits"]]


def test_opening_hits_changes_no_answer_that_is_being_read(client, many):
    first, before = ask(client), all_hits(client)
    assert len({hit["url"] for hit in before}) == len(before) == first["total"] > 200
    for hit in before[150:153]:
        client.post("/api/openings", json={"query": "kelp", "kind": "page", "id": hit["id"]})
    assert all_hits(client) == before
    assert ask(client, offset=100)["subjects"] == first["subjects"]
    assert client.get("/api/history").json()[0]["times"] == 1
    assert ask(client)["hits"] != first["hits"]


def test_each_group_counts_its_list_under_the_other_filter(client, many):
    whole = ask(client)
    assert sum(group["count"] for group in whole["sources"]) == whole["total"]
    at_b = ask(client, source="b.test")
    assert sum(group["count"] for group in at_b["subjects"]) == at_b["total"] < whole["total"]
    for group in at_b["subjects"]:
        assert len(all_hits(client, source="b.test", subject=group["label"])) == group["count"]


def test_a_subject_outlasts_a_change_of_profession(client, many):
    group = ask(client)["subjects"][0]
    assert ask(client, subject=group["label"], profession="chemist")["total"] == group["count"]


def test_the_end_of_a_long_list_is_explained(client, many, monkeypatch):
    monkeypatch.setattr(results, "LISTED", 220)
    answer = ask(client)
    assert answer["total"] > answer["listed"] == len(all_hits(client))
    assert len(every(client, "/search?q=kelp&limit=100", ".hit")) == answer["listed"]
    last = client.get("/search?q=kelp&limit=100&offset=200").text
    assert f"These were the best {answer['listed']} of {answer['total']} results" in last
    assert "site:b.test" in ask(client, source="b.test")["notes"][0]


def test_spellings_that_differ_in_case_are_one_search(client, senses):
    for query in ("Ökologie", "öKOLOGIE", "class"):
        ask(client, q=query)
    assert [each["times"] for each in client.get("/api/history").json()] == [1, 2]
    assert client.delete("/api/history", params={"q": "ÖKOLOGIE"}).json() == {"deleted": 1}


def test_a_live_search_tells_of_a_busy_site_and_tries_again_later(client, web, collection):
    web.routes["/"] = html("Home", links=[("/puffins", "Puffin colonies")])
    web.routes["/puffins"] = Reply("busy", 503, {"Retry-After": "0"})
    collection.crawl(web.url(), max_pages=1, delay=0)
    last = client.post("/search/live", json={"q": "puffin"}).text.splitlines()[-1]
    assert "1 link could not be opened" in last and "503" in last
    web.routes["/puffins"] = html("Puffins", "The puffin nests on cliffs.")
    last = client.post("/search/live", json={"q": "puffin"}).text.splitlines()[-1]
    assert "1 page opened" in last and "could not" not in last


def test_registering_twice_signs_in_and_returns_to_the_search(server, senses):
    client = server.client()
    profile = client.get(select(client.get("/search?q=class"), ".controls a")[0].attributes["href"])
    form = client.get(select(profile, "a[href^='/register']")[0].attributes["href"])
    assert "The first account owns this server" in form.text
    action = unescape(select(form, "form")[0].attributes["action"])
    for each in (client, server.client()):
        page = each.post(action, data={"name": "Ann", "password": PASSWORD})
        assert page.url.params["q"] == "class"
        assert each.get("/api/profile").json()["name"] == "Ann"
    assert "owns this server" not in server.client().get("/register").text


def test_a_wrong_password_is_told_on_its_own_card(server):
    client = server.register("Ann")
    page = client.post("/profile/password", data={"password": "no", "new_password": PASSWORD})
    (card,) = select(page, "details[open]")
    assert "password is wrong" in card.text() and "Change the password" in card.text()
    assert page.text.count("password is wrong") == 1
