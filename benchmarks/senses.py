"""How often a teacher's definition picks the right sense of the bank.

senses.csv is model-written and model-labelled, and nothing was tuned on it. Sense 0 is one that
the bank lacks.
"""

from collections import Counter
from pathlib import Path

from benchmarks.common import read_csv
from elva.intake.senses import by_words, pick
from elva.words.bank import senses_of


def main() -> None:
    rows = read_csv(Path(__file__).with_name("senses.csv"))
    questions = [(row["definition"], senses_of(row["word"])) for row in rows]
    outcomes = {"in the bank": Counter[str](), "not in the bank": Counter[str]()}
    for row, (_, senses), picked in zip(rows, questions, pick(questions), strict=True):
        right = senses[int(row["sense"]) - 1 : int(row["sense"])] if row["sense"] != "0" else ()
        outcome = "right" if picked == right else "a wrong sense" if picked else "no sense"
        outcomes["in the bank" if right else "not in the bank"][outcome] += 1
    for group, counts in outcomes.items():
        print(f"{counts.total()} definitions of a sense {group}: {dict(counts.most_common())}")
    print(f"{sum(by_words(*q) is not None for q in questions)} were settled without the encoder")


if __name__ == "__main__":
    main()
