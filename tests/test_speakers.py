import subprocess

import numpy as np
import pytest
from support import SAMPLES

from benchmarks.sessions import FLAGGED, MISSING, RIGHT, UNNOTICED, verdict
from elva import Recording, Response
from elva.asr import audio, vad
from elva.asr.speakers import changes, pair, weights
from elva.asr.speakers.encoder import encoder, unit
from elva.errors import ModelError


def prints(voices, seed):
    """Twenty made-up prints, taking `voices` in turn."""
    generator = np.random.default_rng(seed)
    centres = unit(generator.random((voices, 256)) ** 2)
    return unit(centres[np.arange(20) % voices] + generator.normal(0, 0.03, (20, 256)))


@pytest.mark.parametrize("seed", range(5))
def test_voices_overrule_misleading_words_and_one_voice_is_not_split(seed):
    seconds, leaning = np.ones(20), np.resize([2.0, -2.0], 20)
    leaning[:4] *= -1
    assert ((pair.log_odds(prints(2, seed), seconds, leaning) + leaning) > 0).tolist() == [
        True,
        False,
    ] * 10
    assert pair.log_odds(prints(1, seed), seconds, leaning) is None
    assert pair.log_odds(prints(1, seed), seconds) is None


def test_speech_is_cut_where_the_speaker_changes_with_hardly_a_pause():
    clips = []
    for item in ("hero_definition", "hero_sentence", "measure_definition"):
        for child in ("001", "002"):
            sound = audio.load(
                Recording(str(SAMPLES / "recordings" / f"{child}_{item}.wav"))
            ).samples
            loud = np.flatnonzero(np.abs(sound) > 0.03)
            clips.append(sound[loud[0] : loud[-1] + audio.RATE // 8])
    samples = np.concatenate(clips)
    spans = vad.Activity.of(samples, vad.Silero()).spans(0.35)
    ends = [end for _, end in changes.by_speaker(samples, spans, encoder())]
    assert len(spans) < 3
    assert ends == pytest.approx(np.cumsum([len(clip) for clip in clips]) / audio.RATE, abs=0.2)


@pytest.mark.parametrize("fault", ["offline", "another file"])
def test_a_failed_download_says_so_and_leaves_nothing(fault, tmp_path, monkeypatch):
    def offline(command, **_):
        raise subprocess.CalledProcessError(1, command)

    monkeypatch.setenv("ELVA_MODELS", str(tmp_path))
    monkeypatch.setattr(weights, "_installed", lambda: None)
    monkeypatch.setattr(subprocess, "run", offline)
    if fault == "another file":
        monkeypatch.setattr(weights, "_downloaded", lambda: b"something else")
    with pytest.raises(ModelError, match="resemblyzer"):
        weights.load()
    assert not list(tmp_path.iterdir())


def test_the_benchmark_wants_the_whole_answer_and_none_of_the_examiner():
    def judge(start, end, *reasons):
        row = Response(audio=Recording("x.wav", start, end), reasons=reasons)
        return verdict([row], (2, 4), [(0, 1.5), (4.5, 6)])

    assert judge(1.8, 4.2) == RIGHT
    assert judge(1.8, 4.7) == judge(3, 4.2) == UNNOTICED
    assert judge(1, 4.2, "A doubt.") == FLAGGED
    assert verdict([], (2, 4), []) == MISSING
