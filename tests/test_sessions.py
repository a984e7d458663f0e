import random
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import SAMPLES, SPEECH, scores

from elva import Recording, Response, Transcript, load_items
from elva.asr.vad import Silero
from elva.asr.voices import examiner_likeness, voice_of
from elva.dialogue.turns import Utterance, turns
from elva.doubts import INTERRUPTED, MISHEARD, NO_PAUSE, WHICH_TASK, WHO_SPOKE
from elva.pipelines import sessions
from elva.pipelines.speech import Transcribe

WORDS = list(load_items())


def dialogue(*lines, voices=True, known=WORDS):
    """Lines that start with `>` are the examiner's, and `...` is a wait."""
    utterances = [
        Utterance(
            3 * n,
            3 * n + 2,
            Transcript(line.lstrip(">")),
            float(line[0] == ">") if voices else None,
        )
        for n, line in enumerate(lines)
        if line != "..."
    ]
    return turns(utterances, known)


def outline(found):
    return [(t.word, t.task[:3], " ".join(u.text for u in t.said)) for t in found]


@pytest.mark.parametrize("voices", [True, False])
def test_questions_in_varying_words_with_repeats_and_praise(voices):
    found = dialogue(
        ">Hello there.",
        ">What does erupt mean?",
        ">Tell me what erupt means.",
        "Erupt?",
        "To blow up.",
        ">Good job!",
        ">Now use it in a sentence.",
        ">The next word is hero.",
        ">What does that mean?",
        "Hero means brave.",
        ">Rigid.",
        ">Can you give me a sentence with that word?",
        "Ice is rigid.",
        voices=voices,
    )
    assert outline(found) == [
        ("erupt", "def", "Erupt? To blow up."),
        ("erupt", "sen", ""),
        ("hero", "def", "Hero means brave."),
        ("rigid", "sen", "Ice is rigid."),
    ]


def test_a_child_asking_back_is_not_the_examiner():
    found = dialogue(">Use rigid in a sentence.", "What does rigid mean?")
    assert outline(found) == [("rigid", "sen", "What does rigid mean?")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([">What does a rupt mean?", "Boom."], ("erupt", "def", "Boom.")),
        ([">What does erupt mean? Boom."], ("erupt", "def", "Boom.")),
        ([">Use wrapped in a sentence.", "It erupted."], ("erupt", "sen", "It erupted.")),
        ([">Define erupt.", ">Erupt means boom."], ("erupt", "def", "")),
        ([">Define erupt.", ">It goes boom."], ("erupt", "def", "It goes boom.")),
    ],
)
def test_a_doubtful_cut_is_kept_with_its_doubt(lines, expected):
    (turn,) = dialogue(*lines)
    assert outline([turn]) == [expected]
    assert turn.doubts or turn.said[0].doubts


@pytest.mark.parametrize("voices", [True, False])
@pytest.mark.parametrize("gap", [" ", "|>"])
def test_a_two_part_question_is_the_examiners(gap, voices):
    lines = f">The next word is hero.{gap}What does it mean?|Brave.".split("|")
    found = dialogue(*lines, voices=voices)
    assert outline(found) == [("hero", "def", "Brave.")]


def test_an_unknown_word_does_not_spill_into_the_item_before():
    found = dialogue(">Define hero.", "Brave.", ">What does banana mean?", "A fruit.")
    assert outline(found) == [("hero", "def", "Brave."), ("", "def", "A fruit.")]


@pytest.mark.parametrize("voices", [True, False])
@pytest.mark.parametrize(
    "heard", ["a rupt mean", "a wrapped mean", "erupt me", "it mean", "a rub mean", "Europe mean"]
)
def test_a_borderline_word_reaches_its_item_however_it_is_heard(heard, voices):
    lines = f">What does {heard}?", "I forgot.", ">Use erupt in a sentence.", "It erupts."
    found = dialogue(*lines, voices=voices)
    assert outline(found) == [("erupt", "def", "I forgot."), ("erupt", "sen", "It erupts.")]
    assert (MISHEARD in found[0].doubts) == ("erupt" not in heard)


def test_an_unlike_word_is_not_taken_for_its_neighbours():
    found = dialogue(">What does banana mean?", "A fruit.", ">Use erupt in a sentence.", "No.")
    assert [turn.word for turn in found] == ["", "erupt"]


