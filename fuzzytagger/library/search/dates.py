"""Dates as people type them: `2019`, `June`, `14 June 2019`, `summer 2020`, `2015-2017`, `last year`."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.query.tree import And, Months, Query, Taken
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.library.search.wording import Wording

YEARS = range(1826, 2100)  # from the first photograph; any other number is no year
_LINKS = ("of", "de", "del")  # as in "14th of June"
_DAY = re.compile(r"(\d\d?)(?:st|nd|rd|th|er|\.)?")
_LEAP_YEAR = "2000"  # it has every day that any year has


class Dates:
    def __init__(self, wordings: Sequence[Wording], today: date) -> None:
        self._today = today
        self._months = {
            name: number
            for wording in wordings
            for number, names in enumerate(wording.months, 1)
            for name in names.split("/")
        }
        self._seasons = {
            name: tuple((3 * number + month) % 12 + 1 for month in (2, 3, 4))
            for wording in wordings
            for number, names in enumerate(wording.seasons)
            for name in names.split("/")
        }

    def read(self, text: str) -> Query | None:
        """None if the text is no date."""
        words = fold(text).replace(",", " ").split()
        words[1:-1] = [word for word in words[1:-1] if word not in _LINKS]
        match words:
            case [word] if word in self._months:
                return Months(text, (self._months[word],))
            case [word] if word in self._seasons:
                return Months(text, self._seasons[word], is_season=True)
            case [word]:
                return self._relative("", word) or _in_digits(word)
            case ["this" | "last" as which, word]:
                return self._relative(which, word)
            case [season, year] if season in self._seasons and _is_year(year):
                return And((Months(season, self._seasons[season], is_season=True), Taken(year, year)))
            case [year, season] if season in self._seasons and _is_year(year):
                return self.read(f"{season} {year}")
            case ["before" | "until" | "after" | "since" as side, *rest]:
                return _open_span(side, span) if (span := self._closed_span(rest)) else None
            case ["between", *rest] if "and" in rest:
                return self._from_to(rest, rest.index("and"))
            case [_, _] if any(map(_DAY.fullmatch, words)):
                found = self._with_month([*words, _LEAP_YEAR])
                return _in_any_year(text, date.fromisoformat(found.first)) if found else None
        link = next((at for at, word in enumerate(words) if word in ("to", "-", "–")), None)
        return self._with_month(words) if link is None else self._from_to(words, link)

    def _closed_span(self, words: list[str]) -> Taken | None:
        found = self.read(" ".join(words))
        return found if isinstance(found, Taken) and all(found) else None

    def _from_to(self, words: list[str], link: int) -> Taken | None:
        """Two dates with a word between them. In `June to August 2019` the year is that of both."""
        before, after = words[:link], words[link + 1 :]
        if not before or not (end := self._closed_span(after)):
            return None
        start = self._closed_span(before) or self._with_month([*before, end.first[:4]])
        return Taken(start.first, end.last) if start and start.first <= end.last + "~" else None

    def _with_month(self, words: list[str]) -> Taken | None:
        """A month, a year and perhaps a day, in any order. Beside a year, a month may be cut short."""
        years = [word for word in words if _is_year(word)]
        days = [int(day[1]) for word in words if (day := _DAY.fullmatch(word))]
        names = [word.rstrip(".") for word in words if word[0].isalpha()]
        if len(years) != 1 or len(names) != 1 or len(days) != len(words) - 2 or len(days) > 1:
            return None
        is_short = len(names[0]) == 3 or names[0] == "sept"
        months = {
            n
            for name, n in self._months.items()
            if name == names[0] or (is_short and name.startswith(names[0]))
        }
        return _period(int(years[0]), *months, *days) if len(months) == 1 else None

    def _relative(self, which: str, word: str) -> Query | None:
        today, back = self._today, which == "last"
        if not which:
            day = {"today": today, "yesterday": today - timedelta(1)}.get(word)
            return Taken(str(day), str(day)) if day else None
        if word == "year":
            return _period(today.year - back)
        if word == "month":
            day = today - timedelta(today.day * back)
            return _period(day.year, day.month)
        if word == "week":
            monday = today - timedelta(today.weekday() + 7 * back)
            return Taken(str(monday), str(monday + timedelta(6)))
        if months := self._seasons.get(word) or (word in self._months and (self._months[word],)):
            # The last twelve months hold it once, wherever the photo was taken.
            first = f"{today.year - 1}-{today.month:02}" if back else str(today.year)
            last = str(today - timedelta(today.day)) if back else str(today.year)
            return And((Months(word, months, word in self._seasons), Taken(first, last)))
        return None


def _in_any_year(text: str, day: date) -> Months:
    return Months(text, (day.month,), day=day.day)


def _open_span(side: str, span: Taken) -> Taken:
    """`since` and `until` include the span, and `before` and `after` don't."""
    if side in ("before", "until"):
        return Taken("", _neighbour(span.first, -1) if side == "before" else span.last)
    return Taken(_neighbour(span.last, 1) if side == "after" else span.first, "")


def _neighbour(period: str, step: int) -> str:
    """The year, month or day that comes before one (`step` is -1) or after it (1)."""
    days = -1 if step < 0 else (366, 31, 1)[period.count("-")]
    return (date.fromisoformat(f"{period}-01-01"[:10]) + timedelta(days)).isoformat()[: len(period)]


def _in_digits(word: str) -> Taken | None:
    if decade := re.fullmatch(r"(\d{3})0'?s", word):
        return _years(f"{decade[1]}0", f"{decade[1]}9")
    if not re.fullmatch(r"\d{1,4}(?:(?:[-–/.]|\.\.)\d{1,4}){0,2}", word):
        return None
    parts = re.split(r"\D+", word)
    numbers = list(map(int, parts))
    if len(parts) == 2 and _is_year(parts[1]):
        return _years(*parts) if _is_year(parts[0]) else _period(*reversed(numbers))
    if _is_year(parts[0]):
        return _period(*numbers)
    if len(parts) < 3 or not _is_year(parts[2]):
        return None
    first, second, year = numbers
    day_first, month_first = (
        _period(year, second, first),
        None if "." in word else _period(year, first, second),
    )
    if day_first and month_first and day_first != month_first:
        raise TaggerError(f"{word} may mean two days. Type {day_first.first} or {month_first.first}.")
    return day_first or month_first


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isascii() and word.isdecimal() and int(word) in YEARS


def _years(first: str, last: str) -> Taken | None:
    return Taken(first, last) if _is_year(first) and _is_year(last) and first <= last else None


def _period(*numbers: int) -> Taken | None:
    """A year, a month or a day, if there is such a one."""
    try:
        text = date(*[*numbers, 1, 1][:3]).isoformat()[: 1 + 3 * len(numbers)]
    except ValueError:
        return None
    return Taken(text, text)
