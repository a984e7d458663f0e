"""The evidence that a gradebook's blind ratings give about the machine's scores."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from elva import metrics
from elva.errors import InputError
from elva.records import Floats, Ints
from elva.reports.class_summary import natural
from elva.reports.limits import Check, Figure, check
from elva.store.gradebook import Gradebook
from elva.store.raters import blind_scores, ratings, settlement
from elva.store.rows import Row
from elva.store.samples import can_be_sampled
from elva.tables import key_of

USUAL_COLUMNS = ("language", "class", "task")


@dataclass(frozen=True)
class Pair:
    """Two raters on the answers that both scored. `second` is None for the machine."""

    first: str
    second: str | None
    n: int
    qwk: Figure
    exact: float
    smd: float


@dataclass(frozen=True)
class Group:
    """The machine against each answer's first blind score, on `n` of a group's `scored` answers."""

    name: str
    n: int
    scored: int
    children: int
    qwk: Check
    smd: Check
    dsm: float
    exact: float
    adjacent: float
    r: float
    human_mean: float
    human_sd: float
    machine_mean: float
    machine_sd: float


@dataclass(frozen=True)
class Breakdown:
    """A column's groups. `unrated` has the number of answers in each that has no blind score."""

    groups: list[Group]
    unrated: dict[str, int]


@dataclass(frozen=True)
class DoubleScoring:
    """What the `n` answers with two blind scores or more add. PRMSE uses the others too."""

    n: int
    human: Figure
    machine: Figure
    degradation: Check
    prmse: Figure
    disagreements: int
    settled: int
    final: Pair | None  # against the agreed or settled scores, once none is left to settle


@dataclass(frozen=True)
class Validation:
    """All that is reported. `models` has how many of the rated answers each one scored.

    Attributes:
        not_attempts: Blind ratings of DK or NR, which are left out.
        seen_before: Blind scores by a rater who had already reviewed that answer, scores showing.
        rescored: Rated answers whose machine score has changed since the one that is judged.
    """

    overall: Group
    confusion: list[list[int]]
    pairs: list[Pair]
    double: DoubleScoring | None
    by: dict[str, Breakdown]
    models: dict[str, int]
    not_attempts: int
    seen_before: int
    rescored: int


class NothingRated(InputError):
    """No answer has both a blind score and the machine's."""


def has_blind_scores(book: Gradebook) -> bool:
    """Whether `book` has anything to `validate`."""
    return any(can_be_sampled(row) and blind_scores(row) for row in book.stream())


def validate(book: Gradebook, by: Sequence[str] = ()) -> Validation:
    """Judge the scores in `book` that had learnt from nobody, overall and `by` more columns."""
    columns = _columns(book, by)
    sizes: dict[str, Counter[str]] = {column: Counter() for column in columns}
    rows, scored, not_attempts = [], 0, 0
    for row in filter(can_be_sampled, book.stream()):
        scored += 1
        for column, label in zip(columns, _labels(row, columns), strict=True):
            sizes[column][label] += 1
        not_attempts += len(ratings(row, blind=True)) - len(blind_scores(row))
        if blind_scores(row):
            rows.append(row)
    if not rows:
        raise NothingRated("No answer has a blind score of 0, 1 or 2 yet.")
    rated = _Rated(rows)
    return Validation(
        rated.group("All", np.arange(len(rows)), scored, "smd"),
        metrics.confusion(rated.human, rated.machine).tolist(),
        rated.pairs(),
        rated.double_scoring(),
        {column: rated.breakdown(column, sizes[column]) for column in columns},
        dict(Counter(row.first.scored_by for row in rows)),
        not_attempts,
        sum(_had_seen(row, name) for row in rows for name in blind_scores(row)),
        sum(row.first.machine_score != row.machine.machine_score for row in rows),
    )


