"""Children, raters, and what the app and learning need of the gradebook."""

import shutil
import subprocess
import sys
from dataclasses import replace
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
from hypothesis import given
from hypothesis import strategies as st
from support import scores

from benchmarks.kills import kill_writers
from elva import ElvaError, Pipeline, Recording, Response, Stage, load_items
from elva.doubts import CUT_OFF, DOUBTFUL_WORDS, DUPLICATE, NO_CHILD, NO_WORD
from elva.reports.folder import ResultsFolder
from elva.reports.reassigning import Target, reassign_rows
from elva.store.codec import LABELS, Codec
from elva.store.gradebook import Gradebook
from elva.web.app import create_app
from elva.web.review import Review
from elva.web.workspace import Workspace


def reviewing(reviewer, pipeline=None, **options):
    made = Pipeline(pipeline or CountWords())
    space = Workspace(ResultsFolder(Path("out")), reviewer, lambda *_, **__: made)
    space.book.update_settings(learning=False)
    review = Review(space, reviewer, **options)
    review.state()
    return review


def test_a_renamed_child_keeps_decisions_and_is_reached_by_the_old_id(elva):
    score("pre.csv", ANA + BEN, wave="pre")
    decide("01", "hero", "0")
    elva("child", "rename", "out", "01", "Ana")
    assert "already a child" in elva("child", "rename", "out", "02", "Ana", status=2).stderr
    elva("child", "rename", "out", "02", " ", status=2)
    score("pre.csv", wave="pre")
    score("post.csv", OTHERS, wave="post", add=True)
    assert (children(), decided()) == ([("", "02"), ("", "Ana")], [("", "Ana", "pre", "hero", "0")])
    assert elva("child", "list", "out").stdout.split() == ["02", "Ana"]


def test_merged_children_keep_every_answer_and_doubles_are_flagged(elva):
    score("t.csv", ANA + BEN[:1])
    decide("02", "hero", "0")
    assert "2 of them" in elva("child", "merge", "out", "02", "01").stdout
    score("t.csv")
    assert (children(), decided()) == ([("", "01")], [("", "01", "", "hero", "0")])
    assert [DUPLICATE in r["reason"] for r in scores("out")] == [True, False, True]
    elva("child", "merge", "out", "01", "01", status=2)


def test_a_moved_child_takes_answers_and_decisions_along(elva):
    score("a.csv", ANA + BEN, classroom="A", wave="pre")
    score("b.csv", OTHERS, classroom="B", wave="pre", add=True)
    decide("01", "hero", "0", classroom="A")
    assert "Give --class" in elva("child", "move", "out", "01", "B", status=2).stderr
    elva("child", "move", "out", "01", "B", "--class", "A", status=2)
    elva("child", "move", "out", "01", "b", "--class", "A", "--as", "09")
    score("a.csv", classroom="A", wave="pre", add=True)
    assert children() == [("A", "02"), ("B", "01"), ("B", "09")]
    assert (decided(), len(scores("out"))) == ([("B", "09", "pre", "hero", "0")], 6)


def test_a_renamed_class_and_round_stay_so_when_the_table_is_scored_again(elva):
    score("t.csv", ANA)
    elva("class", "rename", "out", "", "2B")
    elva("class", "round", "out", "", "--name", "Unit 1", "--date", "2025-09-21")
    score("t.csv", ANA + BEN)
    assert {(r.classroom, r.round_name, r.round_date) for r in book().rows()} == {
        ("2B", "Unit 1", "2025-09-21")
    }


def test_a_reassigned_answer_stays_so_when_its_file_is_scored_again(elva):
    answers = [spoken("01", "hero", sound, reasons=(DUPLICATE,)) for sound in "xy"]
    store(answers, "in")
    book().decisions.decide(book().rows()[1].id, "tester", "0")
    picked = ("reassign", "out", "--child", "01", "--to-child", "02")
    assert "2 answers fit" in elva(*picked, status=2).stderr
    assert "a new child" in elva(*picked, "--file", "y.wav").stdout
    store(answers, "in")
    assert decided() == [("", "02", "", "hero", "0")]
    assert [r["reason"] for r in scores("out")] == ["", ""]


