from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.errors import UsageError
from council_tui.predictions import parse_resolve_by

TODAY = date(2030, 8, 31)
SPELLINGS = {
    "2030-08-31": ["today", "2030-08-31", "0d"],
    "2030-09-01": ["Tomorrow", "1 day"],
    "2030-09-14": ["2w", "in 2 weeks"],
    "2030-09-30": ["30d", "+30D", " 30\xa0days. ", "３０ｄ", "a month", "30/09/2030", "9/30/2030"],
    "2031-02-28": ["6 months", "6m", "6mo", "2031-2-28", "2031/02/28", "2031–02–28", "2031-02-28T10:00Z"],
    "2031-03-03": ["3 March 2031", "Mar 3rd, 2031", "03.03.2031", "“2031-03-03”"],
    "2031-08-31": ["1y", "one year", "31 August 2031"],
}


@pytest.mark.parametrize(("typed", "day"), [(typed, day) for day in SPELLINGS for typed in SPELLINGS[day]])
def test_dates_and_spans_are_read_as_people_type_them(typed, day):
    assert str(parse_resolve_by(typed, TODAY)) == day


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("01/02/2031", "could mean 2031-01-02 or 2031-02-01"),
        ("2030-08-30", "in the past"),
        ("30", "no unit"),
        ("99999y", "too far ahead"),
        ("999999999d", "too far ahead"),
        *((typed, "YYYY-MM-DD") for typed in ("2031-02-30", "June", "-5d", "1/2/31", "1.5y", "2031", "")),
    ],
)
def test_an_unusable_date_is_refused_by_its_cause(typed, cause):
    with pytest.raises(UsageError, match=cause):
        parse_resolve_by(typed, TODAY)


@given(st.text("0123456789-/. dwmy", max_size=12) | st.text())
def test_any_text_gives_a_day_that_is_not_past_or_a_refusal(typed):
    try:
        assert parse_resolve_by(typed, TODAY) >= TODAY
    except UsageError as error:
        assert "\x1b" not in str(error)
