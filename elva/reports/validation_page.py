"""A validation in words, as a page to print and as JSON."""

import dataclasses
import datetime
import math
from pathlib import Path
from typing import Any

from elva import __version__
from elva.metrics import THRESHOLDS
from elva.reports import limits
from elva.reports.folder import ResultsFolder
from elva.reports.limits import Check, Figure, Finding
from elva.reports.outdated import Made, state_of
from elva.reports.pages import render
from elva.reports.tally import counted
from elva.reports.validation import Validation
from elva.storage import write_atomic, write_json
from elva.training.vocabulary.evaluation import without_nan

FORMAT = 1


def write_validation(folder: ResultsFolder, found: Validation) -> Path:
    """Write `found` in `folder` as JSON and as a page, and return the page's file."""
    page, data = folder.path / "validation.html", folder.path / "validation.json"
    about: dict[str, Any] = {"format": FORMAT, "elva": __version__, "thresholds": THRESHOLDS}
    write_json(data, about | without_nan(dataclasses.asdict(found)))
    write_atomic(page, validation_page(found))
    made = Made(state_of(folder.book.stream()))
    for path in (page, data):
        folder.exports.note(path, made)
    return page


def validation_page(found: Validation) -> str:
    """`found` as one self-contained page."""
    return render(
        "validation.html",
        found=found,
        checks=checks(found),
        conclusion=conclusion(found),
        cautions=cautions(found),
        thresholds=THRESHOLDS,
        limits=limits,
        decimal=decimal,
        interval=interval,
        today=datetime.date.today().isoformat(),
        version=__version__,
    )


def decimal(value: float) -> str:
    """`value` to two places, or a dash if it is undefined."""
    return "–" if math.isnan(value) else f"{value:z.2f}"


def interval(figure: Figure) -> str:
    """The 95% interval of `figure`."""
    return "none" if math.isnan(figure.low) else f"{decimal(figure.low)} to {decimal(figure.high)}"


def checks(found: Validation) -> list[tuple[str, str, Check]]:
    """The name, limit and check of each overall measure that `found` has."""
    listed = [
        ("Agreement (QWK)", f"{THRESHOLDS['qwk']:.2f} or more", found.overall.qwk),
        ("Mean difference (SMD)", f"within ±{THRESHOLDS['smd']:.2f}", found.overall.smd),
    ]
    if found.double:
        limit = f"{THRESHOLDS['degradation']:.2f} or less"
        listed.append(("Degradation", limit, found.double.degradation))
    return listed


def conclusion(found: Validation) -> list[str]:
    """What `found` shows, and what a firm answer still needs, in sentences."""
    overall, told = found.overall, []
    for finding in Finding:
        if names := [name for name, _, each in checks(found) if each.finding == finding]:
            told.append(f"{finding.capitalize()}: {', '.join(names)}.")
    if overall.children < limits.LEAST_CHILDREN:
        told.append(
            f"A firm answer needs {limits.LEAST_CHILDREN} children or more, and these answers "
            f"come from {overall.children}."
        )
    for name, _, each in checks(found):
        how, done = "blind", overall.n
        if found.double and each is found.double.degradation:
            how, done = "blind by two raters", found.double.n
        if each.finding == Finding.UNSURE:
            told.append(f"{name} {_need(each, how, overall.scored - done)}.")
    if not found.double:
        told.append("Degradation and PRMSE need a second rater on the same answers.")
    return told + _about_groups(found)


def _about_groups(found: Validation) -> list[str]:
    groups = {
        f"{column} {group.name or '(blank)'}": {group.qwk.finding, group.smd.finding}
        for column, breakdown in found.by.items()
        for group in breakdown.groups
        if group.scored < found.overall.scored
    }
    outside = [name for name, findings in groups.items() if Finding.OUTSIDE in findings]
    within = sum(findings == {Finding.WITHIN} for findings in groups.values())
    unrated = sum(len(breakdown.unrated) for breakdown in found.by.values())
    told = [f"Groups that are outside a limit: {', '.join(outside)}."] if outside else []
    if unsure := len(groups) - len(outside) - within + unrated:
        every = counted(len(groups) + unrated, "group")
        told.append(f"Not yet firm for {unsure} of {every}, so a difference is not ruled out.")
    return told


def cautions(found: Validation) -> list[str]:
    """What a reader should know of the ratings behind `found`."""
    open_ones = found.double.disagreements - found.double.settled if found.double else 0
    told = [
        (found.not_attempts, "rating", "Left out because the rater heard no attempt (DK or NR)"),
        (
            found.seen_before,
            "rating",
            "Counted, though the rater had already reviewed that answer with its scores showing",
        ),
        (
            found.rescored,
            "answer",
            "Judged on the machine's first score, though learning, a correction or a later run "
            "has changed it since",
        ),
        (open_ones, "disagreement", "Still to be settled by a third person"),
    ]
    return [f"{text}: {counted(number, noun)}." for number, noun, text in told if number]


def _need(unsure: Check, how: str, left: int) -> str:
    if unsure.more is None:
        return "lies so near its limit that more ratings are unlikely to decide it"
    about = "about" if math.isfinite(unsure.low) else "at least"
    short = f", and the gradebook has only {left:,} more" if unsure.more > left else ""
    return f"needs {about} {unsure.more:,} more answers scored {how}{short}"
