"""The built-in scorer on words that no person has rated. The answers are model-labelled."""

import csv
from collections import Counter

import pytest

from elva import Response, parse_items, scoring_pipeline
from elva.doubts import HOLLOW
from elva.intake.word_lists import load_items
from elva.scoring.bundle import SHIPPED
from elva.words import bank


def scored(word, task, text, items=None):
    (answer,) = scoring_pipeline(items).run([Response(word=word, task=task, transcript=text)])
    return answer


@pytest.mark.parametrize(
    ("word", "task", "text"),
    [
        ("migrate", "definition", "they stay in one place all year and never travel"),
        ("hero", "definition", "a person that never rescues anybody"),
        ("transparent", "definition", "you cannot see through it"),
        ("melt", "definition", "cuando el agua se hace hielo"),
        ("gravity", "sentence", "Gravity is the word on my spelling list because we have a test"),
        ("evaporate", "definition", "sun up the puddle is air water of goes the"),
        ("habitat", "sentence", "forest habitat animals trees live food water"),
    ],
)
def test_opposites_and_empty_talk_get_no_unchecked_credit(word, task, text):
    answer = scored(word, task, text)
    assert answer.score == 0 or answer.needs_review


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("drought", "there is no rain for a long time"),
        ("transparent", "you can see throgh it"),
        ("habitat", "el lugar donde vive un animal"),
    ],
)
def test_negatives_misspellings_and_spanish_keep_their_credit(word, text):
    answer = scored(word, "definition", text)
    assert answer.score > 0 and HOLLOW not in answer.reasons


def test_a_sure_score_on_a_new_word_is_not_flagged_and_says_what_it_rests_on():
    items = parse_items("hero\nhabitat\nsnorkel - a tube for breathing under water")
    found = [scored(word, "definition", "my cousin has a bike", items) for word in items]
    assert [answer.evidence for answer in found] == ["rated", "written", "definition"]
    assert [(answer.score, answer.reasons) for answer in found] == [(0, ())] * 3


def test_the_shipped_weights_are_small():
    assert (SHIPPED / "vocabulary" / "weights.safetensors").stat().st_size < 25e6


def test_hollow_answers_are_to_bank_words_outside_the_study():
    with (bank.FOLDER / "hollow.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert all(bank.senses_of(row["word"]) and row["word"] not in load_items() for row in rows)
    assert Counter(row["task"] for row in rows).keys() == {"definition", "sentence"}
    assert len({row["response"] for row in rows}) == len(rows)
