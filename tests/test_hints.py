from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLES, SPEECH, Length, Parrot, apart_from_torch

from elva import Recording, Response, Transcribe, Transcript, doubts, load_items, scoring_pipeline
from elva.asr.hints import Hint
from elva.asr.listening import Careful
from elva.asr.whisper import languages
from elva.asr.whisper.conversion import converted
from elva.asr.whisper.decoding import Decoder, Decoding
from elva.asr.whisper.full_window import FullWindow
from elva.asr.whisper.generation import Encoded
from elva.asr.whisper.model import Whisper
from elva.asr.whisper.prompts import prompt_tokens, prompts_for
from elva.asr.whisper.rivals import closest_fork, runner_up
from elva.asr.whisper.short_window import ShortWindow
from elva.pipelines.corrections import correct
from elva.words.lookup import item_for

CLIP = soundfile.read(SPEECH, dtype="float32")[0]
ERUPT = Hint.of(item_for({}, "erupt"), "sentence")


class Hinted(Parrot):
    def transcribe_hinted(self, clips, hints):
        self.hints = hints
        return self.transcribe(clips)


def spoken(recognizer, word="erupt", task="sentence"):
    pipeline = scoring_pipeline(asr=recognizer, model=Length())
    return pipeline([Response(word=word, task=task, audio=Recording(str(SPEECH)))])[0]


def test_a_hint_has_the_word_and_its_accented_spanish_and_never_its_meaning(own_home):
    recognizer = Hinted("The volcano will erupt")
    spoken(recognizer, word="Erupt")
    (hint,) = recognizer.hints
    told = " ".join(prompts_for(hint, "en") + prompts_for(hint, "es"))
    assert "erupt" in told and "erupción" in told
    assert not any(text in told for text in (*load_items()["erupt"].definitions, "lava", "volcano"))


def test_a_transcript_is_cached_for_its_own_word_only(own_home):
    hinted, plain = Hinted("One"), Parrot("Two")
    for word in ("erupt", "hero", "erupt"):
        for recognizer in (hinted, plain):
            Transcribe(recognizer)([Response(word=word, audio=Recording(str(SPEECH)))])
    assert (len(hinted.clips), len(plain.clips)) == (2, 1)


def hear(plain, *hinted, hint=ERUPT):
    """The decoder's choice, given what it hears without a prompt and then after each."""

    class Generator:
        replies = list(hinted)

        def considered(self, clip, phrases):
            return bool(hinted)

        def prompted(self, clips, prompts):
            return [Transcript(self.replies.pop(0), log_probability=-0.1)]

    decoder = Decoder.__new__(Decoder)
    decoder._generator = Generator()
    (heard,) = decoder._with_hints([None], [Transcript(plain, log_probability=-0.9)], [hint])
    assert not Generator.replies and heard.log_probability == -0.9
    return heard.text, *heard.rivals


@pytest.mark.parametrize(
    ("plain", "hinted", "kept"),
    [
        ("It erupted", [], ["It erupted"]),
        ("", [], [""]),
        ("It will a rub", ["it will erupt"], ["It will erupt", "It will a rub"]),
        ("It will a rub", ["It will rub", "It will erupt"], ["It will erupt", "It will a rub"]),
        ("It will a rub", ["It will rub", "It will robe", "It will a rub"], ["It will a rub"]),
        ("Do not interrupt me", ["Do not erupt me"], ["Do not interrupt me", "Do not erupt me"]),
        (
            "I like my dog",
            ["Use the word erupt", "Erupt.", "Say something with erupt"],
            ["I like my dog"],
        ),
    ],
)
def test_a_hint_counts_only_where_it_brings_its_word_and_leaves_a_rival(plain, hinted, kept):
    assert hear(plain, *hinted) == tuple(kept)


def test_a_definition_is_hinted_once():
    assert hear("To blow up", "To blow", hint=replace(ERUPT, expected=False)) == ("To blow up",)


@given(st.text("ab ", min_size=1, max_size=40), st.sampled_from(["en", "es"]))
def test_a_prompt_keeps_its_end_and_is_led_in_to_a_shared_length(prompt, language):
    tokens = prompt_tokens(prompt, language, lambda text: list(text.encode()))
    assert bytes(tokens).decode().endswith(prompt) and len(tokens) % 5 == 0


