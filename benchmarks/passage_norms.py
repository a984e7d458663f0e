"""Measure what is usual for each grade, and the error behind a grade's likely range."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import msgspec
import numpy as np

from benchmarks.common import DATA, print_table, read_csv
from benchmarks.readability import ERROR, ERROR_WORDS
from elva import Passage, grading_pipeline
from elva.records import Floats
from elva.scoring.bundle import SHIPPED
from elva.scoring.readability import norms, prose
from elva.scoring.readability.graders import load_grader
from elva.scoring.readability.profile import Profile, profile

Rows = list[dict[str, str]]
EARLY_GRADES = 3  # CLEAR was gathered for grades 3 to 12, so its easiest are no first readers


def profiles(texts: Iterable[str], language: str) -> list[Profile]:
    return [profile(prose.tidy(text, language), language) for text in texts]


def usual(first: int, last: int, source: str, found: Sequence[Profile]) -> norms.Usual:
    measures = [(each.sentence_length, each.rare_percent) for each in found]
    length, rare = np.percentile(measures, (25, 75), axis=0).T.round(1).tolist()
    return norms.Usual(first, last, source, len(found), tuple(length), tuple(rare))


def usual_in_english(clear: Rows, mcguffey: Rows) -> list[norms.Usual]:
    grader, texts = load_grader("builtin"), defaultdict(list)
    for row in mcguffey:
        if (grade := int(row["reader"])) <= EARLY_GRADES:
            texts[grade, "lessons in McGuffey's Readers"].append(row["text"])
    for row in clear:
        if (grade := grader.grade(-float(row["easiness"]))) > EARLY_GRADES:
            texts[grade, "passages that teachers rated as this hard"].append(row["text"])
    return [usual(g, g, source, profiles(texts[g, source], "en")) for g, source in sorted(texts)]


def difficulties(texts: Iterable[str], language: str) -> Floats:
    pipeline = grading_pipeline(model="builtin", language=language)
    graded = pipeline.run(Passage(id="", text=text) for text in texts)
    return np.array([np.nan if p.difficulty is None else p.difficulty for p in graded])


def opening(text: str, words: int, language: str = "en") -> str:
    """The first sentences of `text`, of up to `words` words, as the grader reads them."""
    return prose.windows(prose.without_repeats(prose.tidy(text, language)), words)[0]


def within(differences: Floats) -> float:
    return round(float(np.nanquantile(abs(differences), 2 / 3)), 3)


def errors(stories: dict[str, Rows]) -> dict[str, dict[int, float]]:
    """The held-out errors that training measured, and for Turkish that of translation too."""
    manifest = json.loads((SHIPPED / "readability" / "manifest.json").read_text())
    english = {n: round(manifest["validation"][ERROR.format(n)], 3) for n in ERROR_WORDS}
    original, translated = (difficulties((r["text"] for r in stories[k]), k) for k in ("en", "tr"))
    gap = within(translated - original)
    print(f"Two in three Turkish stories are within {gap} of their originals.\n")
    return {"en": english, "tr": {n: round(math.hypot(e, gap), 3) for n, e in english.items()}}


@click.command()
@click.argument("data", type=DATA)
@click.option("--save", is_flag=True, help="Replace the norms that elva ships.")
def main(data: Path, save: bool) -> None:
    """DATA holds clear.csv, mcguffey.csv and storybooks-{en,tr}.csv."""
    clear = read_csv(data / "clear.csv")
    stories = {
        language: sorted(read_csv(data / f"storybooks-{language}.csv"), key=lambda r: r["story"])
        for language in ("en", "tr")
    }
    early = (row["text"] for row in stories["tr"] if int(row["level"]) <= EARLY_GRADES)
    bands = {
        "en": usual_in_english(clear, read_csv(data / "mcguffey.csv")),
        "tr": [usual(1, EARLY_GRADES, "translated storybooks", profiles(early, "tr"))],
    }
    found = norms.Norms(bands, errors(stories))
    print_table(
        ["Language", "Grades", "Texts", "Words a sentence", "Rare words, %"],
        (
            [language, (u.first, u.last), u.texts, u.sentence_length, u.rare_percent]
            for language in bands
            for u in bands[language]
        ),
    )
    print_table(
        ["Language", "Words", "Error"],
        ([language, *pair] for language in bands for pair in found.errors[language].items()),
    )
    if save:
        norms.FILE.write_bytes(msgspec.json.format(msgspec.json.encode(found), indent=1) + b"\n")


if __name__ == "__main__":
    main()
