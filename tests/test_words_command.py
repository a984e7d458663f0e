"""Word lists through `elva words` and `elva score`."""

from pathlib import Path

from support import HEADER, SAMPLES, read_csv, scores, write_table
from test_word_lists import DOG, TREE_SKIN, saved

from elva import load_items
from elva.doubts import NO_DEFINITION, kind_of
from elva.intake.word_lists import BUILT_IN, load_words
from elva.reports.folder import ResultsFolder
from elva.reports.word_table import write_words
from elva.words import bank


def test_a_word_with_no_entry_is_named_and_the_others_are_scored(elva):
    answers = [(1, w, "def", "where an animal lives") for w in ("habitat", "habbitat", "gravity")]
    table = write_table("a.csv", HEADER, *answers)
    result = elva("score", table, "--items", saved("habitat\nhabbitat"), status=1)
    assert "line 2: 'habbitat' has no definition" in result.stderr
    assert "Did you mean 'habitat'?" in result.stderr
    found = {row["word"]: row for row in scores("a-results")}
    assert {word: row["status"] for word, row in found.items()} == {
        "habitat": "scored",
        "habbitat": "unmatched",
        "gravity": "scored",
    }
    assert found["habbitat"]["score"] == ""
    assert kind_of(found["habbitat"]["reason"]) == NO_DEFINITION.kind
    book = ResultsFolder(Path("a-results")).book
    assert book.rounds.items(book.rows()[0].round_id, spare=True)["gravity"].written


def test_recordings_of_new_words_are_scored_from_a_bare_list(elva):
    arguments = ("--items", SAMPLES / "words.txt", "--asr", "base")
    elva("score", SAMPLES / "new-words", *arguments)
    found = {(r["student"], r["word"], r["task"]): r for r in scores("new-words-results")}
    assert len(found) == len(list((SAMPLES / "new-words").iterdir()))
    assert not {word for _, word, _ in found} & set(load_items())
    assert found["005", "predator", "definition"]["status"] == "DK"
    assert sum(row["status"] == "scored" for row in found.values()) == len(found) - 1
    right, wrong = (found[child, "habitat", "definition"] for child in ("004", "005"))
    assert (right["score"], wrong["score"]) == ("2", "0")


def test_words_shows_senses_sources_and_evidence(elva):
    text = f"hero\ngravity\nbark - {TREE_SKIN}\nsnorkel - a tube for air\nzorbit"
    result = elva("words", saved(text), status=1)
    hero, gravity, bark, snorkel, zorbit = result.stdout.split("\n\n")
    assert "human-rated" in hero
    assert "model-written" in gravity and "human-rated" not in gravity
    assert TREE_SKIN in bark and "not sense 2" in bark and "corteza" in bark
    assert "your list alone" in snorkel and "no scored answers" in snorkel
    assert "no entry" in zorbit and "zorbit" in result.stderr
    assert elva("words", "gravity").stdout == elva("words", "-", stdin="gravity").stdout


def test_the_written_table_loads_back_and_is_not_overwritten(elva):
    lists = (
        saved("scale (science)\nleaves\nzorbit\ncone - =a pine's seeds"),
        SAMPLES / "items.csv",
    )
    elva("words", *lists, BUILT_IN, "--out", "mine.csv", status=1)
    assert load_items("mine.csv") == load_items(*lists, BUILT_IN)
    assert "may hold your edits" in elva("words", "--out", "mine.csv", status=2).stderr


def test_deleting_a_senses_definitions_from_the_table_drops_the_sense(elva):
    elva("words", "bark", "--out", "mine.csv")
    (row,) = read_csv("mine.csv")
    write_table("mine.csv", row, (row | {"definition": "|".join(DOG.definitions)}).values())
    assert load_items("mine.csv") == {"bark": bank.as_item([DOG])}


def test_the_whole_bank_loads_back_from_a_bare_list_and_from_its_table():
    expected = {entry[0].word: bank.as_item(entry) for entry in bank.entries()}
    found = load_words(saved("\n".join(expected)))
    assert {word.item.word: word.item for word in found} == expected
    write_words(Path("bank.csv"), found)
    assert load_items("bank.csv") == expected


def test_browsing_by_grade_and_subject(elva):
    shown = elva("words", "--grade", "K", "--subject", "math", "--out", "k.csv").stdout
    found = load_words("k.csv")
    assert f"{len(found)} words" in shown and "triangle" in shown
    assert {(s.grades, s.subject) for word in found for s in word.senses} == {
        ("K-1", "mathematics")
    }
