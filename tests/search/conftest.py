import pytest
from search.shelf import SENSES, Shelf

from salticid.api.reader import Reader


@pytest.fixture
def shelf(tmp_path, collection):
    return Shelf(tmp_path, collection)


@pytest.fixture
def reader(collection):
    return Reader(collection)


@pytest.fixture
def senses(shelf):
    """Pages on programming, schools and birds, which share the words "class" and "bill"."""
    shelf.put(SENSES)
    return shelf
