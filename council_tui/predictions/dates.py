"""The date by which a claim should be settled, as people type it."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line

DATE_HINT = "Give a date as YYYY-MM-DD, or a span such as 30d, 2 weeks, 6 months or 1y."

_SPAN = re.compile(
    r"(?:in |\+)?(?:(?P<count>\d{1,9})[ -]?|an? |one )"
    r"(?P<unit>d|days?|w|wks?|weeks?|m|mos?|months?|y|yrs?|years?)"
)
_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_MONTH_NAMED = ("%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d %Y", "%b %d %Y")
_YEAR_LAST = tuple(mark.join((*order, "%Y")) for mark in "/.-" for order in (("%d", "%m"), ("%m", "%d")))


def parse_resolve_by(text: str, today: date | None = None) -> date:
    """The day that a date or a span from `today` names. `UsageError` if it is unclear or in the past."""
    today = today or date.today()
    shown = one_line(text, 60)
    typed = unicodedata.normalize("NFKC", shown).lower().strip("'\"“”‘’.")
    typed = re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", "", re.sub("[‐–—−]", "-", typed))

    if typed in ("today", "tomorrow"):
        return today + timedelta(typed == "tomorrow")
    if span := _SPAN.fullmatch(typed):
        count, unit = int(span["count"] or 1), span["unit"][0]
        try:
            if unit in "dw":
                return today + timedelta(count * (7 if unit == "w" else 1))
            return add_months(today, count * (12 if unit == "y" else 1))
        except (OverflowError, ValueError):
            raise UsageError(f'"{shown}" is too far ahead. Give a shorter span.') from None

    match sorted(_readings(typed)):
        case [day] if day >= today:
            return day
        case [day]:
            raise UsageError(f"{day} is in the past. Give today ({today}) or a later date.")
        case [one, other]:
            raise UsageError(f'"{shown}" could mean {one} or {other}. Write the one you mean in that form.')
    if typed.isdecimal() and len(typed) < 4:
        raise UsageError(f'"{shown}" has no unit. Write {typed}d, {typed} weeks or {typed} months.')
    raise UsageError(f'"{shown}" is not a day in the calendar. {DATE_HINT}')


def add_months(day: date, months: int) -> date:
    """The same day of a later month, or that month's last day if it is shorter."""
    from calendar import monthrange

    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _readings(typed: str) -> set[date]:
    with suppress(ValueError):
        return {datetime.fromisoformat(typed.upper()).date()}
    found = set()
    for layout in (*_YEAR_FIRST, *_MONTH_NAMED, *_YEAR_LAST):
        with suppress(ValueError):
            found.add(datetime.strptime(typed, layout).date())
    return found