@pytest.mark.parametrize(
    ("text", "rival", "status", "flagged"),
    [
        ("It can erupt", "It can a rub in here", "scored", True),
        ("It can erupt", "It may erupt", "scored", False),
        ("It can erupt", "It can interrupt", "scored", True),  # the scorer gives both 1
        ("I don't know", "A volcano", "DK", True),
        ("I don't know", "I dunno", "DK", False),
        (
            "Use erupt in a sentence. It erupts",
            "Use erupt in a sentence. It erupted",
            "scored",
            False,
        ),
    ],
)
def test_a_rival_reading_is_flagged_if_it_would_score_differently(
    own_home, text, rival, status, flagged
):
    answer = spoken(Parrot(text, rivals=(rival,)))
    assert (answer.status, answer.transcript, answer.rivals) == (status, text, ())
    assert answer.reasons == (doubts.OTHER_READING.naming(rival),) * flagged


@pytest.mark.parametrize(
    ("task", "rival", "flagged"),
    [
        ("sentence", "A rub", True),
        ("sentence", "It erupted", False),
        ("definition", "A rub", False),
    ],
)
def test_a_sentence_whose_word_is_in_doubt_is_never_a_silent_zero(own_home, task, rival, flagged):
    answer = spoken(Parrot("He erupts", rivals=(rival,)), task=task)
    assert (answer.score, answer.reasons) == (0, (doubts.DOUBTFUL_WORDS,) * flagged)


def test_a_correction_settles_rivals_and_switches(own_home):
    answer = spoken(Parrot("It erupts", rivals=("It is a rub",), switched=True))
    assert {doubts.kind_of(reason) for reason in answer.reasons} == {"other_reading", "switched"}
    unweighed = replace(answer, rivals=("It is a rub",))
    assert correct(scoring_pipeline(model=Length()), unweighed, "It erupts").reasons == ()


def test_the_closest_choice_of_another_word_is_the_fork():
    vocabulary = [" cat", " Cat", " hat", " the", " a", ",", " sat", " set"]
    rows = np.full((4, 9), -9.0)
    rows[1, [3, 4]] = 0, -0.01  # only another article
    rows[2, [0, 1, 5, 2]] = 0, -0.01, -0.02, -0.5
    rows[3, [6, 7]] = 0, -0.7

    def fork():
        return closest_fork([8, 3, 0, 6], rows[:, :8], lambda ids: vocabulary[ids[0]])

    assert fork() == [8, 3, 2]
    rows[2, 2] = -np.inf
    assert fork() == [8, 3, 0, 7]
    rows[3, 7] = -2
    assert fork() is None


@pytest.mark.parametrize(
    ("hint", "text", "swapped"),
    [
        (Hint("erupt"), "It will erupt!", ["It will interrupt!"]),
        (Hint("erupt"), "Erupt, I erupt.", ["Interrupt, I interrupt."]),
        (Hint("erupt"), "It erupted.", ["It interrupt.", "It interrupted."]),
        (Hint("erupt", ("hacer erupción",)), "Va a hacer erupción ya", ["Va a interrupt ya"]),
        (Hint("food chain"), "A food chain is food.", ["A interrupt is food."]),
        (Hint("erupt"), "It is eruptive.", []),
    ],
)
def test_a_sound_alike_takes_the_place_of_the_word_alone(hint, text, swapped):
    assert hint.swapped(text, ["interrupt"]) == swapped


@pytest.mark.parametrize(
    ("heard", "expected", "rival"),
    [(-1, 0, True), (-6, 0, False), (-6, -12, True), (-15, -40, False)],
)
def test_a_sound_alike_is_a_rival_if_only_its_sense_speaks_against_it(heard, expected, rival):
    def likelihoods(clips, texts, language):
        assert texts == [" It will erupt.", " It will interrupt."]
        return np.array([-2.0, -2 + (expected if "hiss" in clips else heard)])

    tokens = SimpleNamespace(encode=lambda text: text if "will" in text else [0])
    vocabulary = SimpleNamespace(tokens=tokens)
    engine = SimpleNamespace(
        likelihoods=likelihoods, encode=lambda *_: "hiss", vocabulary=vocabulary
    )
    plain, hint = Transcript("It will erupt."), Hint("erupt", confused=("interrupt", "sneeze"))
    clip = Encoded("speech", 2.0, Transcript(""), nearest=np.zeros(1))
    weighed = Decoder(engine, 1)._with_confusion(clip, plain, hint, Decoding())
    assert weighed == replace(plain, rivals=("It will interrupt.",) * rival)


