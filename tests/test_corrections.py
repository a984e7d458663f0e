import copy
import json
import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, Length

from elva import Recording, Response, Score, Stage, Transcribe, doubts, load_items, scoring_pipeline
from elva.pipelines.corrections import correct
from elva.records import Status

DEFINED = [value for value in vars(doubts).values() if isinstance(value, doubts.Doubt)]
HEARD = Response(
    student="01", word="hero", task="sentence", audio=Recording("gone.wav"), transcript="a zero"
)


@pytest.fixture
def pipeline():
    score = Score(load_items())
    score.scorer = Length()
    return scoring_pipeline().replace(Score, score)


class FlagRelatives(Stage):
    def process(self, records):
        return [r.flagged("Names a relative.") if "uncle" in r.text else r for r in records]


@given(st.sampled_from(DEFINED), st.text())
def test_a_doubt_comes_back_typed_from_any_copy(doubt, detail):
    doubt = doubt.naming(detail)
    stored = Response(reasons=tuple(json.loads(json.dumps([doubt])))).reasons[0]
    for back in (stored, pickle.loads(pickle.dumps(doubt)), copy.deepcopy(doubt)):
        assert (back, back.kind, back.about) == (doubt, doubt.kind, doubt.about)


def test_a_format_1_folders_reasons_and_statuses_are_typed():
    run = json.loads((ROOT / "tests/format-1/results/run.json").read_text(encoding="utf-8"))
    stored = [Response(status=r["status"], reasons=r.get("reasons", ())) for r in run["responses"]]
    assert all(isinstance(r.status, Status) for r in stored)
    reasons = [reason for r in stored if r.status != "error" for reason in r.reasons]
    assert reasons and all(map(doubts.kind_of, reasons))


def test_typed_values_print_as_plain_strings():
    response = Response(status="DK").flagged(doubts.FAINT, "Mine.")
    assert repr((response.status, response.reasons)) == (
        "('DK', ('It is not clear that anyone spoke.', 'Mine.'))"
    )


def test_a_correction_clears_only_the_doubts_that_it_answers(pipeline):
    lasting = (doubts.DUPLICATE, doubts.CUT_OFF, doubts.MISHEARD, "Ask her teacher.")
    (before,) = pipeline([HEARD.flagged(doubts.DOUBTFUL_WORDS, *lasting)])
    assert doubts.TARGET_NOT_HEARD in before.reasons
    after = correct(pipeline, before, "My mom is the best of them all")
    assert (after.score, after.reasons, after.audio) == (2, lasting, HEARD.audio)


def test_a_correction_leaves_nothing_of_the_old_score(pipeline):
    (before,) = pipeline([HEARD])
    assert before.rubric_reason
    after = correct(pipeline, before, "No sé")
    assert (after.status, after.language, after.reasons) == ("DK", "es", ())
    assert (after.machine_score, after.confidence, after.rubric_reason) == (None, None, "")


def test_a_correction_runs_a_users_stages(pipeline):
    class MyTranscripts(Stage):
        def process(self, records):
            return [replace(record, transcript="a zero") for record in records]

    custom = pipeline.replace(Transcribe, MyTranscripts()) | FlagRelatives()
    after = correct(custom, custom([HEARD])[0], "My uncle is a hero")
    assert (after.transcript, after.reasons) == ("My uncle is a hero", ("Names a relative.",))


def test_a_correction_answers_a_failure_but_not_a_duplicate(pipeline):
    failed = HEARD.flagged(doubts.DUPLICATE, doubts.FAINT).failed("The file is not audio.")
    after = correct(pipeline, failed, "A hero saves people")
    assert (after.status, after.reasons) == ("scored", (doubts.DUPLICATE,))


def test_a_correction_does_not_match_an_unmatched_answer(pipeline):
    unmatched = replace(HEARD, status="unmatched").flagged("Two children have this name.")
    after = correct(pipeline, unmatched, "A hero saves people")
    assert (after.status, after.score, after.reasons) == ("unmatched", None, unmatched.reasons)
