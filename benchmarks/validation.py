"""How far a validation's interval for QWK, and its count of ratings still needed, can be trusted.

All of it is simulated. Children differ in ability, and in how the machine errs on them.

    python -m benchmarks.validation
"""

import numpy as np

from elva import metrics
from elva.records import Ints
from elva.reports.limits import Check, Figure, Finding, check

_CHILDREN, _ANSWERS, _STUDIES = 3000, 40, 200
_CUTS = (-0.4, 0.5)
_generator = np.random.default_rng(0)


def population(machine_noise: float) -> tuple[Ints, Ints]:
    """A rater's and the machine's scores, with a row for each child."""
    normal, shape = _generator.normal, (_CHILDREN, _ANSWERS)
    true = normal(0, 0.6, (_CHILDREN, 1)) + normal(0, 0.8, shape)
    error = normal(0, 0.12, (_CHILDREN, 1)) + normal(0, machine_noise, shape)
    return np.digitize(true + normal(0, 0.3, shape), _CUTS), np.digitize(true + error, _CUTS)


def study(human: Ints, machine: Ints, answers: int, children: int) -> Check:
    """One blind check of that many `answers`, in a school of that many `children`."""
    child, answer = np.divmod(_generator.permutation(children * _ANSWERS)[:answers], _ANSWERS)
    child = _generator.permutation(_CHILDREN)[child]
    scores = human[child, answer], machine[child, answer]
    figure = Figure(metrics.qwk(*scores), *metrics.qwk_interval(*scores, list(map(str, child))))
    return check(figure, "qwk", answers, len(set(child)))


def main() -> None:
    for noise in (0.45, 0.8):
        scores = population(noise)
        true = metrics.qwk(scores[0].ravel(), scores[1].ravel())
        wrong = Finding.OUTSIDE if true > metrics.THRESHOLDS["qwk"] else Finding.WITHIN
        for answers, children in ((30, 12), (100, 25), (100, 60)):
            found = [study(*scores, answers, children) for _ in range(_STUDIES)]
            line = (
                f"QWK {true:.2f}, {answers} answers, {children} children: "
                f"covered {np.mean([f.low <= true <= f.high for f in found]):.0%}, "
                f"firm and wrong {np.mean([f.finding == wrong for f in found]):.1%}"
            )
            below, above = np.mean([(f.value - f.low, f.high - f.value) for f in found], 0)
            more = check(Figure(true, true - below, true + above), "qwk", answers, children).more
            if more and answers + more <= children * _ANSWERS:
                again = [study(*scores, answers + more, children) for _ in range(_STUDIES)]
                firm = np.mean([f.finding != Finding.UNSURE for f in again])
                line += f", firm after {more} more {firm:.0%}"
            print(line)


if __name__ == "__main__":
    main()
