import pytest
from support import HEADER, scores, write_table

from elva import Response, Stage, load_items, scoring_pipeline
from elva.doubts import DOUBTFUL_WORDS, UNSURE
from elva.pipelines.corrections import correct
from elva.pipelines.learning import Learner, teaching_order
from elva.scoring.vocabulary.answers import Judgement
from elva.store.gradebook import Gradebook
from elva.store.rows import rows_of
from elva.store.runs import Run


class FollowsSamples:
    """Gives the last sample's score, and is unsure without one."""

    languages, tasks = ["en"], ["definition"]

    def judge(self, answers):
        return [
            Judgement(a.item.samples[-1].score, 0.8, False, unsure=False)
            if a.item.samples
            else Judgement(0, 0.4, False, unsure=True)
            for a in answers
        ]


class FlagZeros(Stage):
    def process(self, records):
        return [r.flagged("A zero.") if r.student == "3" else r for r in records]


@pytest.fixture
def learner():
    pipeline = scoring_pipeline(model=FollowsSamples()) | FlagZeros()
    texts = ["he has a cape", "He has a cape!", "he can fly", "a cape"]
    answers = [
        Response(student=str(n), word="hero", task="definition", transcript=text)
        for n, text in enumerate(texts)
    ]
    answers.append(Response(student="4", word="hero", task="definition", transcript="hello"))
    answers[-1] = answers[-1].flagged(DOUBTFUL_WORDS)
    book = Gradebook.open("book", create=True)
    book.runs.store(Run(pipeline(answers), load_items(), None, {}, ()), add=False)
    return Learner(book, pipeline)


def decide(learner, index, verdict, **options):
    learner.book.decisions.decide(learner.book.rows()[index].id, "Sample", verdict, **options)
    learner.learn("hero", "definition")
    return learner.book.rows()


def test_a_verdict_rescores_the_others_and_settles_its_twin(learner):
    decided, twin, other, flagged, _ = decide(learner, 0, "2")
    assert decided.machine.machine_score == 0
    assert (twin.score, twin.needs_review) == (2, False)
    assert twin.machine.scored_by == "the same answer, scored by Sample"
    assert (other.score, other.needs_review, other.first.score) == (2, False, 0)
    assert other.machine.scored_by == "FollowsSamples + 1 decision"
    assert (other.first.evidence, other.machine.evidence) == ("definition", "reviewed")
    assert flagged.machine.reasons == ("A zero.",)


def test_undo_takes_back_what_was_learnt(learner):
    before = [row.machine for row in learner.book.rows()]
    decide(learner, 0, "DK")
    assert learner.book.rows()[1].status == "DK"
    learner.book.decisions.undo("Sample")
    learner.learn("hero", "definition")
    assert [row.machine for row in learner.book.rows()] == before
    assert UNSURE in before[1].reasons


@pytest.mark.parametrize(
    ("index", "blind", "learning"), [(0, True, True), (4, False, True), (0, False, False)]
)
def test_blind_verdicts_doubtful_transcripts_and_no_learning_teach_nothing(
    learner, index, blind, learning
):
    learner.book.update_settings(learning=learning)
    before = [row.machine for row in learner.book.rows()]
    assert [row.machine for row in decide(learner, index, "2", blind=blind)] == before


def test_scores_accepted_in_bulk_are_no_ratings_and_are_undone_together(learner):
    book = learner.book
    before = book.rows()
    book.decisions.decide(before[2].id, "Colleague", "0", blind=True)
    shown = {before[0].id: "0", before[1].id: "1", before[2].id: "0", before[3].id: "0"}
    accepted = book.decisions.accept("Sample", shown)
    assert [row.id for row in accepted] == [before[0].id, before[3].id]
    cells = accepted[0].cells()
    told = ("score", "needs_review", "human_score", "reviewer", "accepted_by")
    assert [cells[name] for name in told] == [0, False, None, "", "Sample"]
    assert learner.learn("hero", "definition") == []
    assert [v.reviewer for v in book.decisions.verdicts("hero", "definition")] == ["Colleague"]
    book.decisions.undo("Sample")
    assert [row.needs_review for row in book.rows()] == [True, True, False, True, True]


def test_a_corrected_transcript_voids_an_acceptance(learner):
    book, row = learner.book, learner.book.rows()[0]
    book.decisions.accept("Sample", {row.id: "0"})
    rescored = correct(learner.pipeline, row.original, "he saves people")
    assert book.decisions.correct(row.id, "Sample", rescored).decision is None
    assert book.decisions.undo("Sample")[0].decision.accepted


def test_review_starts_with_failures_and_then_the_answer_that_most_resemble():
    def answer(text, confidence, *reasons):
        fields = {"word": "hero", "task": "definition", "status": "scored", "reasons": reasons}
        return Response(transcript=text, confidence=confidence, **fields)

    answers = [
        answer("sure of this", 0.9),
        answer("an odd one", 0.4, UNSURE),
        *[answer("has a cape", 0.5, UNSURE)] * 2,
        Response(transcript="lost").failed("Broken."),
    ]
    ordered = [row.machine.text for row in teaching_order(rows_of(answers))]
    assert ordered == ["lost", "has a cape", "has a cape", "an odd one", "sure of this"]


def test_the_real_scorer_learns_for_a_later_round_unless_told_not_to(elva):
    write_table("words.csv", ("word", "definition"), ("zenith", "the highest point"))
    taught = ["the sun at noon", "noon sun", "where the sun is at noon"]
    write_table("one.csv", HEADER, *((n, "zenith", "def", t) for n, t in enumerate(taught)))
    write_table("two.csv", HEADER, (7, "zenith", "def", "when the sun is at noon"))
    common = ("--items", "words.csv", "--out", "book", "--add")
    elva("score", "one.csv", "--wave", "pre", *common)
    book = Gradebook.open("book")
    for row in book.rows():
        book.decisions.decide(row.id, "Sample", "2")
    elva("score", "two.csv", "--wave", "mid", "--no-learning", *common)
    fixed = scores("book")[-1]
    elva("score", "two.csv", "--wave", "post", "--learning", *common)
    learnt = scores("book")[-1]
    assert int(learnt["score"]) > int(fixed["score"])
    assert learnt["scored_by"] == f"{fixed['scored_by']} + 3 decisions"
    assert (fixed["evidence"], learnt["evidence"]) == ("definition", "reviewed")
