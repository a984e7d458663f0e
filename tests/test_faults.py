import errno
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from unittest.mock import ANY

import huggingface_hub
import numpy as np
import pytest
from faults_support import cached, wait_for
from support import ELVA, HEADER, SAMPLES, SPEECH, Parrot, scores, write_table

from elva import ElvaError, Recording, Response, Transcribe, hub
from elva.asr.whisper import model as whisper
from elva.devices import Device
from elva.pipelines.core import WINDOW
from elva.reports.folder import ResultsFolder
from elva.scoring.bundle import SHIPPED
from elva.scoring.encoder import Encoder
from elva.web.publisher import Publisher

RESCORE = ("score", SAMPLES / "recordings", "--asr", "base", "--out")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_rows(elva, many_clips, own_home, stop):
    command, unbroken = many_clips
    process = subprocess.Popen([*ELVA, *command], stderr=subprocess.PIPE, text=True)
    wait_for(lambda: len(cached(own_home)) >= WINDOW)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    done = cached(own_home)
    elva(*command)
    assert scores("out") == unbroken
    assert done.items() < cached(own_home).items()


@pytest.fixture
def decided(results):
    folder = ResultsFolder(results)
    folder.book.update_settings(learning=False)  # so that a rerun gives the same scores
    folder.book.decisions.decide(folder.rows()[0].id, "tester", "1")
    folder.refresh()
    return folder


def fail_with(monkeypatch, name, number, when=lambda *arguments: True):
    real = getattr(os, name)

    def failing(*arguments):
        if when(*arguments):
            raise OSError(number, os.strerror(number))
        return real(*arguments)

    monkeypatch.setattr(os, name, failing)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}


def test_a_full_disk_leaves_the_results_as_they_were(elva, results, decided, monkeypatch):
    before, rows = contents(results), [row.cells() for row in decided.rows()]
    fail_with(monkeypatch, "fsync", errno.ENOSPC)
    assert "No space left" in elva(*RESCORE, results, status=2).stderr
    assert [row.cells() for row in decided.rows()] == rows
    assert contents(results) == before | {"gradebook.sqlite": ANY}


def test_scores_open_in_excel_lose_no_decision(elva, results, decided, monkeypatch):
    with monkeypatch.context() as patch:
        fail_with(
            patch, "replace", errno.EACCES, lambda _, target: Path(target).name == "scores.csv"
        )
        assert "open in Excel" in elva(*RESCORE, results, status=2).stderr
        decided.book.decisions.decide(decided.rows()[1].id, "tester", "NR")
        assert "open in Excel" in Publisher(decided).finish()
    elva("report", results)
    assert sum(bool(row["reviewer"]) for row in scores(results)) == 2


def test_a_second_run_on_one_folder_is_refused(elva, results):
    with ResultsFolder(results).claimed():
        assert "Another elva run" in elva(*RESCORE, results, status=2).stderr


def test_someone_elses_scores_file_is_not_replaced(elva):
    write_table("scores.csv", HEADER, (1, "hero", "def", "DK"))
    assert "not written by elva" in elva("score", "scores.csv", "--out", ".", status=2).stderr


def test_a_read_only_folder_is_scored_and_left_as_it_was(elva):
    folder = Path("in")
    folder.mkdir()
    shutil.copy(SPEECH, folder)
    before = folder.stat().st_mtime_ns, contents(folder)
    folder.chmod(0o555)
    elva("score", folder, "--asr", "tiny")
    assert (folder.stat().st_mtime_ns, contents(folder)) == before


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-5], lambda b: b.replace(b"brave", b"grave")]
)
def test_a_damaged_transcript_is_made_again(own_home, damage):
    parrot, clip = Parrot("brave"), [Response(audio=Recording(str(SPEECH)))]
    first = Transcribe(parrot)(clip)
    assert (Transcribe(parrot)(clip), len(parrot.clips)) == (first, 1)
    (entry,) = cached(own_home)
    entry.write_bytes(damage(entry.read_bytes()))
    assert (Transcribe(parrot)(clip), len(parrot.clips)) == (first, 2)


def test_a_damaged_embedding_cache_is_rebuilt(own_home):
    texts = ["a", "a much longer text than that"]
    first = Encoder(hub.MINILM).embed(texts)
    (own_home / "vectors" / "answers.sqlite").write_bytes(b"damaged" * 999)
    assert np.allclose(Encoder(hub.MINILM).embed(texts[::-1])[::-1], first)


@pytest.mark.parametrize("name", ["model/manifest.json", "results/run.json"])
def test_a_newer_format_is_refused_and_left_alone(elva, results, decided, name):
    shutil.copytree(SHIPPED / "vocabulary", "model")
    Path(name).write_text(json.dumps(json.loads(Path(name).read_text()) | {"format": 99}))
    before = contents(results)
    assert "newer elva" in elva(*RESCORE, results, "--model", "model", status=2).stderr
    assert contents(results) == before


def test_an_interrupted_download_is_explained_and_then_finished(tmp_path, monkeypatch):
    online = False

    def download(repository, allow_patterns, **options):
        if "model.safetensors" in allow_patterns and not online:
            raise ConnectionError("connection reset")
        (tmp_path / allow_patterns[0].replace("*", "config")).touch()
        return tmp_path

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(
        huggingface_hub, "try_to_load_from_cache", lambda *a, **k: str(tmp_path / "config.json")
    )
    with pytest.raises(ElvaError, match="connection reset.*run again"):
        hub.fetch("some/model")
    online = True
    assert (hub.fetch("some/model") / "model.safetensors").exists()


def test_a_crashed_recogniser_is_started_again(own_home):
    stage = Transcribe(whisper.Whisper("tiny"))
    clips = [Response(audio=Recording(str(SPEECH), start)) for start in (0, 0.1, 0.2)]
    stage(clips[:1])
    whisper._worker._process.kill()
    assert ["people" in r.transcript for r in stage(clips[1:])] == [True, True]


def test_a_failing_gpu_is_left_for_the_cpu_once():
    tried = []

    def work(device):
        tried.append(device)
        if device == "cuda":
            raise RuntimeError("cuBLAS is missing")
        return len(tried)

    device = Device("auto", has_gpu=lambda: True)
    assert ([device.run(work), device.run(work)], tried) == ([2, 3], ["cuda", "cpu", "cpu"])


def test_asking_for_a_gpu_scores_with_or_without_one(elva, own_home):
    elva("score", SPEECH, "--asr", "tiny", "--device", "cuda", "--out", "out")
    assert scores("out")[0]["score"] == "2"
