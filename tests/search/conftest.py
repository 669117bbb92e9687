import pytest
from search.corpus import SENSES, Corpus

from salticid.api.user_search import UserSearch


@pytest.fixture
def corpus(tmp_path, collection):
    return Corpus(tmp_path, collection)


@pytest.fixture
def user(collection):
    return UserSearch(collection)


@pytest.fixture
def senses(corpus):
    """Pages on programming, schools and birds, which share the words "class" and "bill"."""
    corpus.put(SENSES)
    return corpus
