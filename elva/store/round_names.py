"""What a round's name says about when it was given, in English or Spanish."""

import datetime
import re
from dataclasses import dataclass
from typing import NamedTuple

from elva.text import fold

# One scale for phases and seasons, as teachers mix them: baseline, winter, post.
BASELINE, PRE, FALL, MID, WINTER, SPRING, SUMMER, LATE, POST, FOLLOW_UP = range(10)


def _table(spellings: dict[int, str]) -> dict[str, int]:
    return {word: value for value, written in spellings.items() for word in written.split()}


_PHASES = _table(
    {
        BASELINE: "baseline base screening screener diagnostic diagnostico diagnostica",
        PRE: "pre before boy beginning begin start initial entry early antes inicio inicial "
        "principio principios comienzo previa previo",
        MID: "mid middle moy midterm midyear midpoint midline during interim medio media mitad "
        "mediados intermedia intermedio durante",
        LATE: "late",
        POST: "post pos after eoy end endline final exit despues fin finales posterior",
        FOLLOW_UP: "followup delayed retention maintenance seguimiento diferido diferida",
    }
)
_SEASONS = _table(
    {
        FALL: "fall autumn otono",
        WINTER: "winter invierno",
        SPRING: "spring primavera",
        SUMMER: "summer verano",
    }
)
_MONTHS = _table(
    dict(
        enumerate(
            "jan january ene enero, feb february febrero, mar march marzo, apr april abr abril,"
            "may mayo, jun june junio, jul july julio, aug august ago agosto,"
            "sep sept september septiembre setiembre, oct october octubre,"
            "nov november noviembre, dec december dic diciembre".split(","),
            start=1,
        )
    )
)
_NUMBERS = _table(
    dict(
        enumerate(
            "one first i uno primer primero primera, two second ii dos segundo segunda,"
            "three third iii tres tercer tercero tercera, four fourth iv cuatro cuarto cuarta,"
            "five fifth v cinco quinto quinta, six sixth vi seis sexto sexta,"
            "seven seventh vii siete septimo septima, eight eighth viii ocho octavo octava,"
            "nine ninth ix nueve noveno novena, ten tenth diez decimo decima,"
            "eleven eleventh once, twelve twelfth doce".split(","),
            start=1,
        )
    )
)
_SERIES = {
    word: group.split()[0]
    for group in "week wk w semana, time t tp timepoint wave tiempo, round r ronda, unit u unidad,"
    "term trimester trimestre, quarter q, semester semestre, lesson leccion, session sesion,"
    "day dia, month mes, cycle ciclo, module modulo, chapter capitulo, grade grado".split(",")
    for word in group.split()
}
_FILLER = frozenset(
    "the of de del la el test testing assessment quiz check benchmark vocab vocabulary year "
    "school sy prueba examen evaluacion ano curso escolar".split()
)
_MONTH = "|".join(_MONTHS)
_YEAR = r"(?:19|20)\d\d"
_COUNTED = re.compile(rf"\b(?:{'|'.join(_SERIES)}) ?\d{{1,3}}(?![\d/.-]?\d)")
_YEAR_FIRST = re.compile(rf"(?<!\d)({_YEAR})([-/. ]?)(\d\d?)\2(\d\d?)(?!\d)")
_YEAR_MONTH = re.compile(rf"(?<![\d/.-])(?:({_YEAR})[-/.](\d\d?)|(\d\d?)[-/.]({_YEAR}))(?![\d/.-])")
_NUMERIC = re.compile(rf"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)(?:\2({_YEAR}|\d\d))?(?![\d/.-])")
_DAY_FIRST = re.compile(rf"(?<![\d'])(\d\d?)[ -]?(?:de |of )?({_MONTH})\b(?:[ -](\d\d)\b)?")
_MONTH_FIRST = re.compile(rf"\b({_MONTH})(?![a-z])\.?[ -]?(?:(\d\d?)(?!\d)(?:, ?(\d\d)\b)?)?")
_SCHOOL_YEAR = re.compile(r"(?<![\d/.-])(?:20)?([1-9]\d) ?[-/–] ?(?:20)?(\d\d)(?![\d/.-])")


class Day(NamedTuple):
    """A date whose year or day may be unknown, and then is 0."""

    year: int
    month: int
    day: int