def weigh_texts_and_halves(window, folder, said):
    engine = ShortWindow(folder, 1) if window == "short" else FullWindow(folder, "cpu", 1)
    texts = [f" {said.text}", f" {said.text.replace('people', 'purple')}"]
    tokens = list(map(engine.vocabulary.tokens.encode, texts))
    other = soundfile.read(next((SAMPLES / "recordings").glob("002_measure_sen*")), dtype="float32")
    switched = []
    for sound in (CLIP, np.r_[CLIP, other[0]]):
        clip = Encoded(engine.encode(sound, 1), len(sound) / 16000, said, may_switch=True)
        switched.append(languages.with_dropped_half(engine, clip, said).switched)
    return *engine.likelihoods([engine.encode(CLIP, 1)] * 2, tokens, "en"), switched


@pytest.mark.parametrize("window", ["short", "full"])
def test_both_engines_find_what_was_said_likelier_and_notice_a_dropped_half(window):
    said, folder = Whisper("tiny").transcribe([CLIP])[0], converted("tiny")
    right, wrong, switched = apart_from_torch(weigh_texts_and_halves, window, folder, said)
    assert right > -8 and wrong < right - 4
    assert switched == [False, True]


def test_a_beams_rival_is_close_and_has_other_words():
    assert runner_up([("A cat", -1), ("a cat.", -1.1), ("A hat", -1.5), ("A bat", -1.6)]) == (
        "A hat",
    )
    assert runner_up([("A cat", -1), ("A hat", -4)]) == ()


@pytest.mark.parametrize("fixed", ["", "en"])
@pytest.mark.parametrize(("second_half", "switched"), [(0.7, True), (0.02, False)])
def test_a_half_in_the_other_language_is_a_switch(fixed, second_half, switched):
    def detect(clips):
        spanish = [0.05] if len(clips) == 1 else map(np.mean, clips)
        return [{"es": chance, "en": 1 - chance} for chance in spanish]

    engine = SimpleNamespace(
        detect=detect,
        part=lambda states, start, end: states[start:end],
        vocabulary=SimpleNamespace(multilingual=True),
    )
    states = np.r_[np.zeros(100), np.full(100, second_half), np.zeros(150)]
    (clip,) = languages.choose(engine, [states], [4.0], fixed)
    assert (clip.blank.language, clip.blank.switched) == ("en", switched)


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        (Parrot("It erupts"), "Again", "It erupts"),
        (Parrot("It erupts", log_probability=-1), "Again", "Again"),
        (Parrot("It erupts", log_probability=-1), "", "It erupts"),
        (Parrot("It erupts", rivals=("It rubs",)), "Again", "Again"),
        (Parrot("It rubs"), "Again", "Again"),
    ],
)
def test_careful_gives_only_doubtful_clips_a_second_hearing(first, second, kept):
    assert Careful(first, Parrot(second)).transcribe_hinted([CLIP], [ERUPT])[0].text == kept


def test_whisper_does_not_write_a_word_that_was_not_said():
    hints = [None, Hint("photosynthesis"), Hint("food chain", ("cadena alimenticia",)), ERUPT]
    plain, *hinted = Whisper("tiny").transcribe_hinted([CLIP] * 4, hints)
    assert "people" in plain.text and [heard.text for heard in hinted] == [plain.text] * 3


def test_a_sessions_sentence_is_heard_again_once_its_word_is_known(own_home):
    class Session:
        fingerprint = "session"

        def transcribe(self, clips):
            lines = ["Use erupt in a sentence.", "It will a rub.", *["Good job."] * len(clips)]
            return [Transcript(line) for line in lines[: len(clips)]]

        def transcribe_hinted(self, clips, hints):
            assert [hint.word for hint in hints] == ["erupt"]
            return [Transcript("It will erupt.", rivals=("It will a rub over there.",))]

    pipeline = scoring_pipeline(asr=Session(), model=Length(), sessions=True)
    (answer,) = pipeline([Response(audio=Recording(str(SAMPLES / "sessions" / "002.mp3"), 0, 15))])
    assert answer.text == "It will erupt."
    assert doubts.OTHER_READING.naming("It will a rub over there.") in answer.reasons
