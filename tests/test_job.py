import pytest
from support import SAMPLES, SPEECH, Length, Parrot

from elva import (
    Recording,
    Response,
    Score,
    Stage,
    Transcript,
    doubts,
    load_items,
    read_responses,
    scoring_pipeline,
)
from elva.pipelines.corrections import correct
from elva.pipelines.job import ScoringJob

UNNAMED = Response(student="01", file="memo.wav", audio=Recording(str(SPEECH)))


def pipeline(scorer=None, **options):
    score = Score(load_items(), scorer or Length())
    return scoring_pipeline(**options).replace(Score, score)


class Mark(Stage):
    def __init__(self, mark):
        self.mark = mark

    def process(self, records):
        return [record.flagged(self.mark) for record in records]


def test_a_job_runs_a_users_stages_and_ends_all_speech_before_scoring():
    events = []

    class Listener(Parrot):
        def transcribe(self, clips):
            events.append("heard")
            return super().transcribe(clips)

        def release(self):
            events.append("released")

    class Judge(Length):
        def judge(self, answers):
            events.append("judged")
            return super().judge(answers)

    spans = (Recording(str(SPEECH), n / 1000) for n in range(33))  # more than one window
    spoken = [Response(word="hero", task="definition", audio=span) for span in spans]
    job = ScoringJob(Mark("First.") | pipeline(Judge(), asr=Listener("So brave")) | Mark("Last."))
    assert {(r.status, r.reasons) for r in job.run(spoken)} == {("scored", ("First.", "Last."))}
    assert events == ["heard", "heard", "released", "judged"]
    assert job.about(spoken)["speech"] == "Listener"


def test_sessions_and_their_corrections_run_the_pipeline_given():
    class Script:
        fingerprint = "a script"

        def transcribe(self, clips):
            lines = ["Define hero.", "Someone who is brave.", *["Good job."] * len(clips)]
            return [Transcript(line) for line in lines[: len(clips)]]

    custom = pipeline(asr=Script(), sessions=True) | Mark("Mine.")
    answers = ScoringJob(custom).run(read_responses(SAMPLES / "sessions") * 2)
    assert [(a.word, a.task, a.status) for a in answers] == [("hero", "definition", "scored")] * 2
    assert all({"Mine.", doubts.DUPLICATE} <= {*answer.reasons} for answer in answers)
    corrected = correct(custom, answers[0], "I forgot")
    assert (corrected.status, corrected.audio) == ("DK", answers[0].audio)


@pytest.mark.parametrize("audio", [None, Recording("x.wav")])
def test_a_word_and_task_match_however_they_are_written(audio):
    text = "What does inventor mean? She makes new things"
    (answer,) = pipeline()(
        [Response(word=" Inventor", task="Definition", transcript=text, audio=audio)]
    )
    assert (answer.word, answer.task, answer.text) == ("inventor", "definition", text[25:])
    assert (answer.status, answer.reasons) == ("scored", ())


@pytest.mark.parametrize(
    ("heard", "given", "task"),
    [
        ("What does hero mean? A hero is brave.", {}, "definition"),
        ("Now use the word hero in a sentence. A hero is brave.", {}, "sentence"),
        ("The next word is hero. What does it mean? A hero is brave.", {}, "definition"),
        ("Use it in a sentence. A hero is brave.", {"word": "hero"}, "sentence"),
        ("Define hero. A hero is brave.", {"task": "definition"}, "definition"),
    ],
)
def test_an_unnamed_clip_is_matched_by_its_question(heard, given, task):
    (answer,) = pipeline(asr=Parrot(heard))([Response(**vars(UNNAMED) | given)])
    assert (answer.word, answer.task, answer.text) == ("hero", task, "A hero is brave.")
    assert (answer.status, answer.reasons) == ("scored", ())


@pytest.mark.parametrize(
    ("heard", "given"),
    [
        ("What does it mean? Brave.", {}),
        ("What does zero mean? Nothing.", {}),
        ("What does banana mean? A fruit.", {}),
        ("What is a hero?", {}),
        ("Define hero. Brave. Define erupt. Boom.", {}),
        ("Define hero. Brave. Use it in a sentence. I am a hero.", {}),
        ("Define hero. Brave.", {"word": "erupt"}),
        ("Define hero. Brave.", {"task": "sentence"}),
    ],
)
def test_an_unnamed_clip_with_a_doubtful_question_is_unmatched(heard, given):
    (answer,) = pipeline(asr=Parrot(heard))([Response(**vars(UNNAMED) | given)])
    assert (answer.status, answer.score) == ("unmatched", None)