OWN = ["habitat", "fragile", "food chain", "describe", "ancient", "predator"]
MEANINGS = [
    ">What is a {}?",
    ">How about {}?",
    ">Do you know the word {}?",
    ">What does|>{} mean?",
    ">Next one.|>{}.",
    ">¿Conoces la palabra {}?",
]
SENTENCES = [
    ">And a sentence?",
    ">Can you make a sentence with|>{}?",
    ">Good, now use it.",
    ">¿Y una oración?",
]
CHATTER = [">Great job, go back to your seat.", ">Nice sentence!", ">Hang on, my pen broke."]


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_phrasings_gives_each_item_the_childs_words_alone(seed):
    chance, lines, expected = random.Random(seed), [">Hi! Are you ready?", "Yes."], []
    for word in chance.sample(OWN, 4):
        answers = "Something a predator has.", f"My cousin saw the {word} outside."
        for task, questions, answer in zip(
            ("def", "sen"), (MEANINGS, SENTENCES), answers, strict=True
        ):
            lines += chance.choice(questions).format(word).split("|")
            lines += chance.choice([[], [], ["...", ">Take your time."], ["...", f">It's {word}."]])
            said = chance.choice([answer, answer, "I don't know.", ""])
            lines += [said, *chance.sample(CHATTER, chance.randrange(2))] if said else ["..."]
            expected.append((word, task, said))
    assert outline(dialogue(*lines, known=OWN)) == expected


def test_a_question_without_a_task_asks_the_one_that_nothing_else_does():
    definitions = ">What is a habitat?", "A home.", ">How about fragile?", "It breaks."
    sentences = (
        ">Use habitat in a sentence.",
        "I see a habitat.",
        ">And fragile?",
        "Eggs are fragile.",
    )
    found = dialogue(*definitions, *sentences, known=OWN)
    assert [(t.word, t.task) for t in found] == [
        (word, task) for task in ("definition", "sentence") for word in ("habitat", "fragile")
    ]


def test_a_word_that_the_examiner_picks_up_is_not_asked():
    lines = ">Define habitat.", "For a predator.", ">A predator, yes.", ">And a sentence?", "No."
    assert [turn.word for turn in dialogue(*lines, known=OWN)] == ["habitat"] * 2


@pytest.mark.parametrize(
    ("lines", "said", "doubts"),
    [
        (["Hero?", ">Yes, hero.", "A brave man."], "A brave man.", []),
        (["I don't know.", ">Have a guess.", "A brave man."], "A brave man.", [INTERRUPTED]),
        (["A man.", ">Tell me more.", "He is brave."], "A man. He is brave.", [INTERRUPTED]),
        (["A brave man.", ">We're done, off you go.", "Okay, bye."], "A brave man.", []),
        (["Excellent."], "Excellent.", []),
    ],
)
def test_an_answer_in_parts(lines, said, doubts):
    (turn,) = dialogue(">What is a hero?", *lines)
    assert outline([turn]) == [("hero", "def", said)]
    assert [doubt for doubt in turn.doubts if doubt != WHO_SPOKE] == doubts


def test_only_a_silence_that_was_waited_for_is_a_sure_nr():
    found = dialogue(">Define hero.", "...", ">Define rigid.", ">Define local.", "Near.")
    assert [turn.doubts for turn in found] == [[], [NO_PAUSE], []]


def test_without_voices_every_answer_goes_to_a_person():
    found = dialogue(">Define hero.", "Brave.", ">Define rigid.", "Stiff.", voices=False)
    assert [WHO_SPOKE in turn.doubts for turn in found] == [True, True]


def test_a_child_alone():
    found = dialogue(
        "Habitat is where a predator lives.",
        "The pond is a habitat.",
        "The next word is fragile.",
        "It breaks.",
        "My sentence with fragile is, I broke a cup.",
        "My grandpa has an ancient car.",
        voices=False,
        known=OWN,
    )
    assert outline(found) == [
        ("habitat", "def", "Habitat is where a predator lives."),
        ("habitat", "sen", "The pond is a habitat."),
        ("fragile", "def", "It breaks."),
        ("fragile", "sen", "I broke a cup."),
        ("ancient", "sen", "My grandpa has an ancient car."),
    ]
    assert [WHICH_TASK in turn.doubts for turn in found] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("lines", "definition", "sentence"),
    [
        (["To go far. That's migrate.", "Migrate.", "Birds migrate."], 0, 2),
        (["My great means to go far.", "Birds migrate."], 0, 1),
        (["Migrate, migrate.", "Oh, I know! To go far.", "Birds migrate."], 1, 2),
        (["Migrate is like when you use it over and over.", "Birds migrate."], 0, 1),
        (["Migrate means to go far.", "Wait, wait.", "Birds fly south."], 0, 2),
        (["Migrate means to go far.", "Now I gotta make a sentence.", "Birds migrate."], 0, 2),
    ],
)
def test_a_child_alone_loses_no_answer_among_her_asides(lines, definition, sentence):
    found = dialogue("Hero means brave.", "I am a hero.", *lines, voices=False)
    assert outline(found)[2:] == [
        ("migrate", "def", lines[definition]),
        ("migrate", "sen", lines[sentence]),
    ]