@dataclass(frozen=True)
class Cues:
    """What was understood of one name."""

    month_first: Day | None = None  # these two differ for a date such as 3/4
    day_first: Day | None = None
    year: int = 0
    school_year: bool = False  # `year` starts a span such as 2024-25
    season: int | None = None
    phase: int | None = None
    numbers: tuple[int, ...] = ()
    season_leads: bool = False  # Fall 2, and not Grade 2 fall
    series: tuple[str, ...] = ()  # names are compared only within a series


def read_name(name: str) -> Cues:
    """The cues in a round's `name`."""
    text = " ".join(fold(name[:200]).replace("_", " ").replace("’", "'").split())
    text = re.sub(r"(?<=\d)(st|nd|rd|th|er|ro|ra|do|da|to|ta|o|a)\b|\bpre-?k\b", "", text)
    text = re.sub(r"follow[ -]up", "followup", text)
    text = re.sub(r"\b(pre|post?|mid)(?=test|assess|prueba|evalua)", r"\1 ", text)
    year, school_year = 0, False
    span = _SCHOOL_YEAR.search(text)
    if span and int(span[2]) == int(span[1]) + 1 and int(span[1]) > 12:
        year, school_year, text = 2000 + int(span[1]), True, text.replace(span[0], " ")
    elif found := re.search(rf"(?<!\d){_YEAR}(?!\d)|'\d\d\b", text):
        year = _full_year(found[0].lstrip("'"))
    month_first, day_first = _dates(_COUNTED.sub(" ", text), year, school_year)
    if month_first or day_first:
        return Cues(month_first, day_first, phase=_phase(re.findall(r"[^\W\d]+", text)))

    tokens = re.findall(r"\d{1,9}|[^\W\d]+", re.sub(rf"(?<!\d){_YEAR}(?!\d)|'\d\d\b", " ", text))
    numbers = [int(t) if t.isdecimal() else _NUMBERS.get(t) for t in tokens]
    seasons = [index for index, token in enumerate(tokens) if token in _SEASONS]
    after = seasons[0] + 1 if seasons else len(tokens)
    if not year and after < len(tokens) and 20 <= (numbers[after] or 0) < 100:  # Fall 24
        year, numbers[after] = _full_year(tokens[after]), None
    counted = [index for index, number in enumerate(numbers) if number is not None]
    series = [_SERIES[token] for token in tokens if token in _SERIES] if counted else []
    known = (_PHASES, _SEASONS, _NUMBERS, _SERIES, _FILLER)
    others = [t for t in tokens if not t.isdecimal() and not any(t in table for table in known)]
    return Cues(
        year=year,
        school_year=school_year,
        season=_SEASONS[tokens[seasons[0]]] if seasons else None,
        phase=_phase(tokens),
        numbers=tuple(number for number in numbers if number is not None),
        season_leads=bool(seasons) and (not counted or seasons[0] < counted[0]),
        series=tuple(series or others),
    )


def _phase(tokens: list[str]) -> int | None:
    return max((_PHASES[token] for token in tokens if token in _PHASES), default=None)


def _full_year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _dates(text: str, year: int, school_year: bool) -> tuple[Day | None, Day | None]:
    """The date in `text`, read month first and read day first."""

    def valid(own_year: str | None, month: int, day: str | None) -> Day | None:
        full = _full_year(own_year) if own_year else year + (school_year and month < 8)
        try:
            datetime.date(full or 2000, month, int(day or 1))
        except ValueError:
            return None
        return Day(full, month, int(day or 0))

    if found := _YEAR_FIRST.search(text):
        date = valid(found[1], int(found[3]), found[4]) if found[2] or len(found[0]) == 8 else None
    elif found := _DAY_FIRST.search(text):
        date = valid(found[3], _MONTHS[found[2]], found[1])
    elif found := _MONTH_FIRST.search(text):
        date = valid(found[3], _MONTHS[found[1]], found[2])
    elif found := _YEAR_MONTH.search(text):
        date = valid(found[1] or found[4], int(found[2] or found[3]), None)
    elif (found := _NUMERIC.search(text)) and (found[4] or found[2] == "/" or found[0] == text):
        return valid(found[4], int(found[1]), found[3]), valid(found[4], int(found[3]), found[1])
    else:
        date = None
    return date, date
