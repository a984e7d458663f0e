import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import soundfile
import threadpoolctl
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, SPEECH, apart_from_torch

from elva import ElvaError, Recording, Response, Transcribe, Transcript, hub
from elva.asr.hints import Hint
from elva.asr.whisper import model as whisper
from elva.asr.whisper import rivals
from elva.asr.whisper.conversion import converted, hub_name
from elva.asr.whisper.decoding import Decoder, Decoding
from elva.asr.whisper.full_window import FullWindow
from elva.asr.whisper.legibility import illegible
from elva.asr.whisper.model import Whisper
from elva.asr.whisper.short_window import ShortWindow
from elva.text import words

CLIP = soundfile.read(SPEECH, dtype="float32")[0]
LOOP = "Thank you. " * 12


@pytest.mark.parametrize(
    ("name", "meant"),
    [("turbo", "large-v3-turbo"), ("large", "large-v3"), ("large-v1", "large"), ("base.en",) * 2],
)
def test_sizes_mean_what_they_mean_in_faster_whisper(name, meant):
    assert hub_name(name) == hub_name(f"whisper-{name}") == f"openai/whisper-{meant}"


@pytest.mark.parametrize(
    "text",
    [
        "¿El niño? ¡Sí, el 1.º, un pingüino… que cuesta 5 €!",
        "It's very, very, very, very big.",
        "I don't know. I don't know. I don't know.",
        "A hero is someone who helps and a hero is someone who is brave and a hero is nice.",
    ],
)
def test_what_a_child_may_say_is_legible(text):
    assert not illegible(text)


@given(st.sampled_from(["他", "да", "λ", "ש", "한", "\ufffd"]), st.integers(0, 15))
def test_another_script_anywhere_is_illegible(letter, at):
    assert illegible("A hero is brave"[:at] + letter + "A hero is brave"[at:])


@given(st.lists(st.text("bdlost", min_size=1, max_size=9), min_size=1), st.integers(20, 40))
def test_a_loop_after_real_words_is_illegible(phrase, times):
    assert illegible("A hero saves people from fires, " + f"{' '.join(phrase)}, " * times)


class Scripted(Decoder):
    """The decoder's choices, with what it hears the first and the second time given."""

    fingerprint = "scripted"

    def __init__(self, first, second, whole_window=False):
        self._workers, self._engine = 1, SimpleNamespace(whole_window=whole_window)
        self.texts = [first, second]

    def _round(self, clips, hints, margin, options):
        text = self.texts.pop(0)
        return [Transcript(text, log_probability=-2, garbled=illegible(text)) for _ in clips]

    def transcribe(self, clips):
        return super().transcribe(clips, [None] * len(clips), Decoding())


@pytest.mark.parametrize(
    ("first", "second", "written"),
    [
        (LOOP, "他很勇敢", None),
        ("他", LOOP, None),
        (LOOP, "Brave", "Brave"),
        ("Brave", LOOP, "Brave"),
    ],
)
def test_an_illegible_hearing_is_never_written(own_home, first, second, written):
    (heard,) = Transcribe(Scripted(first, second))([Response(audio=Recording(str(SPEECH)))])
    assert (heard.transcript, heard.score, heard.needs_review) == (written, None, True)
    assert (heard.status == "error") == (written is None)


def test_the_whole_window_is_heard_once():
    assert Scripted("First", "Second", whole_window=True).transcribe([CLIP])[0].text == "First"


@given(st.lists(st.integers(1, 21 * 16_000), max_size=40), st.booleans())
def test_every_clip_is_in_one_round(lengths, whole_window):
    rounds = Scripted("", "", whole_window)._rounds([range(n) for n in lengths], 0.8)
    assert [length for rows in rounds for length in lengths[rows]] == lengths


def test_a_bare_checkpoint_needs_its_tokenizer_and_survives_an_interruption(tmp_path, monkeypatch):
    (usual,) = Whisper("tiny").transcribe([CLIP])
    monkeypatch.setenv("ELVA_MODELS", str(tmp_path / "models"))
    original, tuned = hub.fetch("openai/whisper-tiny"), tmp_path / "tuned"
    tuned.mkdir()
    for name in ("config.json", "model.safetensors"):
        shutil.copy(original / name, tuned)
    with pytest.raises(ElvaError, match="Copy tokenizer.json"):
        Whisper(str(tuned)).transcribe([CLIP])
    shutil.copy(original / "tokenizer.json", tuned)
    partial = tmp_path / "models" / f"tuned-{hub.revision_of(str(tuned))}.partial1"
    partial.mkdir(parents=True)
    (partial / "model.bin").write_text("half")
    target = converted(str(tuned))
    assert not partial.exists()
    assert Whisper(str(target)).transcribe([CLIP]) == [usual]


def test_an_english_only_model_told_spanish_says_so():
    decoder = Scripted("", "")
    decoder._engine.vocabulary = SimpleNamespace(multilingual=False)
    with pytest.raises(ElvaError, match="knows only English"):
        Decoder.transcribe(decoder, [CLIP], [None], Decoding("es"))