def test_praise_for_knowing_a_meaning_does_not_ask_it_again():
    lines = ">Define hero.", "Brave.", ">And a sentence?", "I am a hero."
    found = dialogue(*lines, ">Well, you really know what hero means. Rigid means?", "Stiff.")
    assert [(t.word, t.task[:3]) for t in found] == [
        ("hero", "def"),
        ("hero", "sen"),
        ("rigid", "def"),
    ]


class Script:
    fingerprint = "script"

    def __init__(self, *lines):
        self.lines = lines

    def transcribe(self, clips):
        return [Transcript(line) for line in self.lines[: len(clips)]]


def cut(*lines):
    """The start of the sample, which has a question and an answer."""
    stage = sessions.CutSessions(load_items(), Transcribe(Script(*lines), Silero()))
    return stage([Response(audio=Recording(str(SAMPLES / "sessions" / "002.mp3"), 0, 3.9))])


def test_an_answer_in_the_examiners_voice_is_neither_scored_nor_nr(own_home, monkeypatch):
    monkeypatch.setattr(
        sessions.pair,
        "log_odds",
        lambda p, _, lean=None: None if lean is None else np.full(len(p), 7.0),
    )
    (answer,) = cut("Define erupt.", "Lava flies around.")
    assert (answer.word, answer.status) == ("erupt", "error")


def test_a_session_is_cut_without_the_speaker_model(own_home, monkeypatch):
    monkeypatch.setattr(sessions, "encoder", lambda: None)
    (answer,) = cut("Define erupt.", "Lava flies around.")
    assert (answer.word, answer.text) == ("erupt", "Lava flies around.")
    assert WHO_SPOKE in answer.reasons


def test_two_voices_are_told_apart():
    paths = sorted((SAMPLES / "recordings").glob("00[12]_[hm]*"))
    likeness = examiner_likeness(
        np.array([voice_of(soundfile.read(p)[0]) for p in paths]), [0, 1], [4, 5]
    )
    assert (likeness > 0.5).tolist() == [True] * 4 + [False] * 4


def test_a_session_is_cut_and_scored(elva):
    elva("score", "--sessions", SAMPLES / "sessions", "--asr", "base", "--out", "out")
    rows = scores("out")
    assert [(r["student"], r["word"], r["task"], r["status"]) for r in rows] == [
        ("002", "erupt", "definition", "DK"),
        ("002", "erupt", "sentence", "NR"),
        *(("002", w, t, "scored") for w in ("hero", "measure") for t in ("definition", "sentence")),
    ]
    times = [float(row[edge]) for row in rows for edge in ("start", "end")]
    assert times == sorted(times)
    assert not any("job" in row["transcript"] for row in rows)


def test_a_session_without_questions_is_an_error(elva):
    Path("007.wav").write_bytes(SPEECH.read_bytes())
    elva("score", "--sessions", "007.wav", "--asr", "tiny", status=2)
    assert [(r["status"], r["score"]) for r in scores("007-results")] == [("error", "")]


@pytest.mark.parametrize(("log_probability", "doubted"), [(-1.2, True), (-0.1, False)])
def test_an_answer_after_words_that_could_not_be_made_out_is_doubted(log_probability, doubted):
    spoken = [
        Utterance(0, 2, Transcript("What does erupt mean?"), 1.0),
        Utterance(6, 7, Transcript("Go on, try", log_probability=log_probability), 1.0),
        Utterance(8, 10, Transcript("Somebody who has a cape."), 0.0),
    ]
    (turn,) = turns(spoken, WORDS)
    assert (MISHEARD in turn.doubts) == doubted
