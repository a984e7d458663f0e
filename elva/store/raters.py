"""What each person gave an answer, where they disagree, and who settled it."""

from elva.store.rows import Decision, Row


def ratings(row: Row, *, blind: bool = False) -> dict[str, Decision]:
    """Each rater's latest verdict on `row`, or her latest `blind` one, in the order they rated it.

    A score that was accepted in bulk, or that settles a disagreement, is nobody's rating.
    """
    own = (d for d in row.decisions if d.verdict and not (d.accepted or d.settles))
    return {d.reviewer: d for d in own if d.blind or not blind}


def blind_scores(row: Row) -> dict[str, int]:
    """The blind `ratings` of `row` that agreement is measured on, which leaves out DK and NR."""
    given = ratings(row, blind=True).items()
    return {name: int(d.verdict) for name, d in given if d.verdict.isdigit()}


def disagreement(row: Row) -> dict[str, Decision]:
    """The `ratings` of `row` if they differ, settled or not. Blind ones are compared first."""
    for given in (ratings(row, blind=True), ratings(row)):
        if len({d.verdict for d in given.values()}) > 1:
            return given
    return {}


def settlement(row: Row) -> Decision | None:
    """The latest verdict by which a third person settled a disagreement on `row`."""
    return next((d for d in reversed(row.decisions) if d.settles), None)
