"""The query language, and words in several languages."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from loopback import html, prose
from search.corpus import SENSES, Corpus, marked, names

import salticid
from salticid.api.user_search import UserSearch
from salticid.search.spelling import edit_distance


def page(title, text, author="", date="", language="en"):
    head = f'<meta name="author" content="{author}">'
    head += f'<meta property="article:published_time" content="{date}">'
    return html(title, text, head=head).replace("<title>", f"<html lang={language}><title>")


PAGES = {
    "http://www.owls.test/guide/barn": page(
        "A", "The barn owl hunts voles.", "Ann Lee", "2019-03-04"
    ),
    "http://blog.owls.test/roost": page("B", "An owl sleeps in the barn.", "Bo Lee", "2020-01-01"),
    "http://howls.test:8080/cats": page("C", "Cats chase an owl.", "Ann Roe", "2021-07-30"),
    "http://owls.test/guides/undated": page("D", "Owls fly without a sound."),
    "http://a.test/flies": page("E", "She was running while he flies a kite."),
    "http://a.test/de": page("F", "Die Häuser und die Straße sind nicht für sich.", language="de"),
    "http://a.test/fr": page(
        "G", "Les chevaux chantaient dans le café de la ville.", language="fr"
    ),
    "http://a.test/ru": page("H", "Большие книги лежали на столе в библиотеке.", language="ru"),
    "http://a.test/zh": page("I", "我们今天在北京大学图书馆看书。", language="zh"),
    "http://a.test/zh2": page("J", "北方的大雪很美，京剧也很好学。", language="zh"),
    "http://a.test/ja": page(
        "K", "昨日は東京でラーメンを食べました。猫もいました。", language="ja"
    ),
    "http://a.test/long": page("L", f"{prose(1, 300)} The puffin digs a burrow. {prose(2, 300)}"),
}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stocked")
    corpus = Corpus(folder, salticid.Collection(folder / "collection"))
    corpus.put(PAGES | SENSES)
    return corpus


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"barn owl"', "barn"),
        ("“barn owl”", "barn"),
        ('"owl barn"', ""),
        ("owl -barn", "cats undated"),
        ("owl -cat -barn", "undated"),
        ('owl -"barn owl"', "cats roost undated"),
        ("owl site:owls.test", "barn roost undated"),
        ("owl site:https://www.owls.test/guide/", "barn"),
        ("owl site:howls.test:8080", "cats"),
        ("owl site:blog.owls.test site:howls.test", "cats roost"),
        ("owl -site:owls.test", "cats"),
        ("site:blog.owls.test", "roost"),
        ("owl author:lee", "barn roost"),
        ('author:"Ann Lee"', "barn"),
        ("owl after:2020", "cats roost"),
        ("owl before:2020", "barn"),
        ("owl date:2021-07", "cats"),
        ("owl date:2019-03-05..2020", "roost"),
        ("owl after:2019 before:2021", "barn roost"),
        ("owl kind:post", ""),
        ("voles kind:pages", "barn"),
        ("", ""),
        ("qwxzzyk", ""),
    ],
)
def test_operators(indexed, query, expected):
    assert sorted(indexed.find(query)) == expected.split()


@pytest.mark.parametrize(
    ("query", "name", "shown"),
    [
        ("runs", "flies", "running"),
        ("fly kite", "flies", "flies"),
        ("haus", "de", "Häuser"),
        ("STRASSE", "de", "Straße"),
        ("cheval", "fr", "chevaux"),
        ("chanter", "fr", "chantaient"),
        ("cafe", "fr", "café"),
        ("книга", "ru", "книги"),
        ("图书馆", "zh", "图书馆"),
        ("ラーメン", "ja", "ラーメン"),
        ("猫", "ja", "猫"),
        ("puffins", "long", "puffin"),
        ("after:puffin", "long", "puffin"),
    ],
)
def test_a_word_is_found_in_any_form_and_highlighted(indexed, query, name, shown):
    hit = indexed.collection.search(query)[0]
    assert names([hit]) == [name]
    assert shown in marked(hit)
    assert len(hit.snippet) < 230


def test_chinese_characters_must_stand_together(indexed):
    assert indexed.find("北京大学") == ["zh"]


PIECES = ['"', "-", ":", "site:", "date:", "author:", "kind:", "..", " ", "owl", "2020", "北", "\\"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=4)).map("".join))
@example("owl " * 5000)
@example("北京" * 2000)
@example("\ud800\x00 site:\udfff date:0000 before:0001 site:[ " + "x" * 900)
def test_any_text_is_a_query(indexed, text):
    user = UserSearch(indexed.collection)
    results = user.search(text, profession=text[:30], remember=False)
    assert len(results.hits) == min(10, results.total)
    assert all(isinstance(offer, str) for offer in user.complete(text))


def test_a_mistyped_word_is_corrected_and_operators_are_left(indexed):
    user = UserSearch(indexed.collection)
    results = user.search("parlaiment -compilr site:corpus.test")
    assert results.correction == "parliament -compilr site:corpus.test"
    assert results.is_corrected
    assert names(results.hits)[0] == "senate"
    assert marked(results.hits[0]) == ["Parliament"]
    assert user.search("parlaiment", exact=True).hits == ()
    assert user.search('"parlaiment"').correction is None


def test_quotes_in_a_long_sentence_give_way_when_they_match_nothing(indexed):
    results = UserSearch(indexed.collection).search(
        'what does the so-called "barn hunter" do to voles'
    )
    assert names(results.hits)[0] == "barn"
    assert "quotes" in results.notes[0]


def test_a_real_word_is_not_corrected_away(indexed):
    results = UserSearch(indexed.collection).search("yarn")
    assert not results.is_corrected
    assert "barn" not in names(results.hits)


@pytest.mark.parametrize(("other", "edits"), [("form", 0), ("from", 1), ("farms", 2), ("", 4)])
def test_edit_distance(other, edits):
    assert edit_distance("form", other) == edit_distance(other, "form") == edits


def test_one_foreign_page_leaves_pages_of_unknown_language_their_english_stems(web, collection):
    web.routes["/"] = '<title>Index</title><p>Migrating: 12 <a href="/de">Deutsch</a>'
    web.routes["/de"] = '<html lang="de"><title>Vögel</title><p>Die Vögel brüten auf der Insel.'
    collection.crawl(web.url(), delay=0)
    assert [page["language"] for page in collection.records()] == [None, "de"]
    assert [hit.title for hit in collection.search("migration", exact=True)] == ["Index"]
