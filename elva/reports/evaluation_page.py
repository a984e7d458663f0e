"""Write an evaluation as JSON and as a page with plots."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from elva.reports.pages import render
from elva.storage import write_atomic, write_json

_BLUE, _GREY = "#1f6f8b", "#8792a0"


def write_evaluation(folder: Path, result: dict[str, Any]) -> Path:
    """Write `result` to `folder` as JSON and as a page, and return the page's file."""
    write_json(folder / "evaluation.json", result)
    if result["kind"] == "vocabulary":
        plots = {
            task: _task_plots(found, result["thresholds"]["qwk"])
            for task, found in result["tasks"].items()
        }
        page = render("evaluation.html", **result, plots=plots)
    else:
        page = render("levels.html", result=result, plots=_level_plots(result))
    write_atomic(folder / "evaluation.html", page)
    return folder / "evaluation.html"


def _task_plots(found: dict[str, Any], least_qwk: float) -> str:
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    matrix, calibration, review = figure.subplots(1, 3)
    _confusion(matrix, found["confusion"], [0, 1, 2], "Rater's score", "Machine's score")
    claimed, right, counts = np.array(found["calibration"]).T
    calibration.plot([0, 1], [0, 1], color=_GREY, linestyle=":")
    calibration.scatter(claimed, right, s=15 + 250 * counts / counts.max(), color=_BLUE)
    calibration.set(
        title="Calibration (area shows count)", xlabel="Confidence", ylabel="Share that was right"
    )
    shares, kappas = np.array(found["review"], float).T
    review.plot(100 * shares, kappas, marker="o", color=_BLUE)
    review.axhline(least_qwk, color=_GREY, linestyle=":")
    review.set(
        title="Agreement after review",
        xlabel="Least certain % given the rater's score",
        ylabel="QWK",
    )
    return _data_url(figure)


def _level_plots(result: dict[str, Any]) -> str:
    figure = Figure(figsize=(12 if "history" in result else 4.5, 3.7), layout="constrained")
    panels = figure.subplots(1, 3 if "history" in result else 1, squeeze=False)[0]
    _confusion(panels[0], result["confusion"], result["levels"], "True level", "Predicted level")
    if "history" in result:
        curves = np.array(result["history"], float).T
        for panel, curve, title in zip(
            panels[1:], curves, ("Training loss", "Validation MAE"), strict=True
        ):
            panel.plot(np.arange(len(curve)) + 1, curve, color=_BLUE)
            panel.axvline(curves[1].argmin() + 1, color=_GREY, linestyle=":")
            panel.set(title=title, xlabel="Epoch (dotted: the one kept)")
    return _data_url(figure)


def _confusion(
    axes: Axes, counts: list[list[int]], labels: Sequence[int], rows: str, columns: str
) -> None:
    axes.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * np.max(counts) else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    ticks = range(len(labels))
    axes.set(xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels)
    axes.set(title="Confusion matrix", xlabel=columns, ylabel=rows)


def _data_url(figure: Figure) -> str:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=110)
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
