"""Find dates in names and cells. A day and a month that could be swapped are never guessed."""

import calendar
import datetime
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

_MONTHS = (
    "jan(?:uary)?|enero feb(?:ruary)?|febrero mar(?:ch)?|marzo apr(?:il)?|abril may|mayo "
    "june?|junio july?|julio aug(?:ust)?|agosto sep(?:t|tember)?|septiembre oct(?:ober)?|octubre "
    "nov(?:ember)?|noviembre dec(?:ember)?|diciembre"
).split()
MONTH = "|".join(_MONTHS)
YEAR = r"20[1-3]\d"
_NAME = rf"(?<![^\W\d_])(?P<name>{MONTH})(?![^\W\d_])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?:(?!\d)|(?=\d{{6}}(?!\d)))", re.IGNORECASE)
    for form in (
        rf"(?P<year>{YEAR})(?P<gap>[-_./ ])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        rf"(?P<year>{YEAR})(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)(?P<gap>[-_./ ])(?P<second>\d\d?)(?P=gap)(?P<year>{YEAR})",
        r"(?P<first>\d\d?)(?P<gap>[-./])(?P<second>\d\d?)(?P=gap)(?P<year>[23]\d)",
        rf"{_DAY}(?: de |[-_ ]?){_NAME}(?: de |[-_ ,]*)(?P<year>{YEAR})(?![-_ ]?\d\d?(?![\d:.]))",
        rf"{_NAME}\.?[-_ ]?{_DAY}(?:[-_ ,]+(?P<year>{YEAR}))?",
        rf"(?<![^\W_]){_DAY}(?: de |[- ]?){_NAME}(?![-_ ]*\d{{4}})",
    )
]
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_SHORT = re.compile(r"(\d\d?)[-.](\d\d?)|(\d\d)(\d\d)2\d|2\d(\d\d)(\d\d)")


@dataclass(frozen=True)
class Written:
    """A date as it was written. Each reading is YYYY-MM-DD, or empty where there is none."""

    text: str
    span: tuple[int, int]
    month_first: str = ""
    day_first: str = ""


def find_date(text: str) -> Written | None:
    """The first date in `text`. One without a year has no reading."""
    for form in _FORMS:
        for match in form.finditer(text):
            found = match.groupdict()
            year = int(found["year"] or 0) % 2000 + 2000  # 2000 has every day that a year can
            if name := found.get("name"):
                month = next(n for n, m in enumerate(_MONTHS, 1) if re.fullmatch(m, name, re.I))
                readings = [_iso(year, month, int(found["day"]))] * 2
            elif "month" in found:
                readings = [_iso(year, int(found["month"]), int(found["day"]))] * 2
            else:
                first, second = int(found["first"]), int(found["second"])
                readings = [_iso(year, first, second), _iso(year, second, first)]
            if any(readings):
                return Written(match[0], match.span(), *(readings if found["year"] else ()))
    return None


def date_in_cell(text: str) -> Written | None:
    """Like `find_date`, for a cell that may have lost its format and hold a count of days."""
    if serial := re.fullmatch(r"([45]\d{4})(?:[.,]\d+)?", text):
        text = (_SPREADSHEET_EPOCH + datetime.timedelta(int(serial[1]))).isoformat()
    return find_date(text[:100])


def settle_dates(dates: Iterable[Written | None], notes: list[str]) -> dict[Written | None, str]:
    """Each of `dates` as YYYY-MM-DD or empty. One 15/9 shows how to read the 3/10 beside it.

    Args:
        dates: The dates of one folder or table.
        notes: Gains a sentence if a date could be read in two ways.
    """
    settled: dict[Written | None, str] = {None: ""}
    written = [date for date in dict.fromkeys(dates) if date]
    month_first = any(date.month_first and not date.day_first for date in written)
    day_first = any(date.day_first and not date.month_first for date in written)
    for date in written:
        readings = {date.month_first, date.day_first} - {""}
        if len(readings) == 2 and month_first != day_first:
            readings = {date.month_first if month_first else date.day_first}
        settled[date] = readings.pop() if len(readings) == 1 else ""
    if unsure := next((d for d in written if d.month_first and not settled[d]), None):
        notes.append(
            f"{unsure.text} could be {unsure.month_first} or {unsure.day_first}, so dates like it "
            "are not used to order the waves. Write the year first."
        )
    return settled


def are_short_dates(texts: Collection[str]) -> bool:
    """Whether all of `texts` read as days, like `9-15` or `091524`, and not as a run of ids."""
    matches = [_SHORT.fullmatch(text) for text in texts]
    pairs = [[int(n) for n in match.groups() if n] for match in matches if match]
    if (
        not pairs
        or len(pairs) < len(texts)
        or not all(_iso(2000, *p) or _iso(2000, *p[::-1]) for p in pairs)
    ):
        return False
    if any({(first, 1), (first, 2), (first, 3)} <= set(map(tuple, pairs)) for first, _ in pairs):
        return False  # class 3's children 1, 2 and 3
    # Classes are called 3-1 and 3-2, and ids differ in their last digits.
    return len(set(map(tuple, pairs))) == len(pairs) and any(
        min(p) > 6 or max(p) > 9 for p in pairs
    )


def _iso(year: int, month: int, day: int) -> str:
    exists = 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    return datetime.date(year, month, day).isoformat() if exists else ""
