"""What a researcher takes to R or RSMTool."""

import json
from pathlib import Path

import pytest
from gradebooks import ANA, BEN, book, decide, row, score
from support import HEADER, SAMPLES, read_csv

from elva import read_responses
from elva.reports.folder import ResultsFolder
from elva.web.publisher import Publisher

RATED = (*HEADER, "school", "rater 1", "rater 2", "score", "candidate")
ROWS = [
    ("01", "hero", "def", "someone brave", "Oak", "1", "2", "2", "a"),
    ("01", "hero", "sentence", "my hero saves the cat", "Oak", "", "", "3", "a"),
    ("01", "erupt", "def", "DK", "Oak", "0", "0", "0", "a"),
    ("02", "hero", "def", "", "Elm", "", "", "", "b"),
    ("02", "erupt", "def", "DK", "Elm", "", "", "", "b"),
    ("03", "hero", "def", "", "Elm", "", "", "", "c"),
    ("04", "hero", "def", "DK", "Elm", "1", "high", "", "d"),
]


@pytest.fixture
def export(elva):
    return lambda layout, *flags: read_csv(
        elva("export", "out", "--format", layout, *flags).stdout.strip()
    )


def cells(lines, *names):
    return [tuple(line[name] for name in names) for line in lines]


def blind(student, word, rater, verdict):
    book().decisions.decide(row(student, word).id, rater, verdict, blind=True)


def test_the_wide_export_has_totals_and_her_columns(export):
    score("t.csv", ROWS, header=RATED)
    wide = export("wide")
    totals = (f"Total-{name}" for name in ("Points", "Possible", "Sentence-Points", "Failed"))
    assert cells(wide, "school", *totals) == [
        ("Oak", "3", "6", "2", "0"),
        ("Elm", "0", "2", "", "1"),
        ("Elm", "", "0", "", "1"),  # a failure is no zero
        ("Elm", "0", "2", "", "0"),
    ]
    assert (wide[0]["Hero-Definition-rater 2"], wide[0]["Hero-Sentence-input_score"]) == ("2", "3")
    assert sum(name.endswith("-Score") for name in wide[0]) == 3
    assert "school" not in export("wide", "--no-transcripts")[0]
    back = [(r.student, r.word, r.task, r.text) for r in read_responses("out/scores-wide.csv")]
    assert sorted(back) == sorted(
        (student, word, task.replace("def", "definition"), text)
        for student, word, task, text, *_ in ROWS
        if text
    )


def test_rsmtool_gets_her_ratings_and_what_people_rescued(elva, export):
    score("t.csv", ROWS, header=RATED)
    decide("02", "hero", "2", "Ana")
    decide("02", "erupt", "1", "Ana")
    assert cells(export("rsmtool"), "candidate", "sc1", "sc2", "system", "sc1_from", "school") == [
        ("01", "1", "2", "1", "table:rater 1", "Oak"),
        ("01", "2", "", "2", "table:score", "Oak"),
        ("02", "2", "", "", "review:Ana", "Elm"),
        ("02", "1", "", "0", "review:Ana", "Elm"),
        ("04", "1", "", "0", "table:rater 1", "Elm"),
    ]
    assert export("rsmtool")[0]["input_candidate"] == "a"
    said = elva("export", "out", "--format", "rsmtool").stderr
    assert "3 is merged into 2" in said and "'high' is not" in said and "failed on 1" in said


def test_the_sample_study_is_read_without_a_note_about_its_ratings(elva):
    said = elva("score", SAMPLES / "study.csv", "--dry-run").output
    assert "child 022" in said and "not scored" not in said


def test_each_rater_has_a_column_and_only_independent_ratings_are_paired(elva, export):
    score("t.csv", ANA + BEN)
    blind("01", "hero", "Ana", "0")
    blind("01", "hero", "Luis", "2")
    book().decisions.decide(row("01", "hero").id, "Ana", "1", seen=99)
    decide("02", "hero", "DK", "Luis")
    blind("02", "hero", "Ana", "1")
    names = ("rater_Ana", "blind_Ana", "rater_Luis")
    assert cells(export("rsmtool"), "sc1", "sc2", *names) == [
        ("0", "2", "1", "0", "2"),
        ("", "", "", "", ""),
        ("1", "", "1", "1", "0"),
    ]
    assert cells(export("wide"), *(f"Hero-{n}" for n in names)) == [
        ("1", "0", "2"),
        ("1", "1", "0"),
    ]
    elva("export", "out", "--format", "jsonl")
    first = json.loads(Path("out/scores.jsonl").read_text().splitlines()[0])
    assert [first[name] for name in names] == [1, 0, 2]


def test_the_codebook_describes_every_column_of_every_layout(elva, export):
    score("t.csv", ROWS, header=RATED, classroom="A")
    blind("02", "erupt", "Ana", "1")
    elva("export", "out", "--format", "jsonl")
    long = json.loads(Path("out/scores.jsonl").read_text().splitlines()[0])
    layouts = {"long": long, "wide": export("wide")[0], "rsmtool": export("rsmtool")[0]}
    codebook = export("codebook")
    assert cells(codebook, "layout", "column") == [
        (layout, name) for layout, line in layouts.items() for name in line
    ]
    assert all(line["meaning"] and line["type"] for line in codebook)


def test_outdated_exports_are_refreshed_or_named(elva, export):
    score("a.csv", ANA + BEN, classroom="A")
    score("b.csv", BEN, classroom="B", add=True)
    export("wide", "--class", "A")
    export("wide", "--out", "frozen.csv")
    export("wide", "--class", "B", "--out", "only-b.csv")
    export("rsmtool")
    Path("out/scores-rsmtool.csv").write_text("her notes")
    frozen = Path("frozen.csv").read_bytes()
    assert "changed" not in elva("report", "out").stderr

    decide("01", "hero", "2")
    said = elva("report", "out").stderr
    assert cells(read_csv("out/scores-wide.csv"), "Class", "Hero-Score") == [("A", "2")] * 2
    named = said.partition("have changed")[2]
    assert "frozen.csv" in named and "scores-rsmtool.csv" in named
    assert "only-b.csv" not in said and "scores-wide.csv" not in named
    assert Path("frozen.csv").read_bytes() == frozen
    assert Path("out/scores-rsmtool.csv").read_text() == "her notes"

    decide("01", "hero", "0")
    Publisher(ResultsFolder(Path("out"))).finish()
    assert read_csv("out/scores-wide.csv")[0]["Hero-Score"] == "0"


def test_a_run_refreshes_an_export_and_names_one_of_an_earlier_release(elva, export):
    score("t.csv", ANA)
    export("wide")
    Path("out/scores.jsonl").write_text("{}")
    book().files.note_export(Path("out/scores.jsonl"))
    score("t.csv", ANA + BEN)
    assert len(read_csv("out/scores-wide.csv")) == 2
    assert "scores.jsonl" in elva("report", "out").stderr
