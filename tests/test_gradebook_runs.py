"""Scoring again, adding, and bringing back: no child merged, and no decision lost."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from gradebooks import ANA, BEN, OTHERS, book, children, decide, decided, row, score, spoken, store
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import HEADER, read_csv, scores, write_table

from elva import ElvaError, Response
from elva.doubts import CHANGED, DUPLICATE
from elva.words.items import Item


def renamed(rows, **ids):
    return [(ids.get(f"_{r[0]}", r[0]), *r[1:]) for r in rows]


def test_two_classes_each_keep_their_child_01(elva):
    score("a.csv", ANA, classroom="A")
    score("b.csv", OTHERS, classroom="B", add=True)
    decide("01", "hero", "0", classroom="A")
    elva("report", "out")
    assert list(scores("out")[0])[19:23] == ["end", "class", "scored_by", "evidence"]
    assert [(r["class"], r["human_score"]) for r in scores("out") if r["word"] == "hero"] == [
        ("A", "0"),
        ("B", ""),
    ]
    wide, rsmtool = (
        read_csv(elva("export", "out", "--format", layout).stdout.strip())
        for layout in ("wide", "rsmtool")
    )
    assert [(r["Student Data-Student ID"], r["Class"]) for r in wide] == [("01", "A"), ("01", "B")]
    assert {r["candidate"] for r in rsmtool} == {"A/01", "B/01"}
    assert Path(elva("report", "out", "--class", "b").stdout.strip()).name == "report-b.html"


@pytest.mark.parametrize("second", [OTHERS + BEN, ANA + BEN])
@pytest.mark.parametrize("first_folder, second_folder", [("classA", "classB"), ("lee", "diaz")])
def test_a_second_class_replaces_the_first_but_takes_nothing_from_it(
    elva, first_folder, second_folder, second
):
    score(f"{first_folder}/pre.csv", ANA + BEN, wave="pre")
    decide("01", "hero", "0")
    outcome = score(f"{second_folder}/pre.csv", second, wave="pre")
    assert (len(scores("out")), decided()) == (4, [])
    assert [decision.verdict for _, decision in outcome.left_behind] == ["0"]
    assert first_folder in elva("restore", "out").stdout
    elva("restore", "out", outcome.replaced.number, "--add")
    assert (len(scores("out")), len(children())) == (8, 4)
    assert decided() == [(first_folder, "01", "pre", "hero", "0")]


def test_added_classes_and_rounds_find_their_place_by_folder():
    for wave in ("pre", "post"):
        for name, rows in (("lee", ANA), ("diaz", OTHERS)):
            score(f"{name}/{wave}.csv", rows, wave=wave, add=True)
    score("wu/post.csv", ANA, wave="post", add=True)
    assert [(r.classroom, r.name) for r in book().rounds.all()] == [
        *((name, wave) for name in ("lee", "diaz") for wave in ("pre", "post")),
        ("wu", "post"),
    ]
    assert (len(scores("out")), len(children())) == (10, 3)


def test_adding_asks_when_it_cannot_tell_whose_answers_they_are():
    score("one.csv", ANA)
    with pytest.raises(ElvaError, match="--wave NAME, or another class"):
        score("two.csv", OTHERS, add=True)
    score("one.csv", classroom="A")
    score("two.csv", classroom="B", add=True)
    before = book().rows()
    with pytest.raises(ElvaError, match="with --class"):
        score("three.csv", ANA, wave="post", add=True)
    assert book().rows() == before


def test_adding_a_round_keeps_the_rest_and_its_own_words():
    barks = [Item("bark", (meaning,)) for meaning in ("a tree's skin", "a dog's sound")]
    answer = Response(student="01", word="bark", task="definition", transcript="woof")
    for wave, date, item in zip(("one", "two"), ("2025-10-05", "2025-09-21"), barks, strict=True):
        given = [replace(answer, wave=wave, date=date)]
        assert store(given, wave, add=True, items={"bark": item}).replaced is None
    assert [(r.name, r.date) for r in book().rounds.all()] == [
        ("two", "2025-09-21"),
        ("one", "2025-10-05"),
    ]
    assert [item for _, item in book().answers.undecided("bark", "definition")] == barks
    assert len(children()) == 1


def test_adding_one_table_twice_changes_nothing_but_what_was_corrected():
    score("pre.csv", ANA + BEN, wave="pre")
    score("post.csv", ANA + BEN, wave="post", add=True)
    decide("01", "hero", "0", wave="pre")
    before = book().rows()
    assert score("pre.csv", wave="pre", add=True).replaced is None
    assert book().rows() == before
    outcome = score("pre.csv", [("01", "hero", "def", "so brave"), ANA[1]], wave="pre", add=True)
    assert (len(scores("out")), decided()) == (8, [])
    assert row("01", "hero", wave="pre").machine.reasons == (CHANGED,)
    book().versions.restore(outcome.replaced.number)
    assert book().rows() == before


def test_a_second_answer_from_another_file_is_kept_and_flagged():
    score("pre.csv", ANA + BEN + renamed(BEN, _02="03"), wave="pre")
    score("again.csv", [("01", "hero", "def", "a helper")], wave="pre", add=True)
    assert (len(scores("out")), len(children())) == (7, 3)
    assert DUPLICATE in scores("out")[-1]["reason"]


@pytest.mark.parametrize(
    "path, rows, labels, expected",
    [
        ("t.csv", ANA + BEN, {"wave": "pre"}, ("", "01", "pre")),
        ("t.csv", ANA + BEN, {"classroom": "2B"}, ("2B", "01", "")),
        ("t.csv", renamed(ANA + BEN, _01="10"), {}, ("", "10", "")),
        ("t.csv", renamed(ANA + BEN, _01="02", _02="01"), {}, ("", "02", "")),
        ("t.csv", [("03", *ANA[0][1:]), ANA[1], *BEN], {}, ("", "03", "")),
        ("fall.csv", ANA + BEN, {"wave": "fall"}, ("", "01", "fall")),
        ("new/fall.csv", renamed(ANA + BEN, _01="Ana"), {"wave": "fall"}, ("", "Ana", "fall")),
    ],
)
def test_decisions_follow_a_relabelled_table(path, rows, labels, expected):
    score("t.csv", ANA + BEN)
    answer = decide("01", "hero", "0").id
    Path("t.csv").unlink()
    outcome = score(path, rows, **labels)
    assert (decided(), outcome.left_behind) == ([(*expected, "hero", "0")], [])
    assert book().row(answer).decision


def test_a_decision_does_not_follow_to_another_child_who_said_the_same():
    score("t.csv", ANA + BEN)
    decide("01", "hero", "0")
    outcome = score("t.csv", [("01", "hero", "def", "a helper"), ANA[1], ("03", *ANA[0][1:])])
    assert (decided(), len(outcome.left_behind)) == ([], 1)


def test_decisions_follow_recordings_but_a_score_stays_with_its_word():
    store([spoken("New", "hero", "x"), spoken("New", "erupt", "y")], "in")
    decide("New", "hero", "0")
    decide("New", "erupt", "2")
    outcome = store([spoken("17", "hero", "x", wave="pre"), spoken("18", "rigid", "y")], "moved")
    assert decided() == [("", "17", "pre", "hero", "0")]
    assert [decision.verdict for _, decision in outcome.left_behind] == ["2"]


@pytest.mark.parametrize("first, second", [("Ana", "ana"), ("01", "1"), ("S007", "s7")])
@pytest.mark.parametrize("together", [True, False])
def test_one_child_spelt_in_two_ways_is_one_child(first, second, together):
    pre, post = spoken(first, "hero", "x", wave="pre"), spoken(second, "hero", "y", wave="post")
    if not together:
        store([pre], "pre")
    outcome = store([pre, post] if together else [post], "post", add=not together)
    assert children() == [("", first)]
    assert f"{second!r} is taken to be the child {first!r}." in outcome.notes


@pytest.mark.parametrize(
    "first, second, wave", [("01", "1", "pre"), ("Ana", "ana", "pre"), ("Peña", "Pena", "post")]
)
def test_a_doubtful_likeness_is_a_question(first, second, wave):
    answers = [spoken(first, "hero", "x", wave="pre"), spoken(second, "hero", "y", wave=wave)]
    (note,) = store(answers, "in").notes
    assert ("the same child?" in note, len(children())) == (True, 2)


def test_a_run_that_scores_nothing_changes_nothing(elva):
    score("t.csv", ANA)
    before = {path: path.read_bytes() for path in Path("out").glob("[!.]*")}
    for bad in (("01", "zzyzx", "def", "DK"), ("01", "hero", "def", "")):
        write_table("bad.csv", HEADER, bad)
        assert "left as they were" in elva("score", "bad.csv", "--out", "out", status=2).stderr
    assert {path: path.read_bytes() for path in Path("out").glob("[!.]*")} == before


def test_the_command_names_what_it_replaced_and_the_decisions_left_behind(elva):
    score("old.csv", ANA)
    decide("01", "hero", "0")
    write_table("new.csv", HEADER, ("01", "hero", "def", "DK"))
    said = elva("score", "new.csv", "--out", "out").stderr
    assert all(
        part in said for part in ("old.csv", "elva restore out 1", "tester gave the score 0")
    )
    assert "not applied" in elva("decisions", "out", "--unapplied").stdout
    elva("restore", "out", 1)
    assert [r["human_score"] for r in scores("out")] == ["0", ""]
    added = ("--add", "--class", "B", "--date", "2025-09-21")
    assert "2 classes" in elva("score", "new.csv", "--out", "out", *added).stdout
    assert "2025-09-21" in elva("class", "list", "out").stdout
    elva("restore", "out", 99, status=2)
    elva("score", "new.csv", "--out", "out", "--date", "Tuesday", status=2)


ANSWERS = st.lists(
    st.tuples(*map(st.sampled_from, (["1", "01", "2"], ["hero", "erupt"], ["DK", "a b", "c d e"]))),
    min_size=1,
    max_size=5,
)
RUNS = st.tuples(
    ANSWERS, *map(st.sampled_from, (["a/t", "b/t", "a/u"], ["", "pre"], ["", "A"], [True, False]))
)


@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(st.lists(RUNS, min_size=2, max_size=4))
def test_any_run_is_stored_whole_and_loses_no_decision(runs):
    shutil.rmtree("out", ignore_errors=True)
    made = {}
    for said, source, wave, room, add in runs:
        Path(source).mkdir(parents=True, exist_ok=True)
        labels = {"task": "definition", "wave": wave, "classroom": room}
        answers = [Response(student=s, word=w, transcript=t, **labels) for s, w, t in said]
        before = [(r.id, r.child_id, r.score) for r in book().rows()] if made else []
        try:
            outcome = store(answers, source, add=add)
        except ElvaError:
            assert [(r.id, r.child_id, r.score) for r in book().rows()] == before
            continue
        assert sorted(r.machine.text for r in outcome.rows) == sorted(t for *_, t in said)
        assert add or book().rows() == outcome.rows
        if outcome.replaced and not add:
            undone = book().versions.restore(outcome.replaced.number)
            assert [(r.id, r.child_id, r.score) for r in book().rows()] == before
            book().versions.restore(undone.number)
        first = book().decisions.decide(outcome.rows[0].id, "tester", "1")
        made[first.decision.id] = first.machine.text
        assert {d.id: r.machine.text for r, d, _ in book().decisions.listing()} == made
