"""Slips that a teacher makes over a year, and how each is put right."""

import json
import shutil
from pathlib import Path

import pytest
from gradebooks import (
    ANA,
    BEN,
    OTHERS,
    CountWords,
    book,
    children,
    decide,
    decided,
    row,
    score,
    spoken,
    store,
)
from support import HEADER, ROOT, scores, write_table

from elva.pipelines.learning import Learner

pytestmark = pytest.mark.usefixtures("own_home")


def rounds():
    return [(r.classroom, r.name, len(book().rows(round_id=r.id))) for r in book().rounds.all()]


def test_versions_are_numbered_from_one_without_gaps():
    for rows in (ANA, ANA, BEN, BEN, OTHERS):
        score("t.csv", rows)
    assert [version.number for version in book().versions.all()] == [1, 2]


def test_a_round_that_is_added_twice_is_noted_and_can_be_taken_out(elva):
    score("t.csv", ANA + BEN, wave="psot")
    decide("01", "hero", "0")
    notes = score("t.csv", wave="post", add=True).notes
    assert "in the round 'post' are also in the round 'psot'" in notes[-1]
    elva("class", "round", "out", "psot", "--name", "Post", status=2)
    elva("class", "round", "out", "post", "--remove", "--name", "x", status=2)
    assert "elva restore out 1" in elva("class", "round", "out", "post", "--remove").stdout
    elva("class", "round", "out", "psot", "--name", "post")
    assert (rounds(), decided()) == ([("", "post", 4)], [("", "01", "post", "hero", "0")])
    elva("restore", "out", 1)
    assert (len(rounds()), len(scores("out"))) == (2, 8)


def test_a_round_that_is_added_again_in_another_case_is_the_same_round():
    score("sept.csv", ANA, wave="sept")
    score("oct.csv", ANA + BEN, wave="oct", add=True)
    decide("02", "hero", "0")
    score("oct.csv", OTHERS + BEN, wave="Oct", add=True)
    assert rounds() == [("", "sept", 2), ("", "oct", 4)]
    assert decided() == [("", "02", "oct", "hero", "0")]


def test_a_few_answers_that_are_alike_by_chance_are_not_noted():
    score("a.csv", ANA, classroom="A")
    assert score("b.csv", ANA, classroom="B", add=True).notes == []
    store([spoken("01", "hero", "x", classroom="C")], "c", add=True)
    (note,) = store([spoken("01", "hero", "x", classroom="D")], "d", add=True).notes
    assert "are also in" in note


def test_a_table_that_is_filled_in_anew_each_month_takes_nothing_from_the_last():
    score("t.csv", ANA + BEN, date="2025-09-21")
    decide("01", "hero", "0")
    score("t.csv", OTHERS + BEN[1:], date="2025-10-05", add=True)
    assert rounds() == [("", "", 4), ("", "2025-10-05", 3)]
    assert score("t.csv", date="2025-10-05", add=True).replaced is None
    assert rounds() == [("", "", 4), ("", "2025-10-05", 3)]
    assert decided() == [("", "01", "", "hero", "0")]


def test_another_file_with_the_same_ids_is_not_taken_for_the_same_children(elva):
    score("lee.csv", ANA + BEN, wave="pre")
    decide("01", "hero", "0")
    assert "as the class 'lee'" in score("diaz.csv", OTHERS, wave="pre").notes[0]
    assert children() == [("", "01")]
    elva("restore", "out", 1, "--add")
    assert children() == [("", "01"), ("lee", "01"), ("lee", "02")]
    assert decided() == [("lee", "01", "pre", "hero", "0")]
    assert "more than one 01" in elva("forget", "01", "--yes", status=2).stderr


def test_a_later_round_scored_without_add_is_still_the_same_children(elva):
    score("pre.csv", ANA, wave="pre")
    score("post.csv", OTHERS, wave="post")
    elva("restore", "out", 1, "--add")
    assert (children(), rounds()) == ([("", "01")], [("", "pre", 2), ("", "post", 2)])


def test_a_name_that_only_replaced_results_use_is_free(elva):
    score("a.csv", ANA + BEN, classroom="A")
    score("a.csv", BEN, classroom="A")
    elva("child", "rename", "out", "02", "01")
    elva("restore", "out", 1)
    assert children() == [("A", "01"), ("A", "01 (replaced 1)")]
    score("b.csv", OTHERS, classroom="B")
    elva("class", "rename", "out", "B", "A")
    score("c.csv", ANA, classroom="C", add=True)
    assert "already a class 'A'" in elva("class", "rename", "out", "C", "a", status=2).stderr


def test_a_child_is_found_as_her_files_spell_her(elva):
    store([spoken("Ana", "hero", "x", wave="pre"), spoken("ana", "hero", "y", wave="post")], "in")
    elva("child", "rename", "out", "ANA", "Anna")
    assert "2 answers" in elva("forget", "ana").stdout
    assert scores("out") == []


def test_two_children_whom_a_name_could_mean_are_not_guessed_between(elva):
    store([spoken("Ana", "hero", "x"), spoken("ana", "hero", "y")], "in")
    assert "'Ana' or 'ana'" in elva("child", "rename", "out", "ANA", "Anna", status=2).stderr
    elva("forget", "ana")
    assert children() == [("", "Ana")]


def test_forgetting_an_id_names_the_one_that_it_was_corrected_to(elva):
    score("t.csv", ANA + BEN)
    score("t.csv", [("10", *answer[1:]) for answer in ANA] + BEN)
    assert "same child:\n  10, in " in elva("forget", "01").stdout
    assert children() == [("", "02"), ("", "10")]


def test_a_renamed_table_is_told_where_its_decisions_are(elva):
    write_table("old.csv", HEADER, ("01", "hero", "def", "DK"), ("02", "hero", "def", "NR"))
    elva("score", "old.csv")
    old = book("old-results")
    old.decisions.decide(old.rows()[0].id, "ann", "1")
    write_table("other.csv", HEADER, ("01", "hero", "def", "DK"))
    assert "--out" not in elva("score", "other.csv").stderr
    Path("old.csv").rename("new.csv")
    assert "score again with --out old-results" in elva("score", "new.csv").stderr
    elva("score", "new.csv", "--out", "old-results")
    assert [r["human_score"] for r in scores("old-results")] == ["1", ""]


@pytest.mark.parametrize("district, expected", [(4, [0, 0]), (3, [0, 1])])
def test_learning_in_a_district_keeps_to_the_class_at_hand(monkeypatch, district, expected):
    monkeypatch.setattr("elva.pipelines.learning.DISTRICT", district)
    for room in "AB":
        score(f"{room}.csv", [ANA[0], ("02", *ANA[0][1:])], classroom=room, add=True)
    decide("01", "hero", "0", classroom="A")
    Learner(book(), CountWords()).learn_for([row("01", "hero", "A").machine])
    assert [row("02", "hero", room).score for room in "AB"] == expected


def test_an_upgrade_asks_about_names_that_are_alike(elva):
    run = shutil.copytree(ROOT / "tests/format-1/results", Path("out")) / "run.json"
    content = json.loads(run.read_text(encoding="utf-8"))
    content["responses"][2]["student"] = "2"
    run.write_text(json.dumps(content))
    assert "Are '2' and '002' the same child?" in elva("report", "out").stderr
    assert len(children()) == 3