class _Rated:
    """The answers that have a blind score, as arrays."""

    def __init__(self, rows: Sequence[Row]) -> None:
        given = [blind_scores(row) for row in rows]
        self.rows = rows
        self.raters = sorted({name for scores in given for name in scores}, key=natural)
        self.ratings = np.array([[g.get(name, np.nan) for name in self.raters] for g in given])
        self.human = np.array([next(iter(scores.values())) for scores in given])
        self.machine = np.array([row.first.machine_score for row in rows])
        self.children = np.array([str(row.child_id) for row in rows])

    def group(self, name: str, places: Ints, scored: int, smd_limit: str) -> Group:
        human, machine = self.human[places], self.machine[places]
        whole = self.human, self.machine
        size = len(places), len(set(self.children[places]))

        def measure(at: Ints) -> list[float]:
            scores = self.human[at], self.machine[at]
            return [metrics.qwk(*scores), metrics.smd(*scores, whole)]

        qwk, smd = self._figures(measure, places)
        return Group(
            *(name, size[0], scored, size[1]),
            *(check(qwk, "qwk", *size), check(smd, smd_limit, *size)),
            dsm=metrics.dsm(human, machine, whole),
            exact=float(np.mean(human == machine)),
            adjacent=float(np.mean(np.abs(human - machine) <= 1)),
            r=metrics.correlation(human, machine),
            human_mean=float(human.mean()),
            human_sd=_deviation(human),
            machine_mean=float(machine.mean()),
            machine_sd=_deviation(machine),
        )

    def breakdown(self, column: str, sizes: Counter[str]) -> Breakdown:
        labels = np.array([_labels(row, [column])[0] for row in self.rows])
        spellings = defaultdict(list)
        for label, _ in sizes.most_common():
            spellings[label.casefold()].append(label)
        groups, unrated = [], {}
        for alike in sorted(spellings.values(), key=lambda names: natural(names[0])):
            places, scored = np.flatnonzero(np.isin(labels, alike)), sum(sizes[a] for a in alike)
            if len(places):
                groups.append(self.group(alike[0], places, scored, "subgroup_smd"))
            else:
                unrated[alike[0]] = scored
        return Breakdown(groups, unrated)

    def pairs(self) -> list[Pair]:
        people = list(zip(self.raters, self.ratings.T, strict=True))
        among = [self._pair(*a, *b) for a, b in itertools.combinations(people, 2)]
        against = [self._pair(*person, None, self.machine) for person in people]
        return [pair for pair in (*among, *against) if pair]

    def double_scoring(self) -> DoubleScoring | None:
        shared = np.flatnonzero(np.isfinite(self.ratings).sum(1) > 1)
        if not len(shared):
            return None

        def kappas(at: Ints) -> list[float]:
            among, against = metrics.shared_qwks(self.ratings[at], self.machine[at])
            return [among, against, among - against]

        human, machine, loss = self._figures(kappas, shared)
        degradation = check(loss, "degradation", len(shared), len(set(self.children[shared])))
        (prmse,) = self._figures(
            lambda at: [metrics.prmse(self.ratings[at], self.machine[at])],
            np.arange(len(self.rows)),
        )
        differing = [at for at, r in enumerate(self.rows) if len({*blind_scores(r).values()}) > 1]
        settled = {at: d.verdict for at in differing if (d := settlement(self.rows[at]))}
        final = None
        # Until then the hard answers are missing, and the rest would flatter the machine.
        if differing and len(settled) == len(differing):
            scores = np.full(len(self.rows), np.nan)
            scores[shared] = self.human[shared]
            scores[differing] = [int(v) if v.isdigit() else np.nan for v in settled.values()]
            final = self._pair("The agreed or settled score", scores, None, self.machine)
        counts = len(differing), len(settled)
        return DoubleScoring(len(shared), human, machine, degradation, prmse, *counts, final)

    def _pair(
        self, first: str, hers: Floats, second: str | None, others: Floats | Ints
    ) -> Pair | None:
        places = np.flatnonzero(np.isfinite(hers + others))
        if not len(places):
            return None
        a, b = (np.nan_to_num(scores).astype(int) for scores in (hers, others))
        (qwk,) = self._figures(lambda at: [metrics.qwk(a[at], b[at])], places)
        exact = float(np.mean(a[places] == b[places]))
        return Pair(first, second, len(places), qwk, exact, metrics.smd(a[places], b[places]))

    def _figures(self, measure: Callable[[Ints], Sequence[float]], places: Ints) -> list[Figure]:
        ranges = metrics.intervals(lambda at: measure(places[at]), list(self.children[places]))
        return [Figure(value, *ends) for value, ends in zip(measure(places), ranges, strict=True)]


def _columns(book: Gradebook, by: Sequence[str]) -> list[str]:
    present = book.columns()
    keyed = {key_of(column): column for column in reversed(present)}
    if unknown := [column for column in by if key_of(column) not in keyed]:
        raise InputError(f"There is no column {unknown[0]!r}. There are: {', '.join(present)}.")
    chosen = (column if column in present else keyed[key_of(column)] for column in by)
    return list(dict.fromkeys([*USUAL_COLUMNS, *chosen]))


def _labels(row: Row, columns: Sequence[str]) -> list[str]:
    """Two tables in one gradebook may have headed a column `School` and `school`."""
    cells = {_key(name): cell for name, cell in row.cells().items() if cell not in (None, "")}
    return [" ".join(str(cells.get(_key(column), "")).split()) for column in columns]


_key = functools.cache(key_of)


def _deviation(scores: Ints) -> float:
    return float(scores.std(ddof=1)) if len(scores) > 1 else np.nan


def _had_seen(row: Row, rater: str) -> bool:
    blind = ratings(row, blind=True)[rater]
    return any(d.reviewer == rater and not d.blind and d.id < blind.id for d in row.decisions)