def test_an_unmatched_recording_is_scored_once_it_is_assigned():
    doubts = (DOUBTFUL_WORDS, NO_WORD, NO_CHILD)
    answers = [spoken("01", "hero", "x"), spoken("", "", "y", status="unmatched", reasons=doubts)]
    store(answers, "in")
    reassign_rows(book(), book().rows()[1:], Target("01", word="Erupt"), CountWords())
    store(answers, "in")
    assert (row("01", "erupt").score, row("01", "erupt").machine.reasons) == (1, (DOUBTFUL_WORDS,))
    assert book().rounds.all()[0].words == ("hero", "erupt")


def test_nobody_replaces_a_colleagues_score_unseen():
    score("t.csv", ANA)
    ann, bob, answer = reviewing("ann"), reviewing("bob"), row("01", "hero").id
    client = create_app(bob.space, "key").test_client()

    def bob_decides():
        body = {"id": answer, "verdict": "2"}
        return client.post("/api/decide?token=key", json=body, base_url="http://127.0.0.1:8123")

    ann.decide(answer, "0", "", "")
    refused = bob_decides()
    assert (refused.status_code, refused.json["answer"]["decided_by"]) == (409, "ann")
    assert row("01", "hero").score == 0
    assert bob_decides().status_code == 200
    assert [(d.reviewer, d.verdict) for d in row("01", "hero").verdicts] == [
        ("ann", "0"),
        ("bob", "2"),
    ]
    assert "ann's score of 0 stands" in bob.undo()["undone"]


def test_undo_takes_back_ones_own_last_decision_or_says_why_not():
    score("t.csv", ANA + BEN)
    ann, hero, erupt = reviewing("ann", pipeline=CountWords()), *book().rows()[:2]
    ann.decide(erupt.id, "1", "", "")
    ann.decide(hero.id, "0", "", "")
    bob = reviewing("bob")
    bob.decide(hero.id, "2", "", "")
    assert "the score 0 for 01, hero" in ann.undo()["undone"]
    assert [verdict for *_, verdict in decided()] == ["2", "1"]
    ann.edit(erupt.id, "boom")
    reviewing("bob").decide(erupt.id, "0", "", "")
    with pytest.raises(ElvaError, match="bob has worked on that answer"):
        ann.undo()
    with pytest.raises(ElvaError, match="nothing to undo"):
        reviewing("cy").undo()


def test_a_blind_rating_is_ones_own_and_replaces_nobodys():
    score("t.csv", ANA)
    answer = decide("01", "hero", "0", "ann").id
    reviewing("bob", blind=2).decide(answer, "2", "", "")
    assert (row("01", "hero").score, len(row("01", "hero").verdicts)) == (0, 2)
    state = reviewing("cy", blind=2).state()
    assert ([a["verdict"] for a in state["answers"]], state["agreement"]) == (["", ""], None)


def test_a_correction_is_credited_runs_the_given_pipeline_and_clears_only_its_doubts():
    class FlagUncles(Stage):
        def process(self, records):
            return [r.flagged("An uncle.") if "uncle" in r.text else r for r in records]

    store(
        [spoken("01", "hero", "x", reasons=(DOUBTFUL_WORDS, CUT_OFF), rubric_reason="vague")], "in"
    )
    review = reviewing("ann", pipeline=CountWords() | FlagUncles())
    review.edit(row("01", "hero").id, "my uncle who saves people")
    review.space.close()
    (cells,) = scores("out")
    assert [cells[name] for name in ("score", "corrected_by", "rubric_reason", "reason")] == [
        *("2", "ann", ""),
        f"{CUT_OFF} An uncle.",
    ]
    review.undo()
    assert row("01", "hero").machine.reasons == (DOUBTFUL_WORDS, CUT_OFF)


def test_learning_reads_verdicts_and_appends_scores_and_the_first_stays():
    score("pre.csv", ANA + BEN, wave="pre")
    score("post.csv", ANA, wave="post", add=True)
    decide("01", "hero", "2", wave="pre")
    (verdict,) = book().decisions.verdicts("hero", "definition")
    assert (verdict.text, verdict.score, verdict.blind) == ("someone brave", 2, False)
    undecided = [found for found, _ in book().answers.undecided("hero", "definition")]
    learnt = {r.id: replace(r.machine, machine_score=0, scored_by="learnt") for r in undecided}
    overtaken = replace(undecided[0].machine, transcript="corrected meanwhile")
    book().decisions.correct(undecided[0].id, "ann", overtaken)
    assert (len(learnt), book().answers.add_scores(learnt)) == (2, 1)
    later = row("01", "hero", wave="post")
    assert (later.score, later.first.machine_score) == (0, 1)
    assert [r.scored_by for r in book().answers.scores(later.id)] == ["word count", "learnt"]


