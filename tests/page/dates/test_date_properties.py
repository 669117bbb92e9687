"""Whatever moment a site writes, in whichever of the usual forms, is read back."""

from datetime import UTC, datetime, timedelta, timezone

from hypothesis import given
from hypothesis import strategies as st

from salticid.page.dates import find_date, read_machine_date

NOW = datetime(2024, 5, 15, 12, tzinfo=UTC)
MONTHS = [
    "January February March April May June July August September October November December",
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
]
DAYS = ["{m} %d, %Y", "%a {m} %d, %Y", "%d {m} %Y", "%d. {m} %Y", "%Y-%m-%d", "%Y年%m月%d日"]
CLOCKS = [" %H:%M", ", %H:%M", " at %I:%M %p", ", %I:%M%p", " - %H:%M:00"]

moments = st.datetimes(datetime(1990, 1, 1), datetime(2024, 5, 14)).map(
    lambda moment: moment.replace(second=0, microsecond=0, fold=0)
)
nows = moments.map(lambda moment: moment.replace(tzinfo=UTC))


@given(
    moments, *map(st.sampled_from, (MONTHS, DAYS, CLOCKS, ["", "Posted ", "by ann77 » ", "#12 "]))
)
def test_a_written_date_is_read_back(moment, months, day, clock, before):
    shown = moment.strftime(day + clock).format(m=months.split()[moment.month - 1])
    found = find_date(before + shown, NOW)
    assert (found.moment, found.swapped, found.rough) == (moment, None, False)


@given(moments, st.sampled_from("/-."), st.sampled_from(["%Y", "%y"]), st.booleans())
def test_a_numeric_date_offers_its_true_reading_and_never_a_false_vote(
    moment, mark, year, is_day_first
):
    parts = ["%d", "%m", year] if is_day_first else ["%m", "%d", year]
    found = find_date(moment.strftime(f"{mark.join(parts)} %H:%M"), NOW)
    assert moment == (found.moment if is_day_first else found.swapped or found.moment)
    assert found.day_first == (moment.day > 12) * (1 if is_day_first else -1)


@given(nows, st.integers(1, 400), st.sampled_from(["minutes", "hours", "days", "weeks"]))
def test_time_ago_counts_from_the_fetch(now, amount, unit):
    elapsed = timedelta(**{unit: amount})
    moment = (now - elapsed).replace(tzinfo=None)
    found = find_date(f"{amount} {unit} ago", now)
    assert found.moment == (moment.date() if elapsed.days else moment)


@given(nows, st.integers(0, 360))
def test_a_date_without_a_year_is_the_latest_that_has_been(now, days):
    day = now.date() - timedelta(days=days)
    assert find_date(f"{day:%B %d}", now).moment == day


@given(moments, st.integers(-48, 56))
def test_a_date_for_machines_keeps_its_offset(moment, quarters):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    for text in (moment.isoformat(), f"{moment:%Y-%m-%dT%H:%M:%S%z}"):
        assert read_machine_date(text).isoformat() == moment.isoformat()


@given(
    st.lists(st.sampled_from([*"0123456789/.:- +İ²", "may", "ago", "years", "pm", "utc", "2020"]))
)
def test_a_date_lies_within_its_text(parts):
    text = "".join(parts)
    read_machine_date(text)
    reading = find_date(text, NOW)
    assert reading is None or 0 <= reading.start < reading.end <= len(text)
