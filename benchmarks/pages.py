"""How often a passage keeps its grade in the forms in which teachers have it."""

import random
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.common import DATA, print_table, read_csv
from benchmarks.page_forms import TEXT_FORMS, chromium_pdf, reportlab_pdf
from elva import Passage, grading_pipeline
from elva.intake.passages import read_document
from elva.metrics import correlation
from elva.scoring.readability import prose
from elva.scoring.readability.formulas import formulas

MOST_WORDS = 170


def every_second(path: Path, start: int) -> list[dict[str, str]]:
    """The rules were written on the even rows, and are measured on the odd ones."""
    return sorted(read_csv(path), key=lambda row: row.get("story", ""))[start::2]


def opening(text: str) -> str:
    """As many whole paragraphs as make a short passage."""
    paragraphs = [line for line in text.splitlines() if line.strip()]
    totals = np.cumsum([len(paragraph.split()) for paragraph in paragraphs])
    return "\n".join(paragraphs[: max(1, int((totals <= MOST_WORDS).sum()))])


def passages(data: Path, start: int, count: int) -> dict[str, list[str]]:
    def drawn(name: str, number: int) -> list[str]:
        rows = every_second(data / f"{name}.csv", start)
        return [opening(r["text"]) for r in random.Random(0).sample(rows, min(number, len(rows)))]

    # CLEAR begins at grade 3, so the readers and the stories stand for younger children.
    quarter = count // 4
    english = drawn("clear", count - 2 * quarter) + drawn("mcguffey", quarter)
    return {"en": english + drawn("storybooks-en", quarter), "tr": drawn("storybooks-tr", count)}


def grades(contents: Sequence[str | bytes], language: str) -> list[Passage]:
    """Each is read from a file, and told its language, so that a form is all that differs."""
    with tempfile.TemporaryDirectory() as folder:
        read = []
        for content in contents:
            path = Path(folder, "passage.txt" if isinstance(content, str) else "passage.pdf")
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            read.append(read_document(path, path.name))
    return list(grading_pipeline(model="builtin", language=language).run(read))


def kept(clean: Sequence[Passage], changed: Sequence[Passage]) -> list[int]:
    """How many have the same grade, and how many are within one. No grade is a miss."""
    gaps = [
        abs(a.grade - b.grade) for a, b in zip(clean, changed, strict=True) if a.grade and b.grade
    ]
    return [sum(gap == 0 for gap in gaps), sum(gap <= 1 for gap in gaps)]


def kincaid_row(rows: Sequence[dict[str, str]]) -> list[int | float]:
    ours = np.array([formulas(prose.tidy(row["text"]), "en")["flesch_kincaid"] for row in rows])
    theirs = np.array([float(row["flesch_kincaid"]) for row in rows])
    gaps = ours - theirs
    return [len(rows), correlation(ours, theirs), float(abs(gaps).mean()), float(gaps.mean())]


@click.command()
@click.argument("data", type=DATA)
@click.option("--count", default=40, help="Passages a language.")
@click.option("--seen", is_flag=True, help="Use the texts on which the rules were written.")
def main(data: Path, count: int, seen: bool) -> None:
    """DATA holds clear.csv, mcguffey.csv and storybooks-{en,tr}.csv."""
    start = 0 if seen else 1
    texts = passages(data, start, count)
    clean = {language: grades(texts[language], language) for language in texts}

    def row(name: str, make: Callable[[str, str], str | bytes]) -> list[str | int]:
        made = {k: grades([make(text, k) for text in texts[k]], k) for k in texts}
        return [name, *(n for k in texts for n in kept(clean[k], made[k]))]

    for language, graded in clean.items():
        print(f"Clean grades, {language}: {sorted(passage.grade or 0 for passage in graded)}\n")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        forms: dict[str, Callable[[str, str], str | bytes]] = {
            **TEXT_FORMS,
            "PDF from Chromium, one column": partial(chromium_pdf, page, columns=1),
            "PDF from Chromium, two columns": partial(chromium_pdf, page),
            "PDF from ReportLab, two columns written across": reportlab_pdf,
        }
        print_table(
            ["Form", "English: same", "Within one", "Turkish: same", "Within one"],
            (row(name, make) for name, make in forms.items()),
        )
    print_table(
        ["Flesch-Kincaid against CLEAR's: texts", "Pearson r", "Mean gap", "Mean signed gap"],
        [kincaid_row(every_second(data / "clear.csv", start))],
    )


if __name__ == "__main__":
    main()
