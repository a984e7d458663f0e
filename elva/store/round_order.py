"""The order of a class's rounds: by date, then by known names, then as they were given."""

import datetime
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from elva.store.round_names import FALL, MID, POST, PRE, WINTER, Cues, Day, read_name

Rule = Literal["date", "name", "given"]
_Keys = dict[int, tuple[float, ...]]  # sort keys of rounds that can be compared, by index

UNNAMED = "Unnamed round"
_RULES: dict[Rule, str] = {"date": "by date", "name": "by name", "given": "as they were given"}
_FIRST_MONTH = 8  # of the school year


@dataclass(frozen=True)
class RoundOrder:
    """Rounds, earliest first.

    Attributes:
        indices: Each round's place in the input.
        names: Each round's name.
        rules: The rules that were needed, strongest first. There are none for a single round.
        ambiguous: Whether dates such as 3/4 and 4/3 were left unread.
    """

    indices: tuple[int, ...]
    names: tuple[str, ...]
    rules: tuple[Rule, ...]
    ambiguous: bool = False

    @property
    def reason(self) -> str:
        """The rules in words, such as `by date, then by name`."""
        doubt = " (their dates could be month first or day first)" if self.ambiguous else ""
        return ", then ".join(_RULES[rule] for rule in self.rules) + doubt

    @property
    def statement(self) -> str:
        """A sentence that states the order and its rule. It is empty for a single round."""
        listed = " → ".join(name or UNNAMED for name in self.names)
        return f"Rounds are ordered {self.reason}: {listed}." if self.rules else ""


def order_rounds(names: Sequence[str], dates: Sequence[str] = ()) -> RoundOrder:
    """Put one class's rounds in the order that they happened.

    Rounds that a rule cannot compare keep the places that a weaker rule gave them.

    Args:
        names: The rounds' names, in the order that they were given.
        dates: Each round's day as YYYY-MM-DD, or empty. It outranks a date in the name.
    """
    cues = [read_name(name) for name in names]
    stated = [_stated(date) for date in dates or [""] * len(names)]
    dated, ambiguous = _by_date(cues, stated)
    passes: list[tuple[Rule, _Keys]] = [("name", keys) for keys in _by_name(cues)]
    passes += [("date", keys) for keys in dated]

    order = list(range(len(names)))
    place = list(order)
    deciding: dict[int, list[tuple[Rule, _Keys]]] = defaultdict(list)
    for rule, keys in passes:
        ranked = sorted(keys, key=lambda index: (keys[index], place[index]))
        for slot, index in zip(sorted(place[index] for index in keys), ranked, strict=True):
            order[slot], place[index] = index, slot
            deciding[index].insert(0, (rule, keys))
    used = {
        next((rule for rule, keys in deciding[a] if b in keys and keys[a] < keys[b]), "given")
        for a, b in itertools.pairwise(order)
    }
    return RoundOrder(
        tuple(order),
        tuple(names[index] for index in order),
        tuple(rule for rule in _RULES if rule in used),
        ambiguous and "given" in used,
    )


def _stated(date: str) -> Day | None:
    try:
        return Day(*datetime.date.fromisoformat(date).timetuple()[:3])
    except ValueError:
        return None


def _by_date(cues: list[Cues], stated: list[Day | None]) -> tuple[list[_Keys], bool]:
    """Keys from dates, weakest first, and whether some could be read in two orders."""
    written = {
        index: (day, day) if day else (cue.month_first, cue.day_first)
        for index, (cue, day) in enumerate(zip(cues, stated, strict=True))
        if day or cue.month_first or cue.day_first
    }
    readings = [{i: day for i, both in written.items() if (day := both[way])} for way in (0, 1)]
    possible = [_date_keys(days, cues) for days in readings if len(days) == len(written)]
    orders = [[sorted(keys, key=keys.__getitem__) for keys in passes] for passes in possible]
    if possible and orders[0] == orders[-1]:
        return possible[0], False
    plain = {index: day for index, day in readings[0].items() if readings[1].get(index) == day}
    return _date_keys(plain, cues), True


