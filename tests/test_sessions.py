from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import SAMPLES, SPEECH, scores

from elva import Transcript, load_items
from elva.asr.voices import examiner_likeness, voice_of
from elva.dialogue.turns import Utterance, turns
from elva.doubts import MISHEARD

WORDS = list(load_items())


def dialogue(*lines, voices=True):
    """Lines that start with `>` are the examiner's."""
    utterances = [
        Utterance(
            3 * n,
            3 * n + 2,
            Transcript(line.lstrip(">")),
            float(line[0] == ">") if voices else None,
        )
        for n, line in enumerate(lines)
    ]
    return turns(utterances, WORDS)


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
        ([">I'd love a sentence, erupt", "It can erupt."], ("erupt", "sen", "It can erupt.")),
    ],
)
def test_a_doubtful_cut_is_kept_with_its_doubt(lines, expected):
    (turn,) = dialogue(*lines)
    assert outline([turn]) == [expected]
    assert turn.doubts or turn.said[0].doubts


@pytest.mark.parametrize("gap", [" ", "|"])
def test_a_two_part_question_is_the_examiners_whatever_the_voice(gap):
    found = dialogue(*f">The next word is hero.{gap}What does it mean?|Brave.".split("|"))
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
