"""History, cached hits and suggestions, each user's own."""

import json

from search.corpus import names

from salticid.api.user_search import UserSearch


def test_a_repeated_query_comes_from_the_log_until_the_collection_changes(senses, user):
    first, second = user.search("class"), user.search("class")
    assert (first.from_log, second.from_log) == (False, True)
    assert first.hits == second.hits
    assert not user.search("class", profession="teacher").from_log
    senses.put({"yoga": "A yoga class."})
    after = user.search("class")
    assert not after.from_log
    assert "yoga" in names(after.hits)
    senses.collection.index()
    assert not user.search("class").from_log


def test_one_user_never_sees_anothers_searches(senses):
    ann, bo = UserSearch(senses.collection, 1), UserSearch(senses.collection, 2)
    ann.set_profession("teacher")
    ann.search("heron secret")
    assert "heron secret" in ann.suggest()
    assert "heron secret" in ann.complete("heron s")
    assert "heron secret" in ann.search("heron").related
    assert (bo.history(), bo.suggest(), bo.profession()) == ([], [], None)
    assert "heron secret" not in [*bo.complete("heron s"), *bo.search("heron").related]
    assert not bo.search("heron secret", profession="teacher").from_log
    bo.forget()
    assert len(ann.history()) == 2


def test_what_is_forgotten_leaves_no_trace_in_the_file(senses, user):
    for query in ("heron", "embarrassing finch", "heron"):
        user.search(query)
    assert [(past.query, past.times) for past in user.history()] == [
        ("heron", 2),
        ("embarrassing finch", 1),
    ]
    assert user.forget("embarrassing finch") == 1
    assert b"embarrassing" not in (senses.collection.path / "accounts.db").read_bytes()
    assert user.forget() == 1
    assert not user.search("heron").from_log


def test_the_log_can_be_deleted_or_damaged_alone(senses, user, caplog):
    user.search("heron")
    path = senses.collection.path / "accounts.db"
    path.unlink()
    assert user.history() == []
    assert senses.find("heron")[0] == "heron"
    path.write_bytes(b"rubbish" * 1000)
    assert senses.find("heron")[0] == "heron"
    assert "delete it" in caplog.text


def test_an_empty_box_offers_history_and_the_profession(senses, user):
    user.set_profession("software engineer")
    for query in ("heron", "qwxzzyk", "parlaiment"):
        user.search(query)
    offers = user.complete("")
    assert offers[0] == "heron"
    assert "Compilers" in offers
    assert not {"qwxzzyk", "parlaiment", "Finch"} & set(offers)


def test_typing_completes_titles_words_and_kinds(senses, user):
    assert user.complete("tim")[0] == "Timetable"
    assert user.complete("source co") == ["source code"]
    assert user.complete("owl kind:p") == ["owl kind:page", "owl kind:post", "owl kind:pdf"]


def test_the_commands(senses, cli):
    assert cli("profession", "bird", "watcher").stdout == "bird watcher\n"
    found = cli("search", "bill", "-cracks", "--json")
    hits = [json.loads(line) for line in found.stdout.splitlines()]
    assert [hit["title"] for hit in hits] == ["Heron", "Senate"]
    assert {"url", "title", "snippet", "score"} <= hits[0].keys()
    shown = cli("search", "parlaiment", "--why", "--groups", "--no-profession")
    assert "Showing hits for: parliament" in shown.stderr
    assert "has the query's words" in shown.stdout
    assert "100%" in shown.stdout
    assert "bill -cracks" in cli("history").stdout
    assert cli("history", "--forget", "never asked").returncode == 1
    assert cli("history", "--clear").returncode == 0
    assert senses.collection.history() == []
    refused = cli("search", "bill", "--max-pages", "3")
    assert (refused.returncode, "add --live" in refused.stderr) == (2, True)
