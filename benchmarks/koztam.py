"""KOZTAM's recipe and its ablation on real English text, over several splits."""

import csv
import random
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.common import DATA, print_table, read_csv
from elva.training.readability.levelled import read_levelled
from elva.training.readability.levels_evaluation import train_and_test

CLEAR_PASSAGES, CLEAR_LEVELS = 600, 4


def levelled_clear(data: Path, table: Path) -> Path:
    """One passage a source, so that no source is in two parts, in equal levels of difficulty."""
    by_source = {row["source"]: row for row in read_csv(data / "clear.csv")}
    rows = random.Random(0).sample(list(by_source.values()), CLEAR_PASSAGES)
    rows.sort(key=lambda row: -float(row["easiness"]))
    with table.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(("text", "level", "category"))
        for place, row in enumerate(rows):
            writer.writerow((row["text"], 1 + place * CLEAR_LEVELS // len(rows), row["category"]))
    return table


def report(name: str, table: Path, encoder: str | None, splits: int) -> None:
    results = [
        train_and_test(read_levelled([table], seed), encoder, {}, "auto", seed, ablate=True)[1]
        for seed in range(splits)
    ]
    variants = {key: [r["ablation"][key] for r in results] for key in results[0]["ablation"]}
    variants["full, raw thresholds"] = [r | r["raw"] for r in results]
    print(results[0]["method"])
    print_table(
        [name, "MAE", "Exact", "Within one", "Spearman of the score", "MAE by split"],
        (
            [
                variant,
                *(
                    float(np.mean([each[figure] for each in found]))
                    for figure in ("mae", "exact", "within_one", "score_spearman")
                ),
                " ".join(f"{each['mae']:.3f}" for each in found),
            ]
            for variant, found in variants.items()
        ),
    )
    if results[0]["category_accuracy"] is not None:
        print(f"Category accuracy: {np.mean([r['category_accuracy'] for r in results]):.3f}\n")


@click.command()
@click.argument("data", type=DATA)
@click.option("--encoder", help="Instead of BERT-base.")
@click.option("--splits", default=10, help="How many seeds to split and train with.")
def main(data: Path, encoder: str | None, splits: int) -> None:
    """DATA holds onestop.csv and clear.csv."""
    report("OneStopEnglish", data / "onestop.csv", encoder, splits)
    with tempfile.TemporaryDirectory() as folder:
        report("CLEAR", levelled_clear(data, Path(folder, "clear.csv")), encoder, splits)


if __name__ == "__main__":
    main()
