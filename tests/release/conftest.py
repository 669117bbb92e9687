import pytest
from release.sample import make_sample


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The folder of a collection that this version has made. Copy it before any change."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SALTICID_MODEL", "builtin")
        return make_sample(tmp_path_factory.mktemp("sample") / "collection").path
