"""Run the real RSMTool on elva's export, and compare its figures with those of `elva validate`."""

import json
import os
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

import click

import elva
from benchmarks.common import DATA, ELVA, print_table, read_csv
from elva.reports.validation import Validation, validate
from elva.store.gradebook import Gradebook
from elva.tables import write_csv

GROUPS = ("language", "task", "school")
RATERS = ("rater 1", "rater 2")


@click.command()
@click.argument("table", type=DATA)
@click.option("--rsmeval", type=DATA, required=True, help="The command, in its own environment.")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A new folder.")
@click.option("--answers", default=700, show_default=True, help="DK and NR included.")
def main(table: Path, rsmeval: Path, out: Path, answers: int) -> None:
    """TABLE has the study's ratings. It has one rater, so the second is simulated."""
    out.mkdir(parents=True)
    rows = list(two_raters(read_csv(table), answers))
    write_csv(out / "ratings.csv", list(rows[0]), rows)
    subprocess.run([*ELVA, "score", out / "ratings.csv", "--out", out / "results"], check=False)
    run_rsmeval(rsmeval, elva.open_gradebook(out / "results").export("rsmtool"), out)
    # The export took its ratings from the table. Only now does the gradebook get them.
    book = Gradebook.open(out / "results")
    with book.transaction():
        for row in book.rows():
            for rater in RATERS:
                if rating := row.machine.extra[rater]:
                    book.decisions.decide(row.id, rater, rating, blind=True)
    figures = compared(validate(book, GROUPS), out / "rsmtool" / "output")
    print_table(
        ("Measure", "elva", "RSMTool", "Difference"),
        ((name, ours, theirs, f"{abs(ours - theirs):.0e}") for name, ours, theirs in figures),
    )


def two_raters(rows: list[dict[str, str]], count: int) -> Iterator[dict[str, str]]:
    """`count` of `rows`. A second rater takes half, and on a third of those scores at random."""
    chance = random.Random(0)
    for row in chance.sample(rows, count):
        first = str(min(int(row["score"]), 2)) if row["score"] else ""
        second = chance.choice("012") if chance.random() < 1 / 3 else first
        kept = {
            name: row[name] for name in ("student", "school", "wave", "task", "word", "response")
        }
        yield kept | {
            RATERS[0]: first,
            RATERS[1]: second if first and chance.random() < 0.5 else "",
        }


def run_rsmeval(command: Path, export: Path, out: Path) -> None:
    """With the settings that docs/rsmtool.md gives."""
    settings = {
        "experiment_id": "elva",
        "predictions_file": str(export.resolve()),
        "system_score_column": "system",
        "second_human_score_column": "sc2",
        "candidate_column": "candidate",
        "trim_min": 0,
        "trim_max": 2,
        "exclude_zero_scores": False,
        "flag_column": {"machine_status": ["scored"]},
        "subgroups": GROUPS,
    }
    (out / "rsmeval.json").write_text(json.dumps(settings))
    # Its report is a notebook, which must find the Python beside the command.
    path = f"{command.absolute().parent}{os.pathsep}{os.environ['PATH']}"
    arguments: list[str | Path] = [command, "run", out / "rsmeval.json", out / "rsmtool"]
    subprocess.run(arguments, check=True, env=os.environ | {"PATH": path})


def compared(found: Validation, output: Path) -> Iterator[tuple[str, float, float]]:
    """Each measure, as elva `found` it and as RSMTool wrote it in `output`."""

    def theirs(name: str) -> dict[str, dict[str, float]]:
        lines = (list(line.items()) for line in read_csv(output / f"elva_{name}.csv"))
        return {label: {k: float(v or "nan") for k, v in rest} for (_, label), *rest in lines}

    ours, raw, (people,) = found.overall, theirs("eval")["raw"], theirs("consistency").values()
    pair, double = found.pairs[0], found.double
    assert double and pair.second
    yield "Answers", ours.n, int(raw["N"])
    yield "QWK", ours.qwk.value, raw["wtkappa"]
    yield "Exact agreement", ours.exact, raw["exact_agr"] / 100
    yield "Adjacent agreement", ours.adjacent, raw["adj_agr"] / 100
    yield "r", ours.r, raw["corr"]
    yield "SMD", ours.smd.value, raw["SMD"]
    unpooled = (ours.machine_mean - ours.human_mean) / ours.human_sd
    yield "SMD, over the raters' deviation alone", unpooled, raw["SMD"]
    yield "Answers with two ratings", double.n, int(people["N"])
    yield "QWK between raters", double.human.value, people["wtkappa"]
    yield "SMD between raters", pair.smd, people["SMD"]
    yield "PRMSE", double.prmse.value, theirs("true_score_eval")["raw"]["PRMSE true"]
    reported = theirs("degradation")["raw"]["wtkappa"]
    yield "Degradation", double.degradation.value, reported
    yield "QWK less QWK between raters", ours.qwk.value - double.human.value, reported
    for column in GROUPS:
        by_group = theirs(f"eval_by_{column}")
        for group in found.by[column].groups:
            line = by_group[group.name]
            yield f"QWK, {column} {group.name}", group.qwk.value, line["wtkappa.raw_trim"]
            yield f"DSM, {column} {group.name}", group.dsm, line["DSM.raw_trim"]


if __name__ == "__main__":
    main()
