import csv
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from elva import Transcript
from elva.scoring.vocabulary.answers import Judgement

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
SPEECH = SAMPLES / "recordings" / "001_hero_definition.wav"
ELVA = (sys.executable, "-m", "elva")
HEADER = ("student", "word", "task", "response")


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def scores(folder):
    return read_csv(Path(folder) / "scores.csv")


def write_table(path, *rows):
    with open(path, "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return Path(path)


def apart_from_torch(function, *arguments):
    """The result of `function` in a process of its own, since CTranslate2 must not meet torch."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _bar_torch) as pool:
        return pool.submit(function, *arguments).result()


def _bar_torch():
    assert "torch" not in sys.modules
    sys.modules.update(dict.fromkeys(("torch", "transformers")))


class Parrot:
    """A recogniser for unit tests, which hears the same words in every clip."""

    def __init__(self, text, **evidence):
        self.heard = Transcript(text, **evidence)
        self.fingerprint = repr(self.heard)
        self.clips = []

    def transcribe(self, clips):
        self.clips += clips
        return [self.heard] * len(clips)


class Length:
    """A scorer for unit tests, which gives a point for every three words."""

    tasks = ("definition", "sentence")
    languages = ("en", "es")

    def judge(self, answers):
        scores = [min(len(answer.text.split()) // 3, 2) for answer in answers]
        return [Judgement(score, 0.9, True, "", f"worth {score}") for score in scores]
