"""The passage that answers, wherever it stands, in whichever language and collection."""

import json
import sqlite3
from contextlib import closing

import pytest
from loopback import prose
from search.corpus import SENSES, Corpus, names

import salticid
from salticid.search.features import features_path
from salticid.search.passages import passage_bounds, pieces

ANSWER = "To descale the boiler, fill the tank with citric acid and let it stand overnight."
GERMAN = {
    "reiher": "Der Reiher ist ein Vogel mit grauen Federn, der sein Nest hoch in Bäumen baut.",
    "steuer": "Das Finanzamt erhebt die Steuer auf das Einkommen, und die Bank überweist das Geld.",
    "zug": "Der Zug fährt mit seiner Lokomotive pünktlich vom Bahnhof in die nächste Stadt.",
}


def manual(filler=prose):
    sections = [f"<h2 id=s{n}>Part {n}</h2><p>{filler(n)}</p><p>{prose(-n)}</p>" for n in range(30)]
    sections[23] += f"<h3>Scale</h3><p>{ANSWER}</p><p>{prose(99)}</p>"
    return f"<title>Manual</title><main><h1>Manual</h1>{''.join(sections)}</main>"


def test_a_late_passage_is_given_with_the_nearest_anchor(corpus, collection, cli):
    corpus.put({"manual": manual(lambda n: f"The boiler is part {n}. {prose(n)}")})
    (hit,) = collection.search("how do I descale the boiler")
    assert ANSWER in hit.passage and len(hit.passage) <= 500
    assert "descale" in hit.snippet
    assert hit.anchor == "s23"
    assert "http://corpus.test/manual#s23" in cli("search", "descale").stdout


def test_a_late_passage_is_found_by_its_meaning(corpus, collection):
    birds = "Owls hunt mice at night, and hawks and falcons catch other birds by day. " * 9
    corpus.put({"manual": manual(lambda n: birds if n == 17 else prose(n)), **SENSES})
    collection.index()
    hit = collection.search("eagle predator")[0]
    assert (names([hit]), hit.anchor) == (["manual"], "s17")


@pytest.mark.parametrize("text", ["", "a" * 5000, "One. " * 900, "行。" * 3000, "a b\n" * 999])
def test_passages_hold_all_of_a_text(text):
    parts = pieces(text, passage_bounds(text))
    assert "".join(parts) == text
    assert max(map(len, parts)) <= 1100


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("pages", "query", "wanted"),
    [
        (GERMAN, "railway journey", "zug"),
        (GERMAN, "налоги и деньги", "steuer"),
        (SENSES, "议会通过法律", "senate"),
        (SENSES, "Hauptstadt von Dänemark", "denmark"),
    ],
)
def test_a_query_finds_pages_in_another_language(
    corpus, collection, pages, query, wanted, is_indexed
):
    corpus.put(pages)
    if is_indexed:
        collection.index()
    results = collection.results(query)
    assert (names(results.hits)[0], results.correction) == (wanted, None)


def test_vectors_of_another_model_are_left_out_until_index_replaces_them(senses, collection):
    collection.index()
    with closing(sqlite3.connect(features_path(collection.path))) as db, db:
        db.execute("UPDATE vectors SET model = 'other/1', vector = zeroblob(7)")
        db.execute("UPDATE facts SET value = '{\"other/1\": {\"page\": 99}}' WHERE name = 'models'")
    assert senses.find("heron")[0] == "heron"
    assert collection.index() == len(SENSES)
    assert collection.index() == 0


def test_several_collections_are_searched_as_one(senses, collection, tmp_path, cli):
    (tmp_path / "warcs").mkdir()
    other = Corpus(tmp_path / "warcs", salticid.Collection(tmp_path / "other"))
    other.put({"heron": SENSES["heron"], "invoice": "Pay the bill.", "stork": "A wading bird."})
    done = cli("search", "long bill wading bird", "-c", "other", "-c", "collection", "--json")
    hits = [json.loads(line) for line in done.stdout.splitlines()]
    found = [(hit["url"].rpartition("/")[2], hit["collection"]) for hit in hits]
    assert found[0][0] == "heron"
    assert {("stork", "other"), ("finch", "collection")} <= set(found)
    assert len(dict(found)) == len(found)
    assert names(collection.search("invoice", also=tmp_path / "other")) == ["invoice"]
    assert cli("search", "bill", "-c", "other", "-c", "missing").returncode == 1


def test_a_profession_that_fits_nothing_is_told_and_not_used(senses, collection):
    results = collection.results("bill", profession="welder")
    assert "Nothing here fits the profession" in results.notes[0]
    assert results.hits == collection.results("bill", personal=False).hits
