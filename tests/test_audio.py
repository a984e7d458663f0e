import struct
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import torch
from support import SPEECH, Parrot

from elva import Recording, Response, Transcribe, Waveform
from elva.asr import audio, vad
from elva.asr.whisper.model import Whisper
from elva.errors import AudioError

RATE = audio.RATE
VOICE = soundfile.read(SPEECH, dtype="float32")[0]
WAV = SPEECH.read_bytes()
NOISE = np.random.default_rng(0).normal(size=4 * RATE)


def saved(samples, subtype="FLOAT"):
    soundfile.write("a.wav", samples, RATE, subtype)
    return Recording("a.wav")


def written(content):
    Path("10:30 ñ.wav").write_bytes(content)
    return Recording("10:30 ñ.wav")


def encoded(container, codec, rate, samples=VOICE):
    with av.open("a.wav", "w", container) as output:
        stream = output.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return Recording("a.wav")


def sized(length):
    return written(WAV[:40] + struct.pack("<I", length) + WAV[44:])


def hear(source, recognizer=None, **options):
    return Transcribe(recognizer or Parrot("brave"), **options)([Response(audio=source)])[0]


FORMS = {
    "size zero": lambda: sized(0),
    "size stale": lambda: sized(RATE),
    "size unknown": lambda: sized(0xFFFFFFFF),
    "trailing tags": lambda: written(WAV + b"LIST\x04\x00\x00\x00INFO"),
    "inverted stereo": lambda: saved(np.c_[VOICE, -VOICE]),
    "dead channel": lambda: saved(np.c_[0 * VOICE, VOICE]),
    "quiet": lambda: saved(VOICE / 100, "PCM_16"),
    "offset": lambda: saved(VOICE + 0.3),
    "m4a named wav": lambda: encoded("ipod", "aac", 44100),
    "webm named wav": lambda: encoded("webm", "libopus", 48000),
    "tensor": lambda: Waveform(torch.tensor(VOICE).repeat_interleave(3).expand(2, -1), 3 * RATE),
    "integers": lambda: Waveform((VOICE * 32767).astype(np.int16)[:, None], RATE),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_are_heard_in_full(form):
    source = FORMS[form]()
    sound = audio.load(source)
    assert (len(sound.samples), sound.doubts) == (pytest.approx(len(VOICE), abs=1500), ())
    assert "saves people" in hear(source, Whisper("tiny")).transcript


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: written(b""), "empty"),
        (lambda: written(WAV[:44]), "no sound"),
        (lambda: written(WAV[:6000]), "cut off before any speech"),
        (lambda: written(b"upload failed"), "not audio"),
        (lambda: written(b"ffconcat version 1.0\nfile other.wav\n"), "not audio"),
        (lambda: saved(np.where(np.arange(len(VOICE)) == 9000, np.nan, VOICE)), "NaN"),
        (lambda: Recording("absent.wav"), "Cannot open"),
        (lambda: Recording(str(SPEECH), 60, 70), "start time"),
    ],
)
def test_broken_audio_is_an_error_and_never_a_zero(make, cause):
    Path("other.wav").write_bytes(WAV)
    response = hear(make())
    assert (response.status, response.score) == ("error", None)
    assert cause in response.reasons[0]


def test_bare_aac_that_starts_with_digital_silence_is_whole():
    samples = np.r_[np.zeros(6 * RATE, np.float32), VOICE]
    sound = audio.load(encoded("adts", "aac", 44100, samples))
    assert (len(sound.samples), sound.doubts) == (pytest.approx(len(samples), abs=1500), ())


def test_a_half_uploaded_file_is_heard_and_flagged():
    assert hear(written(WAV[: len(WAV) // 2])).reasons == (audio.CUT_OFF,)


def test_a_damaged_packet_costs_only_itself():
    content = bytearray(Path(encoded("ipod", "aac", 44100).path).read_bytes())
    content[5000:6000] = b"\xff" * 1000
    sound = audio.load(written(content))
    assert (len(sound.samples) > 0.8 * len(VOICE), sound.doubts) == (True, (audio.CUT_OFF,))


def test_an_overlong_recording_is_refused(monkeypatch):
    monkeypatch.setattr(audio, "MAX_HOURS", 1 / 3600)
    with pytest.raises(AudioError, match="limit"):
        audio.load(saved(VOICE))


@pytest.mark.parametrize(
    "samples", [0 * NOISE, NOISE / 30, NOISE / 999 + np.sin(np.arange(4 * RATE) / 42) / 30]
)
def test_noise_never_reaches_the_recogniser(samples):
    parrot = Parrot("Thank you.")
    assert (hear(saved(samples), parrot).transcript, parrot.clips) == ("", [])


@pytest.mark.parametrize("name", vad.DETECTORS)
def test_each_detector_finds_speech_after_a_long_silence(name):
    samples = np.r_[np.zeros(25 * RATE), VOICE].astype(np.float32)
    spans = vad.Activity.of(samples, vad.DETECTORS[name]).spans(pause=1)
    assert 24.7 < spans[0][0] < 26 < 27 < spans[-1][1]


class Hesitant:
    def probabilities(self, samples):
        return np.full(len(samples) // vad.FRAME, 0.4)


def test_doubtful_speech_goes_to_review_without_invented_text():
    assert hear(saved(VOICE), Parrot("brave"), detector=Hesitant()).needs_review
    invented = hear(saved(VOICE), Parrot("Thank you."), detector=Hesitant())
    assert (invented.transcript, invented.needs_review) == ("", True)


def test_speech_without_words_is_not_nr():
    assert hear(saved(VOICE), Parrot("")).status == "error"


@pytest.mark.parametrize(
    "evidence", [{"log_probability": -1.5}, {"language_probability": 0.6}, {"garbled": True}]
)
def test_weak_evidence_goes_to_review(evidence):
    assert hear(saved(VOICE), Parrot("brave", **evidence)).needs_review


def test_a_clip_over_thirty_seconds_is_heard_to_its_end():
    clips = [soundfile.read(path)[0] for path in sorted(SPEECH.parent.glob("001_*"))]
    samples = np.concatenate([*clips[:4], *clips[:4], *clips[4:]])
    assert len(samples) > 35 * RATE
    transcript = hear(saved(samples), Whisper("tiny")).transcript
    assert "volcano" in transcript[:30] and "shoes" in transcript[-20:]


def test_a_transcript_does_not_depend_on_its_neighbours():
    clips = [
        vad.levelled(soundfile.read(path)[0]) for path in sorted(SPEECH.parent.glob("00[13]_*"))
    ]
    whisper = Whisper("tiny")
    assert [t.text for t in whisper.transcribe(clips)] == [
        whisper.transcribe([c])[0].text for c in clips
    ]


@pytest.mark.parametrize("seconds", [0.15, 0.45, 0.9])
def test_a_tap_on_the_record_button_is_not_a_silent_child(seconds):
    hiss = np.random.default_rng(0).normal(0, 0.003, round(seconds * 16000))
    (tap,) = Transcribe(Parrot("Yes"))([Response(audio=Waveform(hiss, 16000))])
    assert (tap.status, tap.score) == ("error", None)


def test_a_scrap_of_speech_goes_to_a_person():
    samples, rate = soundfile.read(SPEECH)
    loudest = int(np.abs(samples).argmax())
    scrap = Waveform(samples[loudest - rate // 5 : loudest + rate // 5], rate)
    assert Transcribe(Parrot("Yes"))([Response(audio=scrap)])[0].needs_review