def test_a_clip_is_heard_the_same_whatever_its_neighbours():
    clips = [CLIP, CLIP[:20_000], CLIP[15_000:], np.tile(CLIP, 2)]
    assert Whisper("tiny").transcribe(clips)[:2] == [
        Whisper("tiny").transcribe([c])[0] for c in clips[:2]
    ]


def test_two_threads_get_their_own_transcripts():
    clips = [np.tile(CLIP, 3), CLIP[:20_000], CLIP[15_000:], CLIP]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(lambda clip: Whisper("tiny").transcribe([clip])[0], clips))
    assert together == Whisper("tiny").transcribe(clips)


def test_an_abandoned_recogniser_is_not_started_again():
    with whisper.abandoning(), pytest.raises(ElvaError, match="was stopped"):
        Whisper("tiny", device="cpu").transcribe([CLIP])
    assert whisper._worker._process is None


def hear_in_every_way(folder):
    rivals.CLOSE = -50  # any runner-up counts as close
    return [
        Decoder(engine, 1).transcribe([CLIP], [Hint("saved")], options)[0]
        for engine in (ShortWindow(folder, 1), FullWindow(folder, "cpu", 1))
        for options in (Decoding(), Decoding(beam_below=0))
    ]


def test_both_engines_hear_the_words_greedily_and_by_beam():
    heard = apart_from_torch(hear_in_every_way, converted("tiny"))
    assert all("person who saves people" in h.text for h in heard)
    assert [h.language for h in heard] == ["en"] * 4
    assert np.ptp([h.log_probability for h in heard]) < 0.2
    for greedy in heard[::2]:
        (rival,) = greedy.rivals
        assert rival != greedy.text and len(set(words(rival)) & set(words(greedy.text))) >= 2


def load_engine(folder, threads):
    with threadpoolctl.threadpool_limits(threads, "blas"):
        ShortWindow(folder, threads)


def test_the_kept_silence_is_the_same_whoever_makes_or_mends_it(tmp_path, monkeypatch):
    folder, contents = converted("tiny"), set()
    monkeypatch.setenv("ELVA_MODELS", str(tmp_path))
    for threads in (1, 2):
        apart_from_torch(load_engine, folder, threads)
        (kept,) = tmp_path.glob("silence-*")
        contents.add(kept.read_bytes())
        kept.write_text("half")
    assert len(contents) == 1


# As CTranslate2 without cuBLAS: the model loads, and computing fails. It notes who tried what.
BROKEN_GPU = """
import os, sys
sys.modules.update(dict.fromkeys(("torch", "transformers")))
import faster_whisper

class Broken:
    is_multilingual, device = True, "cuda"
    def encode(self, features, to_cpu):
        print(os.getpid(), features.shape[-1], file=open("encodes.txt", "a"))
        raise RuntimeError("Library libcublas.so.12 is not found")

class Model(faster_whisper.WhisperModel):
    def __init__(self, folder, device, **options):
        super().__init__(folder, "cpu", **options)
        self.model = Broken() if device == "cuda" else self.model

faster_whisper.WhisperModel = Model
"""


def test_a_gpu_is_probed_once_and_left_for_a_fresh_worker(tmp_path, monkeypatch):
    model = Whisper(str(converted("tiny")), device="cuda")
    (tmp_path / "sitecustomize.py").write_text(BROKEN_GPU)
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{ROOT}")
    warnings = []
    monkeypatch.setattr("elva.devices.log.warning", lambda text, why: warnings.append(text % why))
    whisper.release()
    whisper._device.cache_clear()
    try:
        assert ["people" in model.transcribe([CLIP])[0].text for _ in range(2)] == [True, True]
        failed, frames = map(int, Path("encodes.txt").read_text().split())
        assert failed != whisper._worker._process.pid and frames == 100
    finally:
        whisper.release()
    (warning,) = warnings
    assert "libcublas.so.12" in warning and ".[gpu]" in warning


def test_a_download_shows_bytes_and_time_left(tmp_path, monkeypatch, capsys):
    def download(repository, tqdm_class, **options):
        network, disk = (tqdm_class(total=4_000_000, unit="B") for _ in range(2))
        with tqdm_class(total=1, desc="Fetching 1 files") as files:
            time.sleep(1.1)  # a quick download shows no bar
            network.update(1_000_000)
            disk.update(500_000)
            files.update()
        assert (hub.downloading().done, hub.downloading().total) == (1_000_000, 4_000_000)
        (tmp_path / "model.safetensors").touch()
        return tmp_path

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    huggingface_hub.utils.disable_progress_bars()  # as loading an encoder does
    hub.fetch("some/model")
    shown = capsys.readouterr().err
    assert re.search(r"model:  25%.*1\.00M/4\.00M \[\d\d:\d\d<\d\d:\d\d", shown)
    assert "files" not in shown
