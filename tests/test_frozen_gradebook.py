"""A format-2 folder, frozen as it was first written, opens whole wherever it is put."""

import shutil
from pathlib import Path

import pytest
from gradebooks import book, row, score
from support import ROOT, scores

from elva.doubts import UNSURE
from elva.store.gradebook import Gradebook
from elva.words.items import Sample

FROZEN = ROOT / "tests" / "format-2" / "results"


@pytest.fixture(autouse=True)
def copied(in_temporary_folder):
    shutil.copytree(FROZEN, "out")


def test_it_gives_the_scores_that_it_was_frozen_with(elva):
    Path("out/scores.csv").unlink()
    elva("report", "out")
    frozen = scores(FROZEN)
    assert [{name: cells[name] for name in frozen[0]} for cells in scores("out")] == frozen
    assert [(r["class"], r["student"], r["wave"], r["word"], r["score"]) for r in frozen] == [
        ("2A", "02", "Fall", "hero", "0"),
        ("2A", "Sample A", "Fall", "hero", "1"),
        ("2B", "01", "Fall", "hero", "0"),
        ("2A", "Sample A", "Spring", "hero", "2"),
        ("2A", "Sample A", "Spring", "bark", "2"),
        ("2B", "01", "Spring", "bark", ""),
    ]


def test_every_raters_decision_and_the_correction_are_there():
    assert [
        (d.reviewer, d.verdict or d.transcript, d.blind, d.accepted, applies)
        for _, d, applies in book().decisions.listing()
    ] == [
        ("Rater A", "2", False, False, True),
        ("Rater B", "1", False, False, True),
        ("Rater A", "0", True, False, True),
        ("Rater B", "a dog's noise", False, False, True),
        ("Rater A", "2", False, True, True),
    ]
    corrected = row("Sample A", "bark")
    assert (corrected.original.text, corrected.original.reasons) == ("a dock's noise", (UNSURE,))
    assert book().decisions.undo("Rater B")[0].score == 0


def test_its_rounds_words_absences_and_recording_are_there():
    rounds = book().rounds.all()
    assert [(r.classroom, r.name, r.date, r.words) for r in rounds] == [
        ("2A", "Fall", "2025-09-21", ("hero",)),
        ("2A", "Spring", "2026-04-13", ("hero", "bark")),
        ("2B", "Fall", "2025-09-22", ("hero",)),
        ("2B", "Spring", "2026-04-14", ("bark",)),
    ]
    bark = book().rounds.items(rounds[1].id)["bark"]
    assert bark.samples == (Sample("definition", "woof", 1),)
    assert book().rounds.word_lists() == {"Unit 2": {"bark": bark}}
    assert book().rounds.absent(rounds[1].id) == {book().roster.find("02").id}
    assert book().settings()["learning"] is False
    (waiting,) = book().answers.waiting()
    recording = Path(waiting.machine.audio.path)
    assert recording.is_relative_to(Path("out").resolve()) and recording.is_file()


def test_it_restores_what_was_replaced_and_takes_a_round_under_a_former_id(elva):
    elva("restore", "out", 1)
    assert row("Sample A", "hero", wave="Fall").machine.text == "a cape"
    score("t.csv", [("01", "hero", "def", "a helper")], classroom="2A", wave="June", add=True)
    assert row("Sample A", "hero", wave="June").score == 1


def test_a_new_gradebook_has_the_same_tables():
    """A change to the schema needs a new format, and an upgrade from this one."""
    layout = "SELECT name, sql FROM sqlite_master ORDER BY name"
    new, frozen = (each.db.all(layout) for each in (Gradebook.open("new", create=True), book()))
    assert list(map(tuple, new)) == list(map(tuple, frozen))
