"""`elva grade` from a cold start, beside an older release of itself."""

import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.common import DATA, measure, print_table, read_csv
from elva.tables import write_csv


def cold_run(python: str, checkout: Path, texts: list[str]) -> tuple[float, float, float]:
    """Seconds, peak gigabytes and processor seconds, in a new process with empty caches."""
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
        write_csv(scratch / "passages.csv", ["id", "text"], rows)
        places = {"PYTHONPATH": str(checkout.resolve()), "ELVA_HOME": str(scratch / "home")}
        # -P keeps the current folder's elva off the path.
        command = [python, "-P", "-m", "elva", "grade", str(scratch / "passages.csv")]
        before = sum(os.times()[2:4])
        cost = measure([*command, "--out", temporary], os.environ | places)
        written = scratch / "grades.csv"
        if not written.exists() or [r["status"] for r in read_csv(written)] != ["graded"] * len(
            rows
        ):
            raise click.ClickException(f"The elva in {checkout} did not grade every passage.")
    return *cost, sum(os.times()[2:4]) - before


@click.command()
@click.argument("data", type=DATA)
@click.argument("older", type=DATA)
@click.option("--python", default=sys.executable, help="One with OLDER's dependencies.")
@click.option("--passages", default=200, help="How many to draw.")
@click.option("--rounds", default=3, help="How often each is run, in turn. The median counts.")
def main(data: Path, older: Path, python: str, passages: int, rounds: int) -> None:
    """DATA holds clear.csv. OLDER is a checkout of the release to compare with."""
    if not (older / "elva" / "__main__.py").exists():
        raise click.BadParameter("This is not a checkout of elva.", param_hint="OLDER")
    texts = [row["text"] for row in random.Random(0).sample(read_csv(data / "clear.csv"), passages)]
    versions = {"Older": (python, older), "This": (sys.executable, Path(__file__).parent.parent)}
    for version in versions.values():
        cold_run(*version, texts[:1])  # so that no download is timed
    runs = [[cold_run(*version, texts) for version in versions.values()] for _ in range(rounds)]
    costs = [
        [statistics.median(values) for values in zip(*each, strict=True)]
        for each in zip(*runs, strict=True)
    ]
    print_table(
        ["", "Seconds", "Speed", "Processor seconds", "Peak GB"],
        (
            [name, f"{seconds:.1f}", f"{costs[0][0] / seconds:.1f}×", f"{cpu:.1f}", f"{gb:.2f}"]
            for name, (seconds, gb, cpu) in zip(versions, costs, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
