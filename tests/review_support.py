"""A small class to review, and a scorer that learns without a model."""

import threading
from dataclasses import replace

import pytest
from app_support import HEARD, plan_round
from matplotlib import image
from playwright.sync_api import expect
from support import SPEECH, Parrot

from elva import Response, load_items, scoring_pipeline
from elva.errors import ModelError
from elva.reports.folder import ResultsFolder
from elva.scoring.vocabulary.answers import Judgement
from elva.web.workspace import Workspace
from elva.words.lookup import item_for

CHILDREN = [f"Sample {letter}" for letter in "ABCDE"]
ANSWERS = {
    "hero": ["has a cape", "Has a cape!", "cape and mask", "a sandwich", None],
    "erupt": ["go boom", "lava comes out of the top", "I don't know", "to stop a talk", "lava"],
}


class Pupil:
    """Gives a point for every three words, and doubts answers of two or three.

    It is sure of one that shares a long word with a sample, and gives it that sample's score.
    """

    tasks, languages = ("definition", "sentence"), ("en", "es")

    def __init__(self):
        self.free, self.broken = threading.Event(), False
        self.free.set()

    def judge(self, answers):
        assert self.free.wait(60)
        if self.broken:
            raise ModelError("The model is missing.")
        return [self._judge(answer) for answer in answers]

    def _judge(self, answer):
        said, meaning = answer.plain.split(), answer.item.definitions[0]
        for sample in answer.item.samples:
            if any(len(word) > 3 and word in sample.text for word in said):
                return Judgement(sample.score, 0.85, False, meaning, unsure=False)
        unsure, rated = len(said) in (2, 3), answer.item.word == "erupt"
        return Judgement(min(len(said) // 3, 2), 0.4 if unsure else 0.9, rated, meaning, "", unsure)


def open_space(folder, pupil):
    def make_pipeline(items, **options):
        return scoring_pipeline(items, **options | {"model": pupil, "asr": Parrot(HEARD)})

    return Workspace(ResultsFolder(folder), "tester", make_pipeline)


def give(space, answers, task="definition", **named):
    """Score a round in which each of `CHILDREN` says its text for each word. None is spoken."""
    given, children = plan_round(space, CHILDREN, (), **named)
    space.book.rounds.set_items(given.id, {word: item_for(load_items(), word) for word in answers})
    with space.book.transaction():
        for word, texts in answers.items():
            for child, text in zip(children, texts, strict=False):
                sound = text is None and space.book.answers.save_recording(
                    SPEECH.read_bytes(), ".wav"
                )
                said = Response(word=word, task=task, transcript=text, audio=sound or None)
                space.book.answers.add(given.id, child.id, said)
    space.scoring.wake()
    assert space.scoring.wait()
    return given


def add_picture(space, word):
    (given,), path = space.book.rounds.all(), space.folder.path / "picture.png"
    image.imsave(path, [[x * y for x in range(600)] for y in range(600)])
    items = space.book.rounds.items(given.id)
    space.book.rounds.set_items(given.id, items | {word: replace(items[word], picture=str(path))})


def row_of(space, text):
    return next(row for row in space.book.rows() if row.machine.transcript == text)


def verdicts(space):
    return {r.machine.transcript: r.decision.verdict for r in space.book.rows() if r.decision}


def press(page, key, message):
    page.evaluate("document.getElementById('message').textContent = ''")
    page.keyboard.press(key)
    expect(page.locator("#message")).to_contain_text(message, timeout=120_000)


@pytest.fixture
def pupil():
    return Pupil()


@pytest.fixture
def space(tmp_path, pupil):
    """In place of the empty workspace, one whose round has `ANSWERS`."""
    opened = open_space(tmp_path / "gradebook", pupil)
    give(opened, ANSWERS)
    yield opened
    pupil.free.set()
    opened.close()
