from datetime import UTC, datetime

import pytest

from salticid.page.dates import find_date

WEDNESDAY_NOON = datetime(2024, 5, 15, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("Sun May 12, 2024 12:36 am", "2024-05-12T00:36:00"),
        ("Fri, Mar 23 '18, 12:02 PM via mobile", "2018-03-23T12:02:00"),
        ("Wed 17-Jun-20 09:31:14", "2020-06-17T09:31:14"),
        ("Sept. 5, 2021, 3:04 p.m.", "2021-09-05T15:04:00"),
        ("3rd March 2020", "2020-03-03"),
        ("16. Juni 2020 01:23", "2020-06-16T01:23:00"),
        ("mar. 5 juil. 2018 11h20", "2018-07-05T11:20:00"),
        ("Mar 12 Ene 2021, 10:00", "2021-01-12T10:00:00"),
        ("7 de marzo de 2019", "2019-03-07"),
        ("12 января 2021, 10:00", "2021-01-12T10:00:00"),
        ("2020. március 4.", "2020-03-04"),
        ("2021年3月4日 下午 3:05", "2021-03-04T15:05:00"),
        ("2021-03-04 10:00 UTC+2", "2021-03-04T10:00:00+02:00"),
        ("02.03.19", "2019-03-02"),
        ("October 2019", "2019-10-01"),
        ("June 4", "2023-06-04"),
        ("Yesterday at 9:15 PM", "2024-05-14T21:15:00"),
        ("Heute, 08:00", "2024-05-15T08:00:00"),
        ("Monday at 10:00", "2024-05-13T10:00:00"),
        ("3 hours ago", "2024-05-15T09:00:00"),
        ("an hour ago", "2024-05-15T11:00:00"),
        ("1 week, 2 days ago", "2024-05-06"),
        ("vor 2 Tagen", "2024-05-13"),
        ("il y a 5 minutes", "2024-05-15T11:55:00"),
        ("12. marec 2021", "2021-03-12"),
        ("3 čvc 2020", "2020-07-03"),
        ("fredag 18:30", "2024-05-10T18:30:00"),
        ("1 päivä sitten", "2024-05-14"),
        ("1 година тому", "2024-05-15T11:00:00"),
        ("3天前", "2024-05-12"),
    ],
)
def test_dates_are_read(text, moment):
    assert find_date(text, WEDNESDAY_NOON).moment.isoformat() == moment


@pytest.mark.parametrize(
    "text",
    ["Posts: 140", "version 3.3.15", "10.0.12.14", "hier", "ma", "31/31/2020", "it took 3 days"],
)
def test_other_text_is_no_date(text):
    assert find_date(text, WEDNESDAY_NOON) is None
