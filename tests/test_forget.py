"""Forgetting a child, and keeping exports from overwriting what they were made from."""

import os
import shutil
from pathlib import Path

import pytest
from gradebooks import ANA, BEN, OTHERS, book, children, decide, score
from support import HEADER, scores, write_table

from elva import Response, load_items
from elva.reports.leftovers import mentions

pytestmark = pytest.mark.usefixtures("own_home")

GONE = [("child03", "hero", "def", "a quokka tamer")]


def holding(*marks, folder="out"):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return sorted(p.name for p in files if any(mark in p.read_bytes() for mark in marks))


def test_a_child_who_was_scored_out_goes_from_versions_and_exports(elva):
    score("t.csv", ANA + GONE)
    decide("child03", "hero", "1")
    elva("export", "out")
    for layout, name in (
        ("jsonl", "out/sub/mine.txt"),
        ("wide", "away.csv"),
        ("wide", "out/w.csv"),
    ):
        elva("export", "out", "--format", layout, "--out", name)
    elva("report", "out", "--class", "")
    shutil.copy("out/scores.xlsx", "out/copy.xlsx")
    shutil.copy("out/gradebook.sqlite", "out/backup.sqlite")
    score("t.csv", ANA)
    said = elva("forget", "child03").stdout
    removed, named = said.split("Not removed")
    assert all(name in removed for name in ("mine.txt", "w.csv", "1 that later runs"))
    assert mentions(Path("out/scores.xlsx"), ["child03"], []) is False  # the run wrote it again
    assert all(name in named for name in ("copy.xlsx", "away.csv", "backup.sqlite"))
    assert holding(b"child03", b"quokka") == ["backup.sqlite"]
    assert Path("away.csv").exists()
    assert "copy.xlsx" in elva("forget", "child03").stdout


def test_a_child_goes_by_any_name_with_the_recordings_in_the_folder(elva):
    score("t.csv", ANA + GONE)
    child = book().roster.rename(book().roster.find("child03").id, "Zed")
    given = book().rounds.create("", "later", load_items())
    audio = book().answers.save_recording(b"a quokka's voice", ".wav")
    book().answers.add(given.id, child.id, Response(word="hero", task="sentence", audio=audio))
    assert "1 recording in" in elva("forget", "child03").stdout
    assert holding(b"child03", b"quokka", b"Zed") == []


@pytest.mark.parametrize(
    "options, reply, status, left",
    [
        ([], "2\n", 0, ["A"]),
        ([], "y\na\n", 0, ["B"]),
        ([], "all\n", 0, []),
        (["out"], "", 1, ["A", "B"]),
        (["--yes"], "", 2, ["A", "B"]),
        (["--class", "B"], "", 0, ["A"]),
    ],
)
def test_it_asks_which_child_01(elva, options, reply, status, left):
    score("a.csv", ANA + BEN, classroom="A")
    score("b.csv", OTHERS, classroom="B", add=True)
    elva("forget", "01", *options, stdin=reply, status=status)
    assert [room for room, student in children() if student == "01"] == left


def test_it_says_what_it_cannot_reach(elva, own_home):
    score("t.csv", ANA + BEN, out="far/away/out")
    score("t.csv", out="far/away/moved")
    shutil.move("far/away/moved", "far/elsewhere")
    assert "moved or deleted" in elva("forget", "02").stderr
    shutil.rmtree(own_home)
    said = elva("forget", "01", status=2).stderr
    assert "cannot reach" in said and "Nothing is stored" not in said
    shutil.move("far/away/out", "out")
    assert "cannot reach" in elva("forget", "01").stdout
    assert scores("out") == []


def test_the_format_1_backup_loses_the_child_and_no_other(elva):
    shutil.copytree(Path(__file__).parent / "format-1" / "results", "out")
    assert "backup" in elva("forget", "001", "out").stdout
    assert holding(b"pools things", b"What pulls things", b'"001"') == []
    elva("report", shutil.copytree("out/format-1-backup", "again"))
    assert scores("again") == scores("out") and len(scores("out")) == 2


def test_an_export_never_overwrites_an_input(elva):
    score("t.csv", ANA)
    os.link("t.csv", "link.csv")
    write_table("words.csv", ("word", "definition"), ("bark", "a dog's sound"))
    write_table("unscored.csv", HEADER, *BEN)
    own = ("out/gradebook.sqlite", "out/scores.csv")
    for name in ("t.csv", "out/../t.csv", "link.csv", "words.csv", "unscored.csv", *own):
        before = Path(name).read_bytes()
        elva("export", "out", "--format", "wide", "--out", name, status=2)
        assert Path(name).read_bytes() == before
    for layout in ("wide", "wide", "rsmtool"):
        elva("export", "out", "--format", layout, "--out", "mine.csv")
