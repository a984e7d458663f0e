"""Answers may name any word of the bank."""

import pickle

import pytest
from support import HEADER, write_table

from elva import ElvaError, Response, load_items, read_responses
from elva.doubts import NOT_LISTED, UNKNOWN_WORD, kind_of
from elva.pipelines.stages import MatchItems
from elva.training.vocabulary.ratings import read_ratings
from elva.words import bank
from elva.words.items import Item
from elva.words.lookup import AnyWord, with_named


@pytest.mark.parametrize(
    ("written", "entry"),
    [
        ("Habitats", "habitat"),
        ("leaves", "leaf"),
        ("colonies", "colony"),
        ("volcanoes", "volcano"),
        ("gases", "gas"),
        ("fungi", "fungus"),
        ("vertices", "vertex"),
        ("hypotheses", "hypothesis"),
        ("larvae", "larva"),
        ("feet", "foot"),
        ("migrating", "migrate"),
        ("melted", "melt"),
        ("classified", "classify"),
        ("admitted", "admit"),
        ("food chains", "food chain"),
        ("rain forest", "rainforest"),
        ("non-living", "nonliving"),
        ("the equator", "equator"),
        ("quotation mark", "quotation marks"),
        ("weathering", "weathering"),
        ("evening", None),
        ("good", None),
        ("", None),
    ],
)
def test_an_inflection_finds_its_entry(written, entry):
    assert {sense.word for sense in bank.find(written)} == ({entry} if entry else set())


def test_a_table_may_name_any_bank_word():
    rows = [(1, word, "def", "a thing") for word in ("Gravity", "heroes", "habitats", "snorkel")]
    items = load_items()
    matched = MatchItems(items)(read_responses(write_table("a.csv", HEADER, *rows)))
    assert [(r.word, r.status) for r in matched] == [
        ("gravity", ""),
        ("hero", ""),
        ("habitat", ""),
        ("snorkel", "unmatched"),
    ]
    assert kind_of(matched[-1].reasons[-1]) == UNKNOWN_WORD.kind
    assert list(with_named(items, matched)) == [*items, "gravity", "habitat"]


def test_a_file_name_is_matched_only_against_the_list(tmp_path):
    (tmp_path / "017_gravity_def.wav").touch()
    items, heard = load_items(), read_responses(tmp_path)
    (unlisted,) = MatchItems(items)(heard)
    assert (unlisted.status, *map(kind_of, unlisted.reasons)) == ("unmatched", NOT_LISTED.kind)
    assert with_named(items, [unlisted]) == items
    (listed,) = MatchItems({"gravity": Item("gravity", ("a pull",))})(heard)
    assert (listed.status, listed.reasons) == ("", ())


def test_the_word_option_may_name_any_bank_word(tmp_path):
    (tmp_path / "017_def.wav").touch()
    (response,) = MatchItems(load_items())(read_responses(tmp_path, word="Orbits"))
    assert (response.word, response.status, response.reasons) == ("orbit", "", ())
    with pytest.raises(ElvaError, match="'snorkel' is not in the item bank"):
        read_responses(tmp_path, word="snorkel")


def test_the_list_wins_over_the_bank():
    own = Item("leaves", ("the pages of a book",), base="leaf")
    (response,) = MatchItems({"leaves": own})([Response(word="leaf", task="definition")])
    assert response.word == "leaves"
    assert own.mentions(["one", "leaf"]) == [False, True]


def test_ratings_may_name_any_bank_word():
    table = write_table("r.csv", (*HEADER, "score"), (1, "gravity", "def", "it pulls", 2))
    (rating,) = read_ratings([table], load_items()).rated
    assert rating.answer.item == bank.as_item(bank.senses_of("gravity"))


def test_a_pipelines_items_reach_the_bank_after_pickling():
    items = pickle.loads(pickle.dumps(AnyWord(load_items())))
    assert (items["gravity"].word, "gravity" in items, len(items)) == ("gravity", False, 23)
