"""Self-contained HTML pages. Every value is escaped, so users' text stays text."""

import datetime
import functools
import math
from typing import Any

import jinja2

from elva.reports.tally import counted


def render(template: str, **values: Any) -> str:
    """The page that `template` makes of `values`."""
    return _environment().get_template(template).render(**values)


def _number(value: float | None, places: int = 2) -> str:
    return "–" if value is None else f"{value:.{places}f}"


def _percent(share: float | None) -> str:
    """A share under a half never reads 50%, as that is where the report draws its lines."""
    if share is None:
        return "–"
    whole = math.floor(100 * share + 0.5 + 1e-9)
    return f"{min(whole, 49) if share < 0.5 else whole}%"


def _signed(value: float, places: int = 0) -> str:
    return f"{value:+.{places}f}".replace("-", "−") if round(value, places) else "0"


def _day(date: str) -> str:
    try:
        day = datetime.date.fromisoformat(date)
    except ValueError:
        return date
    return f"{day:%b} {day.day}, {day.year}"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("elva.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=_number, percent=_percent, signed=_signed, day=_day, counted=counted
    )
    return environment
