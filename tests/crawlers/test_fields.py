import pytest
from shops import item, item_page, redesigned_page

import salticid
from salticid.crawlers import registry
from salticid.crawlers.fields import FieldLearner, item_of
from salticid.crawlers.wanted import Wanted, checked_wanted, remembered
from salticid.store.folder import writing


@pytest.fixture
def store(tmp_path):
    with writing(tmp_path / "collection", create_with=registry.TABLES) as opened:
        yield opened


def read(learner, numbers, render=item_page):
    rows = []
    for number in numbers:
        page = salticid.analyze(render(item(number)), f"http://shop.test/item/{number}")
        rows += learner.add(item_of(page))
    return rows


def test_pages_wait_until_there_are_enough_to_compare(store):
    learner = FieldLearner(store, "test", Wanted())
    assert read(learner, range(9)) == []
    assert len(read(learner, [9])) == 10
    (row,) = read(learner, [12])
    assert row.fields == {
        "title": "Ivory Satchel No. 12",
        "price": "£46.50",
        "old price": "£76.00",
        "where": "Aisle E",
        "Maker": "Holm & Berg",
        "Weight": "1,620 g",
        "Date added": "13 January 2021",
        "Code": "KX-7012",
    }
    assert row.normalized == {
        "price": 46.5,
        "price currency": "GBP",
        "old price": 76,
        "old price currency": "GBP",
        "Weight": 1620,
        "Date added": "2021-01-13",
    }


def test_fields_keep_the_users_names_and_one_without_a_column_is_named(store):
    learner = FieldLearner(store, "test", Wanted(("Name", "cost", "date", "horsepower")))
    assert read(learner, range(10))[1].fields == {
        "Name": "Blue Lantern No. 1",
        "cost": "£13.50",
        "date": "2 March 2021",
        "horsepower": None,
    }
    (note,) = learner.notes()
    assert '"horsepower"' in note and '"Maker", "Weight"' in note


def test_a_sample_pins_a_field_and_one_on_no_page_is_reported(store):
    wanted = checked_wanted("x, y", ["x=aisle c", "y=Purple Teapot"])
    learner = FieldLearner(store, "test", wanted)
    assert read(learner, range(10))[4].fields == {"x": "Aisle E", "y": None}
    assert '"Purple Teapot", is on none of the pages' in learner.notes()[0]


def test_another_layout_gives_a_field_its_own_value_or_none(store):
    learner = FieldLearner(store, "test", Wanted(("title", "price", "code", "date added")))
    read(learner, range(10))
    rows = read(learner, range(20, 25), redesigned_page) + learner.flush()
    assert rows[0].fields == {
        "title": "Teal Kettle No. 20",
        "price": None,  # of two bare prices, nothing says which it is
        "code": "KX-7020",
        "date added": None,
    }
    assert 'nothing was found for "price", "date added"' in learner.notes()[0]


def test_earlier_values_find_a_field_again_after_a_redesign(store):
    earlier = {}
    learner = FieldLearner(store, "test", Wanted(("price", "maker")), earlier.get)
    earlier |= {row.url: row.fields for row in read(learner, range(10))}
    rows = read(learner, range(12), redesigned_page)
    assert [row.fields for row in rows] == [
        {"price": item(number)["price"], "maker": item(number)["maker"]} for number in range(12)
    ]


@pytest.mark.parametrize(
    "typed", ["title,price", " title , price, ", "title; price", "“title”，'price'", "title\nprice"]
)
def test_fields_as_people_type_them(typed):
    assert checked_wanted(typed, None) == Wanted(("title", "price"))


@pytest.mark.parametrize(
    ("fields", "samples"),
    [("", None), (" , ", None), ("?", None), ([3], None), (None, "price"), (None, "=3")],
)
def test_bad_fields_and_samples(fields, samples):
    with pytest.raises(salticid.UsageError):
        checked_wanted(fields, samples)


def test_fields_are_remembered_and_a_sample_is_added_to_them(store):
    remembered(store, "table", checked_wanted("a, b", None))
    both = Wanted(("a", "b"), {"b": "x=1"})
    assert remembered(store, "table", checked_wanted(None, "b=x=1")) == both
    assert remembered(store, "table", None) == both
    assert remembered(store, "table", checked_wanted("*", None)) == Wanted()


def test_once_learned_a_page_is_read_only_where_its_values_stand(store):
    learner = FieldLearner(store, "test", Wanted())
    read(learner, range(9))
    assert learner.places is None
    read(learner, [9])
    page = salticid.analyze(item_page(item(12)), "http://shop.test/item/12")
    part, whole = item_of(page, learner.places), item_of(page)
    assert len(part.cells) < len(whole.cells)
    assert learner.add(part) == learner.add(whole) != []
