import pytest

from salticid.core.errors import UsageError
from salticid.core.settings import parse_duration, parse_size


def test_amounts_take_units():
    assert [parse_duration(each) for each in ("90", "2h", "1h 30m", 5)] == [90, 7200, 5400, 5]
    assert [parse_size(each) for each in ("5GB", "1.5 mb", "2KiB")] == [5e9, 1.5e6, 2048]


@pytest.mark.parametrize("text", ["soon", "-1h", "0", "2 weeks", "", "1,5h"])
def test_a_bad_amount_is_refused(text):
    with pytest.raises(UsageError, match="max_time"):
        parse_duration(text)
