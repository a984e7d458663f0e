"""The class report."""

import statistics
from collections.abc import Sequence

from elva.reports.class_summary import growth, half_width, waves_of
from elva.reports.pages import render
from elva.store.rows import Row


def render_report(rows: Sequence[Row], about: dict[str, str]) -> str:
    waves = waves_of(rows)
    named = [wave for wave in waves if wave.name]
    grown = growth(named[0], named[-1]) if len(named) > 1 else []
    changes = [child.change for child in grown]
    return render(
        "report.html",
        about=about,
        total=len(rows),
        waves=waves[::-1],
        unreviewed=sum(row.needs_review for row in rows),
        unscored=[row.machine for row in rows if row.score is None],
        nameless=sum(not row.machine.student for row in rows),
        compared=(named[0].name, named[-1].name) if grown else None,
        growth=grown,
        mean_change=statistics.fmean(changes) if changes else None,
        mean_band=half_width(changes),
        reach=max((abs(child.change) + (child.band or 0) for child in grown), default=0) or 1,
    )
