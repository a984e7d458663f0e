"""Whether the built-in scorer reads meaning, or only the topic."""

from collections import defaultdict
from pathlib import Path

import click

from benchmarks.common import DATA, print_table, read_csv
from elva import Response, scoring_pipeline


@click.command()
@click.argument("cases", type=DATA, default=Path(__file__).with_suffix(".csv"))
@click.option("--model", help="A scorer's folder.  [default: built in]")
@click.option("--show", is_flag=True, help="List the cases that went wrong.")
def main(cases: Path, model: str | None, show: bool) -> None:
    """CASES has the columns word, task, response, right and kind."""
    rows, kinds = read_csv(cases), defaultdict(list)
    typed = (Response(word=r["word"], task=r["task"], transcript=r["response"]) for r in rows)
    for row, answer in zip(rows, scoring_pipeline(model=model).run(typed), strict=True):
        deserved = row["right"] not in ("0", "DK")
        kinds["Right" if deserved else "Wrong", row["kind"]].append(answer)
        if show and bool(answer.score) != deserved and (deserved or not answer.needs_review):
            print(answer.word, answer.status, answer.score, answer.needs_review, answer.transcript)
    table = []
    for (verdict, kind), answers in sorted(kinds.items()):
        ends = [(bool(a.score), a.needs_review) for a in answers if a.score is not None]
        counts = (ends.count((credit, flag)) for credit in (True, False) for flag in (False, True))
        table.append([f"{verdict}: {kind}", len(answers), *counts, len(answers) - len(ends)])
    print_table(["", "Cases", "Credit", "Credit, flagged", "0", "0, flagged", "No score"], table)


if __name__ == "__main__":
    main()
