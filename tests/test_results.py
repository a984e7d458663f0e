import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from support import HEADER, SAMPLES, read_csv, scores, write_table

from elva import Response, read_responses
from elva.doubts import CHANGED
from elva.reports.class_summary import rounds_of
from elva.reports.folder import ResultsFolder
from elva.reports.growth import growth
from elva.store.rows import rows_of

FORMULA, MARKUP = "=1+1", "<img src=x onerror=alert(1)>"


def answer(student, word, score, wave="", language="en", status="scored"):
    return Response(
        student=student,
        wave=wave,
        word=word,
        task="definition",
        status=status,
        machine_score=score,
        language=language,
    )


def waves(*responses):
    return rounds_of(rows_of(responses))[0]


def test_words_part_not_knowing_from_knowing_wrongly():
    (wave,) = waves(
        answer("a", "hero", 2, language="es"),
        answer("b", "hero", 0),
        answer("c", "hero", None, status="DK"),
        answer("d", "hero", None, status="error"),
        answer("a", "erupt", 1),
    )
    hero, erupt = wave.words()
    assert (hero.knew, hero.wrong, hero.did_not_know, hero.in_spanish) == (1, 1, 1, ["a"])
    assert (hero.teach_again, erupt.teach_again) == (True, False)
    a, b, _, d = wave.children
    assert (sum(a.scores().values()), sum(a.scores("en").values()), d.scores()) == (3, 1, {})
    assert wave.missing(b) == [("erupt", "definition")]


def test_growth_counts_common_items_and_does_not_call_noise_progress():
    marks = {
        "grew": ("00000000", "22212221"),
        "noise": ("02020111", "20201112"),
        "few": ("00", "22"),
    }
    responses = [
        answer(student, f"w{n}", int(score), wave)
        for student, both in marks.items()
        for wave, digits in zip(("pre", "post"), both, strict=True)
        for n, score in enumerate(digits)
    ]
    found = growth(*waves(*responses, answer("noise", "only later", 2, "post")))
    assert [(g.student, g.items, g.change, g.verdict) for g in found] == [
        ("few", 2, 4, "too few items"),
        ("grew", 8, 14, "grew"),
        ("noise", 8, 2, "no clear change"),
    ]


@pytest.fixture
def awkward(elva):
    rows = [
        ("007", "hero", "def", f"{FORMULA} brave"),
        (FORMULA, "hero", "sentence", f"my hero drew {MARKUP}"),
        (MARKUP, "hero", "def", "DK"),
    ]
    elva("score", write_table("a.csv", HEADER, *rows), "--out", "out")
    return Path("out")


def test_text_stays_text_in_every_output(elva, awkward):
    assert "<img" not in (awkward / "report.html").read_text()
    elva("export", awkward)
    sheet = openpyxl.load_workbook(awkward / "scores.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:3]] == [
        ("007", "s"),
        (FORMULA, "s"),
    ]
    for layout in ("wide", "rsmtool"):
        elva("export", awkward, "--format", layout)
    for path in awkward.glob("*.csv"):
        assert not any(cell.startswith("=") for row in read_csv(path) for cell in row.values())


def test_the_wide_export_reads_back(elva, awkward):
    elva("export", awkward, "--format", "wide", "--out", "wide.csv")
    back = {(r.student, r.task, r.transcript, r.extra["score"]) for r in read_responses("wide.csv")}
    first = scores(awkward)[0]["score"]
    assert {
        ("007", "definition", f"{FORMULA} brave", first),
        (MARKUP, "definition", "DK", "0"),
    } < back


@pytest.mark.parametrize("layout", ["wide", "jsonl", "rsmtool"])
def test_exports_can_leave_transcripts_out(elva, awkward, layout):
    kept, dropped = (
        elva("export", awkward, "--format", layout, *flag) for flag in ([], ["--no-transcripts"])
    )
    assert [f"{FORMULA} brave" in Path(r.stdout.strip()).read_text() for r in (kept, dropped)] == [
        True,
        False,
    ]
    assert ("exclude_zero_scores" in kept.stderr) == (layout == "rsmtool")


def test_a_decision_outlasts_rescoring_but_not_another_answer(elva):
    def run(*rows):
        elva("score", write_table("a.csv", HEADER, *rows), "--out", "out")
        return scores("out")[-1]

    original = ("1", "hero", "def", "a door")
    run(original)
    book = ResultsFolder(Path("out")).book
    book.decisions.decide(book.rows()[0].id, "tester", "2")
    kept = run(("2", "erupt", "def", "DK"), original)
    assert (kept["score"], kept["machine_score"], kept["reviewer"]) == ("2", "0", "tester")
    changed = run(("1", "hero", "def", "a window"))
    assert (changed["score"], CHANGED in changed["reason"]) == ("0", True)
    assert run(original)["score"] == "2"


def test_forget_leaves_no_trace_of_one_child(elva, own_home):
    Path("in").mkdir()
    for source, name in (
        ("001_hero", "child77_hero_def"),
        ("001_erupt", "child77_gravity_def"),
        ("002_measure", "child88_measure_def"),
    ):
        shutil.copy(SAMPLES / "recordings" / f"{source}_definition.wav", f"in/{name}.wav")
    write_table("in/manifest.csv", ("file", "student"), ("child77_gravity_def.wav", "child77"))
    elva("score", "in", "--asr", "tiny", status=1)
    folder = ResultsFolder(Path("in-results"))
    for row in folder.rows():
        if row.status != "unmatched":
            folder.book.decisions.decide(row.id, "tester", "1")
    folder.refresh()
    elva("export", "in-results", "--format", "jsonl")
    said = elva("forget", "child77").stdout
    assert all(
        part in said for part in ("2 cached transcripts", "1 review decision in", "2 answers")
    )
    stored = b"".join(
        p.read_bytes() for f in (own_home, Path("in-results")) for p in f.rglob("*") if p.is_file()
    )
    assert [word in stored for word in (b"child77", b"danger", b"explodes", b"pirates")] == [
        False,
        False,
        False,
        True,
    ]
    assert not list(own_home.glob("vectors/answers*"))
    assert [(r["student"], r["human_score"]) for r in scores("in-results")] == [("child88", "1")]
    assert len(list(Path("in").glob("*.wav"))) == 3
    elva("forget", "child77", status=2)


def test_forget_asks_before_taking_one_id_from_two_classes(elva, own_home):
    for out in ("a", "b"):
        elva("score", write_table("t.csv", HEADER, ("1", "hero", "def", "DK")), "--out", out)
    elva("forget", "1", stdin="n\n", status=1)
    elva("forget", "1", "a")
    assert (len(scores("a")), len(scores("b"))) == (0, 1)


def test_a_format_1_results_folder_opens_whole(elva):
    folder = shutil.copytree(Path(__file__).parent / "format-1" / "results", "old")
    elva("export", folder, "--format", "jsonl")
    rows = [json.loads(line) for line in Path("old/scores.jsonl").read_text().splitlines()]
    assert [(r["student"], r["transcript"], r["score"], r["reviewer"]) for r in rows] == [
        ("001", "What pulls things down", 1, "tester"),
        ("002", "DK", 0, ""),
        ("003", "The noise of a dog", 2, ""),
    ]
