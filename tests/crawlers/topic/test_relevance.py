import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.core.crawl import Candidate
from salticid.core.page import PageContent
from salticid.crawlers.topic import scorer
from salticid.crawlers.topic.link_scorer import load_evidence
from salticid.crawlers.topic.page_classifier import Ridge, SimilarPages
from salticid.crawlers.topic.topic import Topic, page_relevance
from salticid.crawlers.topic.wording import subject_of
from salticid.ml.encoder import Encoder, table_encoder
from salticid.ml.url_features import url_features
from salticid.ml.words import word_table

ENCODER = Encoder(word_table())
URL = "http://example.test/page"
PAGES = {
    "birds": (
        "Albatross",
        "The albatross glides over the southern ocean on long, narrow wings. It nests in colonies "
        "on remote islands, beside petrels and penguins, and lays one egg. The chick keeps its "
        "downy plumage for months, and is fed on squid from its parents' hooked beaks.",
    ),
    "cooking": (
        "Onion soup",
        "Slice the onions and fry them in butter until golden. Add flour, stock and a glass of "
        "wine, then simmer for an hour. Season with salt and pepper, and serve with toasted bread "
        "and grated cheese. This recipe feeds four.",
    ),
    "птицы": (
        "Перелётные птицы",
        "Осенью птицы улетают на юг. Каждая птица находит дорогу по звёздам, и весной стаи птиц "
        "возвращаются к своим гнёздам.",
    ),
    "поезда": (
        "Скорые поезда",
        "Поезд отходит от вокзала утром. Пассажиры поезда занимают места в вагонах, и к вечеру "
        "поезд приходит на конечную станцию.",
    ),
}


def relevance(words, title, text, language=None):
    return page_relevance(words, PageContent(URL, title, text, [], language=language))


@pytest.mark.parametrize("words", ["birds", "Vögel", "птицы", "鸟类", "pájaros"])
def test_a_topic_finds_pages_in_other_languages(words):
    german = {
        "Möwe": "Die Möwe ist ein Seevogel. Dieser Vogel brütet an der Küste und hat weiße Federn.",
        "Suppe": "Für die Suppe kocht man Zwiebeln und Knoblauch, und würzt sie mit Salz.",
    }
    gull, soup = (relevance(words, *page, "de") for page in german.items())
    assert gull > 0.5 > soup
    assert relevance(words, *PAGES["birds"]) > 0.5 > relevance(words, *PAGES["cooking"])


@pytest.mark.parametrize("words", PAGES)
def test_a_lone_page_is_relevant_to_its_topic_alone(words):
    relevant = [topic for topic, page in PAGES.items() if relevance(words, *page) >= 0.5]
    assert relevant == (["birds", "птицы"] if words in ("birds", "птицы") else [words])


def test_an_empty_page_is_irrelevant():
    assert relevance("birds", "", "") < 0.2


@given(st.text(max_size=30), st.text(max_size=30), st.text(max_size=200))
def test_relevance_is_a_probability(words, title, text):
    assert 0 <= relevance(words, title, text) <= 1


@pytest.mark.parametrize(
    ("words", "subject"),
    [
        ("Websites about volcanoes and geology", "volcanoes and geology"),
        ("web pages on owls", "owls"),
        ("museum websites", "museum"),
        ("Webseiten über Vulkane", "Vulkane"),
        ("статьи о вулканах", "вулканах"),
        ("website design", "website design"),
        ("the design of websites", "the design of websites"),
        ("information theory and coding", "information theory and coding"),
    ],
)
def test_words_for_the_medium_are_not_the_subject(words, subject):
    assert subject_of(words) == subject


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://a.test/wiki/Arctic_Tern", "arctic tern"),
        ("http://a.test/birds/owls/index.html", "owls"),
        ("http://a.test/show.php?q=barn%20owl&id=7", "show barn owl id"),
        ("http://a.test/", ""),
    ],
)
def test_the_words_of_a_url(url, words):
    address = url_features(url)
    assert address.words == words


def test_a_left_out_estimate_ignores_the_pages_own_relevance():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(200, 8)).astype(np.float32)
    relevances, weights = chance.random(200, np.float32), np.ones(200, np.float32)
    left_out = Ridge(vectors, relevances, weights, 1).left_out(vectors, relevances, weights)
    without = Ridge(vectors[1:], relevances[1:], weights[1:], 1)
    assert left_out[0] == pytest.approx(vectors[0] @ without.direction, abs=1e-3)


def test_waiting_earns_more_of_the_model(monkeypatch):
    idle = 0
    monkeypatch.setattr(scorer, "_idle_seconds", lambda: idle)
    budget = scorer.ModelBudget(10, per_idle_second=2)
    assert [budget.take(7), budget.take(7), budget.take(7)] == [7, 3, 0]
    idle = 2
    assert budget.take(7) == 4
    idle = 1000
    assert budget.take(100) == 10


def test_a_name_is_as_rare_as_its_rarest_word():
    anchors = ["", "Animal", "Falcon", "Animal falcon", "Ptarmigan", "Птица"]
    candidates = [Candidate(1, "http://example.test/", anchor=anchor) for anchor in anchors]
    links = load_evidence(Topic("birds", table_encoder), candidates)
    none, common, rare, both, rarest, foreign = links["rarity"]
    assert 0 == none < common < rare == both < rarest == foreign


def test_a_name_is_scored_by_the_pages_most_similar_to_it():
    pages = ENCODER.encode([PAGES["birds"][1], PAGES["cooking"][1]])
    names = ENCODER.encode(["Petrel", "Garlic soup", ""])
    features = SimilarPages(pages, np.array([0.9, 0.1], np.float32), most=4).features(names)
    bird, soup, blank = features["like_gain"]
    assert bird > blank == 0 > soup
    assert features["like_find"].argmax() == 0
