"""Why a passage got its grade, and what it holds for a class. Only the last tests need a model."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLES, read_csv

from elva import Passage
from elva.reports.class_passages import ClassWord, Lesson, fit, suitability
from elva.reports.grades import extremes
from elva.reports.planning import Knows
from elva.reports.why import Why
from elva.scoring.readability import prose
from elva.scoring.readability.attribution import explain
from elva.scoring.readability.graders import load_grader
from elva.scoring.readability.norms import norms
from elva.scoring.readability.profile import profile
from elva.words.items import Item

TEXTS = {p.stem: prose.tidy(p.read_text("utf-8")) for p in (SAMPLES / "passages").glob("*.txt")}
GRADER = load_grader("builtin")


def why(text, grade=4, language="en", grader=GRADER, **formulas):
    cuts = [GRADER.thresholds[0] - 0.2, *GRADER.thresholds, GRADER.thresholds[-1] + 0.2]
    difficulty = (cuts[grade - 1] + cuts[grade]) / 2
    fields = {"grade": grade, "difficulty": difficulty, "formulas": formulas}
    return Why.of(Passage(id="p", text=text, language=language, **fields), grader)


def taught(**missed):
    named = {word.replace("_", " "): count for word, count in missed.items()}
    return {w: ClassWord(Item(w, ("?",)), Counter({Knows.NOT_YET: n})) for w, n in named.items()}


def test_rare_words_leave_out_names_and_everyday_inflections():
    found = profile("Zorblat met Thaddeus. Jurists hoped that the smallest glaciers erupted.", "en")
    assert {w.written for w in found.words if w.is_rare} == {"Jurists", "glaciers", "erupted"}
    assert (found.sentence_length, found.rare_percent) == (5, 30)
    assert set(found.to_teach()) == {"jurist", "glacier", "erupt"}
    assert found.hardest_sentences()[0].text.startswith("Jurists")


def test_a_word_that_keeps_coming_back_is_taught_first_and_a_typo_never():
    text = "A glacier is slow. We saw a jurist by the glacier. Glaciers are cold and wihte."
    assert profile(text, "en").to_teach() == ["glacier", "jurist"]


def test_turkish_endings_do_not_make_a_word_rare():
    found = profile("Kedilerimizden biri Ayşe'nin ağacına tırmanıp uyudu. Erozyon arttı.", "tr")
    assert [word.written for word in found.words if word.is_rare] == ["Erozyon"]


@given(st.text("ab İı'.!-3<é\n", max_size=40), st.sampled_from(["en", "tr"]))
def test_marking_a_sentence_keeps_all_of_it(text, language):
    for sentence in profile(prose.tidy(f"The {text}"), language).sentences:
        assert "".join(piece for piece, _ in sentence.pieces) == sentence.text


def test_measures_are_set_against_the_grade_where_there_is_data():
    assert [c.verdict for c in why(TEXTS["en-institutions"], 2).comparisons] == [
        "longer than usual",
        "more than usual",
    ]
    assert why(TEXTS["en-my-cat"], 12).comparisons[0].verdict == "shorter than usual"
    assert all(norms().usual_for("en", grade).texts >= 30 for grade in range(1, 13))
    assert "storybooks" in why(TEXTS["tr-kedim"], 2, "tr").basis
    beyond = why(TEXTS["tr-erozyon"], 8, "tr")
    assert "no Turkish texts of grade 8" in beyond.basis and not beyond.comparisons[0].usual


def test_the_range_is_wider_for_a_short_text_and_absent_for_an_unmeasured_model():
    low, high = why(" ".join(TEXTS[name] for name in TEXTS if name < "t"), 6).likely
    short = why("The cat sat on the mat and then it went to bed.", 6).likely
    assert short[0] <= low < 6 < high <= short[1] and short != (low, high)
    own = why(TEXTS["en-my-cat"], 2, grader=replace(GRADER, name="trained (x)"), flesch_kincaid=9)
    assert (own.likely, own.usual, len(own.cautions)) == (None, None, 1)


def test_koztam_gets_its_cards_range_only_for_turkish():
    published = replace(GRADER, name="koztam")
    ranges = [why(TEXTS["tr-kedim"], grade, "tr", published) for grade in (1, 4)]
    assert [each.range for each in ranges] == ["1 to 2", "3 to 5"]
    assert "synthetic" in ranges[0].how_likely
    assert why(TEXTS["en-my-cat"], grader=published).likely is None


@pytest.mark.parametrize(
    ("grade", "formula", "disagrees"),
    [(4, 7.2, True), (4, 6.2, False), (12, 19, False), (1, -3, False)],
)
def test_a_formula_that_is_several_grades_off_is_named(grade, formula, disagrees):
    for name, shown in (("flesch_kincaid", "Flesch-Kincaid"), ("bezirci_yilmaz", "Bezirci")):
        cautions = why(TEXTS["en-my-cat"], grade, **{name: formula}).cautions
        assert [shown in caution for caution in cautions] == [True] * disagrees


def test_a_class_word_is_found_in_any_inflection_and_not_inside_another():
    text = "The leaves froze in the rain forests. She was hoping for the hero's cart, a part of it."
    words = taught(leaf=0, freeze=2, rain_forest=1, hero=0, hop=9, car=9, apart=9)
    used = {word.item.word: word.written for word in fit(Lesson(why(text), []), words, None).used}
    assert used == {
        "freeze": "froze",
        "rain forest": "rain forests",
        "leaf": "leaves",
        "hero": "hero's",
    }
    assert not fit(Lesson.of(why("At ve top burada.", language="tr")), taught(top=1), None).used


def test_bank_words_leave_out_what_the_class_has_had_or_outgrown():
    def offered(grade):
        return fit(Lesson.of(why(TEXTS["en-volcanoes"])), taught(erupt=0), grade).to_teach

    assert "magma" in [sense.word for sense in offered(1)[:3]]
    assert "erupt" not in [sense.word for sense in offered(1)]
    assert "K-1" in {s.grades for s in offered(1)} and {s.grades for s in offered(7)} == {"4-5"}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Bees and ants live together in colonies.", "animal"),
        ("The king of England ruled his colonies across the sea.", "country"),
    ],
)
def test_a_bank_word_is_shown_in_the_sense_that_the_passage_uses(text, meant):
    (colony,) = [sense for sense in Lesson.of(why(text)).in_bank if sense.word == "colony"]
    assert meant in colony.definitions[0]


def test_passages_rank_by_grade_and_then_by_misses():
    words = taught(erupt=5, hero=1)
    passages = [why("A hero erupts.", 9), why("A cat.", 3), why("A hero.", 2), why("It erupts.", 4)]

    def order(grade):
        fits = [fit(Lesson(each, []), words, grade) for each in passages]
        return [each.why.grade for each in sorted(fits, key=lambda f: suitability(f, grade))]

    assert (order(3), order(None)) == ([4, 2, 3, 9], [9, 4, 2, 3])


def test_the_command_says_why_in_the_terminal_the_table_and_the_page(elva):
    Path("<i>.txt").write_text(TEXTS["tr-erozyon"].replace("gibi", "<b>gibi</b>"), "utf-8")
    Path("short.txt").write_text("A cat.")
    said = elva("grade", "<i>.txt", "short.txt", "--model", "builtin", "--out", "out", status=1)
    page, (row, failed) = Path("out/grades.html").read_text("utf-8"), read_csv("out/grades.csv")
    assert int(row["likely_from"]) < int(row["grade"]) <= int(row["likely_to"])
    assert "erozyon" in row["teach_first"] and failed["likely_from"] == ""
    for shown in (said.stdout, page):
        assert f"{row['likely_from']} to {row['likely_to']}" in shown
        assert row["teach_first"] in shown and "Hardest sentences" in shown and "needs 10" in shown
    assert "<i>" not in page and "<b>gibi" not in page


def test_attributions_blame_the_hard_words_and_never_the_commonest():
    text = "The cat is in the box with me, and the jurists abolish the statute."
    found = explain(GRADER, text, "en", steps=8)
    assert set(extremes(found, 3)[0]) == {"jurists", "abolish", "statute"}
    assert {value for word, value in found.words if word in ("is", "in", "me,")} == {0}
    assert found.baseline < found.difficulty and found.converged