def _date_keys(days: dict[int, Day], cues: list[Cues]) -> list[_Keys]:
    def within_month(index: int) -> tuple[float, ...]:
        day, phase = days[index].day, cues[index].phase
        return (day,) if day else (0, MID if phase is None else phase)

    full: _Keys = {
        i: (day.year, day.month, *within_month(i)) for i, day in days.items() if day.year
    }
    if len(full) == len(days):
        return [full]
    first = _first_month({day.month for day in days.values()})
    one_year = len({day.year - (day.month < first) for day in days.values() if day.year}) <= 1
    seasonal: _Keys = {
        index: ((day.month - first) % 12, *within_month(index))
        for index, day in days.items()
        if one_year or not day.year
    }
    return [seasonal, full]


def _first_month(months: set[int]) -> int:
    """A school year starts in August, unless rounds run through July with a break at new year."""
    gaps = [later - month for month, later in itertools.pairwise(sorted(months))]
    through_summer = {7, 8} <= months and min(months) + 12 - max(months) > max(gaps)
    return 1 if through_summer else _FIRST_MONTH


def _by_name(cues: list[Cues]) -> Iterator[_Keys]:
    """Keys from names, weakest first."""
    families: dict[tuple[bool, tuple[str, ...]], dict[int, Cues]] = defaultdict(dict)
    bookends: _Keys = {}  # a plain pre and post enclose a series, such as weeks
    for index, cue in enumerate(cues):
        if cue.month_first or cue.day_first:
            continue
        if cue.numbers or cue.year or _stage(cue) is not None:
            families[bool(cue.year), cue.series][index] = cue
        if cue.numbers and cue.series and cue.phase is None:
            bookends[index] = (MID,)
        elif cue.phase is not None and cue == Cues(phase=cue.phase):
            bookends[index] = (cue.phase,)
    yield bookends
    for family in families.values():
        staged = {index: cue for index, cue in family.items() if _stage(cue) is not None}
        if all(cue.numbers for cue in family.values()) or not staged:
            yield _family_keys(family, numbered=True)
        else:
            yield _family_keys({i: c for i, c in family.items() if i not in staged}, numbered=True)
            yield _family_keys(staged, numbered=all(cue.numbers for cue in staged.values()))


def _stage(cue: Cues) -> int | None:
    return cue.phase if cue.season is None else cue.season


def _family_keys(family: dict[int, Cues], numbered: bool) -> _Keys:
    years = _school_years(family)
    keys: _Keys = {}
    for index, cue in family.items():
        stage, phase = (MID if value is None else value for value in (_stage(cue), cue.phase))
        if numbered and not cue.season_leads:
            keys[index] = (years[index], *cue.numbers, -1, stage, phase)
        else:
            keys[index] = (years[index], stage, *cue.numbers, -1, phase)
    return keys


def _school_years(family: dict[int, Cues]) -> dict[int, int]:
    """The year in which each round's school year began: 2024 for Spring 2025."""
    seen = {(cue.year, stage) for cue in family.values() if (stage := _stage(cue)) is not None}
    first = min((cue.year for cue in family.values()), default=0)
    opening = {stage for year, stage in seen if year == first}
    # Winter 2024 is December where the rounds open with Fall 2024, and otherwise January.
    december = bool(opening) and min(opening) <= FALL and max(opening) <= WINTER
    december = december and bool(opening & {MID, WINTER})
    # BOY 2025 and EOY 2025 are one school year, unless the first year ends before its EOY.
    one_label = min(opening, default=POST) <= PRE and max(opening, default=PRE) >= POST

    def began(cue: Cues) -> int:
        stage = _stage(cue)
        if not cue.year or cue.school_year or stage is None or stage <= FALL:
            return cue.year
        if (cue.season is None and one_label) or (stage <= WINTER and december):
            return cue.year
        return cue.year - 1

    return {index: began(cue) for index, cue in family.items()}
