"""The Python API, as a researcher with a DataFrame uses it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gradebooks import ANA, BEN, decide, score
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from support import SAMPLES, Length, Parrot, read_csv, scores
from test_training import ratings  # noqa: F401

import elva as api
from elva.api.frames import texts
from elva.intake.answer_tables import numbered
from elva.store.rows import COLUMNS

LONG, SHORT = "someone brave who saves other people", "a door"


def scored(table, **options):
    return api.score_table(table, model=Length(), **options)


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "Student ID": [101, 101, 102, np.nan, 103, 103],
            "school": pd.Categorical(["Oak", "Oak", "Elm", "Elm", None, None]),
            "word": pd.Categorical(["Hero", "To erupt", "hero", "hero", "zzyzx", "Inventor"]),
            "task": "Definition",
            "response": [LONG, "no sé", np.nan, SHORT, SHORT, " = he makes new things "],
            "score": pd.array([2, 0, None, 0, 1, 2], dtype="Int8"),
            "status": [True, False, True, True, False, True],
            "tested": pd.Timestamp("2025-09-15"),
        },
        index=[7, 7, "x", -1, (1, 2), 3.5],
    )


def test_a_frame_gets_the_results_of_the_command(elva, frame):
    before = frame.copy()
    frame.astype({"Student ID": "Int64"}).to_csv("t.csv", index=False)
    elva("score", "t.csv", status=1)
    command = scores("t-results")
    for result in (api.score_table(frame), api.score_table("t.csv")):
        assert list(result) == list(command[0])
        for name in set(COLUMNS) - {"reason", "needs_review", "transcript", "confidence"}:
            assert texts(result[name]) == [row[name] for row in command], name
        assert list(result.needs_review) == [row["needs_review"] == "true" for row in command]
    pd.testing.assert_frame_equal(frame, before)


def test_her_index_and_columns_come_back_as_they_were(frame):
    result = scored(frame)
    assert list(result.status) == ["scored", "DK", "error", "unmatched", "unmatched", "scored"]
    assert texts(result.score) == ["2", "0", "", "", "", "1"]
    assert texts(result.student) == ["101", "101", "102", "", "103", "103"]
    assert "the DataFrame, row 2 is empty" in result.reason.iloc[2]
    for name in ("school", "input_score", "input_status", "tested"):
        hers = frame[name.removeprefix("input_")]
        pd.testing.assert_series_equal(result[name], hers, check_names=False)


def test_no_column_is_lost_to_another_of_its_name():
    names = ["word", "task", "response", "input_score", "score", "notes", "notes", 5]
    result = scored(pd.DataFrame([["hero", "def", LONG, "a", "b", "c", "d", "e"]], columns=names))
    assert result.iloc[0, len(COLUMNS) :].to_dict() == {
        "input_score": "a",
        "input_input_score": "b",
        "notes": "c",
        "notes (2)": "d",
        "5": "e",
    }


def test_a_named_index_is_read_and_a_pivot_is_the_wide_layout():
    long = pd.DataFrame(
        [(1, "hero", "definition", LONG), (1, "erupt", "definition", SHORT)]
        + [(2, "hero", "definition", "DK")],
        columns=["student", "word", "task", "response"],
    )
    indexed = long.set_index(["student", "word"])
    result = scored(indexed)
    assert list(indexed.assign(score=result.score).score) == [2, 0, 0]
    assert result.groupby("student").score.sum().to_dict() == {"1": 2, "2": 0}
    wide = scored(long.pivot(index="student", columns=["word", "task"], values="response"))
    assert list(zip(wide.index, wide.word, wide.score, strict=True)) == [
        (1, "hero", 2),
        (1, "erupt", 0),
        (2, "hero", 0),
    ]


def test_a_frame_can_name_recordings_from_the_working_folder(monkeypatch):
    monkeypatch.chdir(SAMPLES)
    files = [Path("recordings/001_hero_definition.wav"), "recordings/002_hero_def_lost.wav"]
    result = scored(pd.DataFrame({"file": files}), asr=Parrot(LONG))
    assert (result.student[0], result.word[0], texts(result.score)) == ("001", "hero", ["2", ""])


@pytest.mark.parametrize(
    "table, options, cause",
    [
        (pd.DataFrame({"kid": [1], "said": ["x"]}), {}, "Its columns are: kid, said"),
        (pd.DataFrame({"response": []}), {}, "no rows"),
        (pd.DataFrame([["a", "b"]], columns=["response"] * 2), {}, "two columns"),
        (pd.DataFrame({"response": np.zeros(500_001)}), {}, "over the limit"),
        (pd.Series(["a"]), {}, "not a pandas.Series"),
        ("nowhere.csv", {}, "nowhere.csv"),
        (pd.DataFrame({"response": ["a"]}), {"task": "essay"}, "definition or sentence"),
    ],
)
def test_a_bad_table_is_named(table, options, cause):
    with pytest.raises(api.ElvaError, match=cause):
        scored(table, **options)


@given(st.lists(st.none() | st.integers(-(2**53), 2**53), min_size=1))
def test_ids_read_alike_whatever_their_type(ids):
    expected = ["" if each is None else str(each) for each in ids]
    for dtype in ("float64", "Int64", "object", "category"):
        assert texts(pd.Series(ids, dtype=dtype)) == expected


@given(st.lists(st.sampled_from(["a", "a (2)", "a (3)", "b"])))
def test_repeated_headings_become_distinct_and_the_first_keeps_its_name(names):
    told = numbered(names)
    assert len(set(told)) == len(names)
    assert all(told[names.index(name)] == name for name in names)


def test_a_response_takes_a_word_as_the_command_does():
    asked = ["Inventor", " INVENTOR ", "To erupt", "Habitats"]
    answers = [api.Response(word=word, task="Definition", transcript=LONG) for word in asked]
    found = api.scoring_pipeline(model=Length())(answers)
    assert [r.word for r in found if r.score == 2] == ["inventor", "inventor", "erupt", "habitat"]


def test_predictions_give_the_figures_and_the_folds(elva, ratings):  # noqa: F811
    elva("evaluate", ratings, "--folds", 2, "--out", "out")
    written = pd.read_csv("out/predictions.csv")
    figures = json.loads(Path("out/evaluation.json").read_text())["tasks"]["definition"]["overall"]
    kappa = cohen_kappa_score(written.human_score, written.machine_score, weights="quadratic")
    assert (len(written), kappa) == (60, pytest.approx(figures["qwk"], abs=1e-4))
    assert set(written.fold) == {1, 2} and written.groupby("student").fold.nunique().max() == 1
    assert list(written.human_score) == list(written.input_Score) and "school" in written
    with pytest.raises(api.ElvaError, match="would be lost"):
        api.evaluate("out/predictions.csv", out="out")

    frame = pd.read_csv(ratings)
    done = api.evaluate(frame, folds=2, by="school")
    assert done.figures["tasks"]["definition"]["overall"] == figures
    assert list(done.predictions.fold) == list(written.fold)
    trained = api.train(frame, out="model", folds=2)
    assert trained.figures["definition"]["overall"] == figures
    assert api.score_table(frame[:6], model=trained.model).scored_by[0].startswith("model ")


@pytest.mark.parametrize("wrong", [{"recipe": "rigde"}, {"split": "school"}, {"folds": 1}])
def test_a_wrong_choice_is_refused_before_any_work(wrong):
    with pytest.raises(api.ElvaError, match=f"{next(iter(wrong))} is"):
        api.evaluate("nowhere.csv", **wrong)


def test_an_open_gradebook_follows_decisions():
    score("t.csv", ANA + BEN, classroom="A")
    results = api.open_gradebook("out")
    decide("01", "hero", "2", "Ana")
    found = results.scores(classroom="a")
    assert (list(found.score), texts(found.rater_Ana)) == ([2, 2, 2, 0], ["2", "", "", ""])
    assert list(results.wide()["Total-Points"]) == [4, 2]
    assert len(read_csv(results.export("wide"))) == 2
    with pytest.raises(api.ElvaError, match="not a results folder"):
        api.open_gradebook(".")


def test_forgetting_a_child_names_the_predictions_made_from_her_gradebook(elva, own_home):
    score("t.csv", ANA + BEN)
    decide("01", "hero", "2")
    decide("02", "hero", "1")
    elva("report", "out")
    assert list(api.evaluate("out", out="checked").predictions.fold.isna()) == [True, True]
    assert "predictions.csv" in elva("forget", "01").stdout.partition("Not removed")[2]
