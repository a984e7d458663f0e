"""Why a passage got its grade, in the words that the terminal, the app and the printout share."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from elva.records import Passage
from elva.scoring.readability.grader import Grader
from elva.scoring.readability.norms import Usual, norms
from elva.scoring.readability.profile import Profile, profile

LANGUAGES = {"en": "English", "tr": "Turkish"}
SEVERAL_GRADES = 3
# Ateşman and Çetinkaya-Uzun give a score, and not a grade.
_FORMULAS = {"flesch_kincaid": "Flesch-Kincaid", "bezirci_yilmaz": "Bezirci-Yılmaz"}


@dataclass(frozen=True)
class Comparison:
    """One measure of a passage. `usual` and `verdict` are empty where there is no norm."""

    name: str
    value: str
    usual: str
    verdict: str

    def __str__(self) -> str:
        return f"{self.name}: {self.value}" + (self.usual and f", {self.verdict} ({self.usual})")


@dataclass(frozen=True)
class Why:
    """What can be said about `passage`, which `grader` graded `grade`."""

    passage: Passage
    grader: Grader
    grade: int
    difficulty: float

    @classmethod
    def of(cls, passage: Passage, grader: Grader) -> Self:
        assert passage.grade is not None and passage.difficulty is not None
        return cls(passage, grader, passage.grade, passage.difficulty)

    @cached_property
    def profile(self) -> Profile:
        return profile(self.passage.text, self.passage.language)

    @property
    def language(self) -> str:
        return LANGUAGES[self.passage.language]

    @property
    def likely(self) -> tuple[int, int] | None:
        """The lowest and highest likely grades. None if this grader's error was never measured."""
        if self._is_published:
            return max(self.grade - 1, 1), min(self.grade + 1, self.grader.grade(math.inf))
        if self.grader.name != "builtin":
            return None
        error = norms().error(self.passage.language, len(self.profile.words))
        low, high = (self.grader.grade(self.difficulty + step) for step in (-error, error))
        return low, high

    @property
    def range(self) -> str:
        """`3 to 6`, or empty."""
        if not self.likely:
            return ""
        low, high = self.likely
        return str(low) if low == high else f"{low} to {high}"

    @property
    def how_likely(self) -> str:
        """How often such a range holds."""
        if self._is_published:
            return "96% of the time on KOZTAM's own synthetic texts, by its model card"
        return "about two times in three"

    @property
    def usual(self) -> Usual | None:
        if not self._has_school_grades:
            return None
        return norms().usual_for(self.passage.language, self.grade)

    @property
    def comparisons(self) -> list[Comparison]:
        usual, found = self.usual, self.profile
        length, rare = (usual.sentence_length, usual.rare_percent) if usual else (None, None)
        return [
            _compared(
                "Sentence length", found.sentence_length, " words", length, "shorter", "longer"
            ),
            _compared("Rare words", found.rare_percent, "%", rare, "fewer", "more"),
        ]

    @property
    def basis(self) -> str:
        """What `usual` rests on, or why there is none."""
        if usual := self.usual:
            grades = f"grades {usual.first} to {usual.last}"
            grades = f"grade {usual.first}" if usual.first == usual.last else grades
            return f"Usual for {grades} is the middle half of {usual.texts:,} {usual.source}."
        if not self._has_school_grades:
            return "This model's levels are its own, so elva cannot say what is usual for them."
        return f"elva has no {self.language} texts of grade {self.grade} to say what is usual."

    @property
    def cautions(self) -> list[str]:
        unmeasured = [] if self.likely else ["No likely range: elva has not measured this model."]
        return [*self.passage.reasons, *self._disagreements, *unmeasured]

    @property
    def _is_published(self) -> bool:
        return self.grader.name == "koztam" and self.passage.language == "tr"

    @property
    def _has_school_grades(self) -> bool:
        return not self.grader.name.startswith("trained")

    @property
    def _disagreements(self) -> list[str]:
        if not self._has_school_grades:
            return []
        # A formula's 18 is no quarrel with the top grade, nor its -2 with the first.
        lowest, highest = self.grader.grade(-math.inf), self.grader.grade(math.inf)
        values = self.passage.formulas
        grades = {
            name: max(lowest, round(values[k])) for k, name in _FORMULAS.items() if k in values
        }
        return [
            f"{name} disagrees: it gives grade {min(grade, highest)}"
            f"{' or above' * (grade > highest)}. It counts only the length of words and sentences, "
            "so read the passage before you rely on either."
            for name, grade in grades.items()
            if abs(min(grade, highest) - self.grade) >= SEVERAL_GRADES
        ]


def _compared(
    name: str, value: float, unit: str, usual: tuple[float, float] | None, under: str, over: str
) -> Comparison:
    shown = round(value)
    if not usual:
        return Comparison(name, f"{shown}{unit}", "", "")
    low, high = map(round, usual)  # compared as shown, so that the verdict matches the figures
    verdict = f"{under if shown < low else over} than usual"
    verdict = "as usual" if low <= shown <= high else verdict
    return Comparison(name, f"{shown}{unit}", f"{low} to {high}{unit}", verdict)
