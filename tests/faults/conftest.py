import pytest

import salticid


@pytest.fixture
def unbroken(tmp_path):
    """A second collection, in which the same work is done in one go."""
    return salticid.Collection(tmp_path / "unbroken")
