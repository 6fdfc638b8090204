"""View models for browsing the archive: calendars and approximate dates."""

import calendar
import datetime as dt
import re
from typing import NamedTuple

_LENIENT_DATE_PATTERN = re.compile(r"([0-9]{4})(?:\W([0-9]{1,2})\W([0-9]{1,2}))?")


class CalendarMonth(NamedTuple):
    """One month of the archive's calendar. `available_dates` are the dates that have a page."""

    first_date: dt.date
    weeks: list[list[dt.date]]
    available_dates: set[dt.date]


def build_calendar_months(dates: list[dt.date]) -> list[CalendarMonth]:
    """Build a calendar for each month that has one of `dates`."""
    available_dates = set(dates)
    list_weeks = calendar.Calendar(calendar.SUNDAY).monthdatescalendar
    first_dates = sorted({day.replace(day=1) for day in available_dates})
    return [
        CalendarMonth(first_date, list_weeks(first_date.year, first_date.month), available_dates)
        for first_date in first_dates
    ]


def parse_approximate_date(text: str) -> dt.date | None:
    """Return the valid date nearest to the one in `text`, or None. A year gives December 31."""
    if not (match := _LENIENT_DATE_PATTERN.match(text)):
        return None
    year, month = max(int(match[1]), 1), _clamp(int(match[2] or 12), 12)
    return dt.date(year, month, _clamp(int(match[3] or 31), calendar.monthrange(year, month)[1]))


def _clamp(value: int, maximum: int) -> int:
    """Clamp `value` to the range from 1 to `maximum`."""
    return min(max(value, 1), maximum)
