import pytest

from salticid.crawlers.databases.forms.model import Field, Form, Option
from salticid.crawlers.databases.forms.relevance import form_relevance
from salticid.ml.encoder import load_encoder

WINE_PAGE = ("Wine cellar", "Red and white wines from small vineyards, with notes on each vintage.")
BIRD_PAGE = ("Birds of the coast", "Gulls, terns and other birds, with their nests and songs. " * 9)


def form_with(*labels, **options):
    fields = [Field("f", label, "text") for label in labels]
    for label, texts in options.items():
        fields.append(Field("f", label, "select", options=[Option(t, t) for t in texts.split()]))
    return Form(0, "http://a.test/", "GET", fields, "search", text=" ".join(labels))


def relevance(topic, form, page=()):
    return form_relevance(topic, load_encoder(), form, *page)


FORMS = {
    "wines": form_with("Winery", "Vintage", Grape="Merlot Riesling Chardonnay"),
    "recipes": form_with("Ingredient", "Cooking time", Course="Soup Salad Dessert"),
    "houses for sale": form_with("Bedrooms", "Price", Property="House Apartment Bungalow"),
}


@pytest.mark.parametrize("topic", FORMS)
def test_a_bare_form_is_on_its_own_topic_alone(topic):
    assert [name for name, form in FORMS.items() if relevance(topic, form) >= 0.5] == [topic]


def test_the_page_decides_for_a_form_that_says_little():
    form = form_with("Keywords")
    assert relevance("wines", form) < 0.5 < relevance("wines", form, WINE_PAGE)
    assert relevance("wines", form, BIRD_PAGE) < relevance("wines", form)


def test_a_form_on_another_subject_is_not_saved_by_its_page():
    assert relevance("wines", FORMS["houses for sale"], WINE_PAGE) < 0.5


def test_a_form_is_not_its_own_page():
    form = FORMS["wines"]
    assert relevance("wines", form, ("", form.text)) == relevance("wines", form)


def test_a_site_search_box_is_no_database():
    form = form_with("Search our wines")
    assert relevance("wines", form, WINE_PAGE) > 0.5
    form.site_search = True
    assert relevance("wines", form, WINE_PAGE) == 0


@pytest.mark.parametrize("topic", ["", "𓅃", "languages"])
@pytest.mark.parametrize("form", [form_with(), form_with(""), FORMS["wines"]])
def test_odd_topics_and_empty_forms_are_off_topic(topic, form):
    assert 0 <= relevance(topic, form) < 0.5
