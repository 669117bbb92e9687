import pytest
from search.corpus import SENSES, Shelf

from salticid.api.user_search import UserSearch


@pytest.fixture
def shelf(tmp_path, collection):
    return Shelf(tmp_path, collection)


@pytest.fixture
def reader(collection):
    return UserSearch(collection)


@pytest.fixture
def senses(shelf):
    """Pages on programming, schools and birds, which share the words "class" and "bill"."""
    shelf.put(SENSES)
    return shelf
