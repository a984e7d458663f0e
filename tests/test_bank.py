"""The form of the whole built-in word bank."""

import string
import tomllib
from collections import Counter
from itertools import chain

import pytest

from elva.records import SCORES, TASKS
from elva.text import fold, words
from elva.words import bank
from elva.words.items import Item

ENTRIES = list(bank.entries())
SENSES = list(chain(*ENTRIES))
ANSWERED = [sense for sense in SENSES if sense.samples]


@pytest.fixture(scope="module")
def tables():
    paths = (bank.FOLDER / f"{letter}.toml" for letter in string.ascii_lowercase)
    return [x for path in paths for x in tomllib.loads(path.read_text(encoding="utf-8")).items()]


def frame(text, sense):
    """A text with its word blanked, which is what a template would repeat."""
    tokens = words(text)
    marked = zip(tokens, Item(sense.word, ()).mentions(tokens, exact=True), strict=True)
    return " ".join("_" if is_word else token for token, is_word in marked)


def test_the_bank_covers_every_subject_and_grade_band():
    assert len(ENTRIES) >= 1500
    counts = Counter((senses[0].subject, senses[0].grades) for senses in ENTRIES)
    assert set(counts) == {(s, g) for s in bank.SUBJECTS for g in bank.GRADES}
    assert min(counts.values()) >= 25


def test_each_word_is_entered_once_under_its_letter(tables):
    assert len(tables) == len(ENTRIES)
    assert [word for word, _ in tables if not bank.senses_of(word) or word != word.lower()] == []


def test_every_sense_has_its_fields():
    for sense in SENSES:
        assert sense.part in bank.PARTS, sense.word
        assert sense.subject in bank.SUBJECTS and sense.grades in bank.GRADES, sense.word
        assert len(set(sense.definitions)) == len(sense.definitions) == 2, sense.word
        assert all(2 <= len(text.split()) <= 16 for text in sense.definitions), sense.word
        assert sense.spanish and sense.confused, sense.word
        assert sense.word not in sense.confused, sense.word
        assert not set(sense.spanish) & set(sense.confused_spanish), sense.word
        texts = (*sense.definitions, sense.example, *sense.spanish, *sense.confused)
        assert all(text == " ".join(text.split()) != "" for text in texts), sense.word
        assert "|" not in "".join(texts), sense.word  # it separates them in a table


def test_examples_use_the_word_and_definitions_do_not():
    assert [s.word for s in SENSES if not any(Item(s.word, ()).mentions(words(s.example)))] == []
    assert [s.word for s in SENSES for text in s.definitions if "_" in frame(text, s)] == []


def test_the_most_taught_words_have_scored_answers():
    assert len(ANSWERED) >= 500
    assert all(not sense.samples for senses in ENTRIES for sense in senses[1:])
    for sense in ANSWERED:
        assert 28 <= len(sense.samples) <= 40, sense.word
        covered = {(sample.task, sample.score) for sample in sense.samples}
        assert covered == {(task, score) for task in TASKS for score in SCORES}, sense.word


def test_no_answer_is_written_twice_or_given_two_scores(tables):
    for word, (fields, *_) in tables:
        for answers in (fields[x][task] for x in bank.LANGUAGES if x in fields for task in TASKS):
            said = [fold(text) for text in chain(*answers)]
            assert len(set(said)) == len(said), word
    for sense in ANSWERED:  # `normal` is an answer in both languages
        scored = {(x.task, fold(x.text), x.score) for x in sense.samples}
        assert len({(task, text) for task, text, _ in scored}) == len(scored), sense.word


def test_a_third_of_the_answers_are_spanish_or_mixed(tables):
    def count(fields, language):
        return sum(len(texts) for task in TASKS for texts in fields[language][task])

    answered = [(word, senses[0]) for word, senses in tables if "en" in senses[0]]
    assert len(answered) == len(ANSWERED)
    for word, fields in answered:
        assert 0.3 <= count(fields, "es") / (count(fields, "es") + count(fields, "en")) <= 0.45, (
            word
        )


def test_nothing_comes_from_a_template():
    examples = Counter(frame(sense.example, sense) for sense in SENSES)
    assert examples.most_common(1)[0][1] <= 2
    definitions = Counter(text for sense in SENSES for text in sense.definitions)
    assert definitions.most_common(1)[0][1] <= 3  # synonyms share one
    assert len({sense.definitions for sense in SENSES}) == len(SENSES)
    # Empty frames such as "I like _" recur on purpose. Answers that earn full credit must not.
    answers = [(x.score, frame(x.text, sense)) for sense in ANSWERED for x in sense.samples]
    best = Counter(text for score, text in answers if score == 2)
    assert best.most_common(1)[0][1] <= 5
    assert len(set(answers)) >= 0.85 * len(answers)