def test_a_class_can_be_planned_recorded_scored_later_and_moved():
    planned = Gradebook.open("first", create=True)
    ana, ben = (planned.roster.add("2B", name) for name in ("Ana", "Ben"))
    planned.rounds.save_word_list("Unit 1", {"hero": load_items()["hero"]})
    given = planned.rounds.create("2B", "Fall", planned.rounds.word_lists()["Unit 1"], "2025-09-21")
    planned.rounds.set_absent(given.id, ben.id)
    planned.update_settings(model=Path("first/model"), learning=False)
    for sound in (b"a first take", b"a second take", b"a second take"):
        audio = planned.answers.save_recording(sound, ".webm")
        planned.answers.add(given.id, ana.id, Response(word="hero", task="definition", audio=audio))
    planned.roster.archive(ben.id)
    moved = Gradebook.open(shutil.move("first", "out"))
    (waiting,) = moved.answers.waiting()
    assert Path(waiting.machine.audio.path).read_bytes() == b"a second take"
    assert moved.settings() == {"model": str(Path("out/model").resolve()), "learning": False}
    assert (moved.roster.children("2B"), moved.rounds.absent(given.id)) == ([ana], {ben.id})
    ResultsFolder(Path("out")).refresh()
    assert [(r["student"], r["score"]) for r in scores("out")] == [("Ana", "")]
    (heard,) = CountWords()([replace(waiting.machine, transcript="a brave person")])
    moved.answers.add_scores({waiting.id: heard})
    assert (moved.answers.waiting(), moved.row(waiting.id).first.score) == ([], 1)


TEXT = st.text(st.characters(exclude_characters="\0")).filter(lambda text: "\ud800" not in text)


@given(TEXT, st.dictionaries(st.text(), st.text()), st.none() | st.floats(0, 1), st.booleans())
def test_any_response_comes_back_as_it_was(text, extra, confidence, inside):
    audio = Recording(str(Path("out" if inside else "in", "\udce9.wav").resolve()), confidence)
    fields = {"transcript": text, "extra": extra, "confidence": confidence, "audio": audio}
    response, codec = (
        Response(status="DK", reasons=(CUT_OFF, "Mine."), **fields),
        Codec(Path("out")),
    )
    stored = codec.encode_response(response)
    assert codec.decode_response(stored, dict.fromkeys(LABELS, "")) == response
    assert ('"path":"\\udce9.wav"' in stored) == inside


DECIDING = """
import itertools, sys
from elva.store.gradebook import Gradebook
book = Gradebook.open("out")
answer = book.rows()[0].id
for number in itertools.count():
    book.decisions.decide(answer, f"{sys.argv[1]} {number}", "1", seen=10**9)
    print(sys.argv[1], number, flush=True)
"""


def test_writers_that_are_killed_lose_nothing_that_was_acknowledged():
    score("t.csv", ANA)
    commands = ([sys.executable, "-c", DECIDING, name] for name in ("ann", "bob"))
    writers = [subprocess.Popen(c, stdout=subprocess.PIPE, text=True) for c in commands]
    told = set()
    for writer in writers:
        told |= {writer.stdout.readline().strip() for _ in range(15)}
        writer.kill()
        told |= {line.strip() for line in writer.communicate()[0].splitlines(True) if "\n" in line}
    assert told <= {decision.reviewer for _, decision, _ in book().decisions.listing()}
    assert book().db.value("PRAGMA integrity_check") == "ok"


def test_a_writer_killed_at_random_moments_stores_whole_runs_and_loses_nothing():
    found = kill_writers(Path("out").resolve(), kills=4, within=0.05)
    assert (found.lost, found.torn, found.integrity) == (0, 0, "ok")
    assert found.acknowledged >= 16


def test_a_run_that_fails_halfway_is_not_stored_at_all():
    score("t.csv", ANA)
    before = book().rows()
    with pytest.raises(NotImplementedError):
        store([spoken("07", "hero", "x"), spoken("08", "hero", "y", extra={"a": object()})], "in")
    assert (book().rows(), book().versions.all(), book().roster.named("07")) == (before, [], [])
