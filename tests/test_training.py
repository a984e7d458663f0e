import json
from pathlib import Path

import pytest
from support import HEADER, scores, write_table

from elva import load_items
from elva.training.vocabulary.ratings import read_ratings
from elva.training.vocabulary.recipes import assign_folds, cross_validate

# Model-written and model-labelled. The rater here, unlike the study's, gives "cape" full marks.
ANSWERS = {
    "hero": [
        "a sandwich|a zebra|a door",
        "someone nice|a good man|a kind one",
        "he has a cape|wears a cape|a red cape",
    ],
    "erupt": [
        "to sleep|to sing|to read",
        "something hot|it is smoky|very warm",
        "to explode|it blows up|to burst out",
    ],
}
REASONS = ("unrelated", "partial", "full")


@pytest.fixture
def ratings():
    rows = []
    for child in range(30):
        for shift, (word, by_score) in enumerate(ANSWERS.items()):
            score = (child + shift) % 3
            text = by_score[score].split("|")[child // 3 % 3]
            second = score if child % 7 else 1
            rows.append(
                (
                    child,
                    word,
                    "def",
                    text,
                    f"{score}.0",
                    score,
                    second,
                    REASONS[score],
                    f"<b>{child % 2}",
                )
            )
    header = (*HEADER, "Score", "rater 1", "rater 2", "rubric reason", "school")
    return write_table(
        "ratings.csv", header, *rows, (1, "hero", "def", "DK", 0), (2, "hero", "def", "x")
    )


def try_model(elva, model):
    write_table(
        "new.csv", HEADER, (1, "hero", "def", "he has a cape"), (2, "erupt", "def", "to sing")
    )
    elva("score", "new.csv", "--model", model)
    return [(row["score"], row["rubric_reason"]) for row in scores("new-results")]


@pytest.mark.parametrize(
    "recipe",
    [
        "ridge",
        "cce-dense",
        "qwk-dense",
        "multi-dense",
        "cce-res",
        "qwk-res",
        "multi-res",
        "cce-convex",
        "supcon-dense",
    ],
)
def test_each_recipe_learns_scores_and_reasons(elva, ratings, recipe):
    result = elva(
        "train", ratings, "--out", "model", "--recipe", recipe, "--folds", 2, "--inputs", "answer"
    )
    assert "Left out: 1 DK, 1 unrated" in result.stdout
    assert try_model(elva, "model") == [("2", "full"), ("0", "unrelated")]
    assert not any(b"sandwich" in path.read_bytes() for path in Path("model").iterdir())


def test_adapting_shows_before_and_after_and_keeps_other_words(elva, ratings):
    lines = elva("train", ratings, "--out", "model", "--adapt", "--folds", 3).stdout.splitlines()
    before, after = (float(line.split("QWK ")[1][:5]) for line in lines if "QWK" in line)
    assert after > before
    assert lines[-2].endswith("): better") and lines[-1] == "Use it with --model model"
    assert try_model(elva, "model")[0][0] == "2"
    write_table("other.csv", HEADER, (1, "rigid", "def", "stiff and hard to bend"))
    elva("score", "other.csv", "--model", "model")
    assert [(r["score"], r["evidence"]) for r in scores("other-results")] == [("2", "rated")]


def test_a_model_refuses_a_task_it_never_saw_and_says_when_it_saw_the_ratings(elva, ratings):
    elva("train", ratings, "--out", "model", "--folds", 2)
    write_table("new.csv", HEADER, (1, "hero", "sentence", "My mom is a hero"))
    elva("score", "new.csv", "--model", "model", status=2)
    assert scores("new-results")[0]["score"] == ""
    assert "trained on these very ratings" in elva("evaluate", ratings, "--model", "model").stderr


def test_evaluate_writes_figures_and_a_safe_page(elva, ratings):
    elva("evaluate", ratings, "--by", "School", "--out", "out")
    result = json.loads(Path("out/evaluation.json").read_text())
    found = result["tasks"]["definition"]
    assert (result["left_out"]["DK"], found["overall"]["n"], sum(map(sum, found["confusion"]))) == (
        1,
        60,
        60,
    )
    assert list(found["groups"]["School"]) == ["<b>0", "<b>1"]
    human, *machine = (pair["qwk"] for pair in found["raters"]["pairs"])
    assert found["raters"]["degradation"] == pytest.approx(human - sum(machine) / 2, abs=1e-3)
    page = Path("out/evaluation.html").read_text()
    assert "<b>" not in page and "data:image/png" in page and "Degradation" in page


@pytest.mark.parametrize("split", ["child", "word"])
def test_cross_validation_never_trains_on_what_it_tests(ratings, split):
    rated = read_ratings([ratings], load_items()).rated
    group = {id(r.answer): r.child if split == "child" else r.answer.item.word for r in rated}

    class Spy:
        def __init__(self, training):
            self.seen = {group[id(rating.answer)] for rating in training}

        def judge(self, answers):
            return [group[id(answer)] in self.seen for answer in answers]

    assert cross_validate(Spy, rated, assign_folds(rated, split, 5)) == [False] * 60


def test_tuning_resumes_stops_and_feeds_training(elva, ratings):
    tune = ("tune", ratings, "--recipe", "multi-res", "--inputs", "answer", "--out", "search")
    assert "after 2 trials" in elva(*tune, "--trials", 2).stdout
    assert "after 2 trials" in elva(*tune, "--trials", 1).stdout
    assert "after 3 trials" in elva(*tune, "--patience", 2).stdout
    settings = json.loads(Path("search/settings.json").read_text())
    settings["settings"]["definition"]["width"] = 48
    Path("search/settings.json").write_text(json.dumps(settings))
    elva(
        "train",
        ratings,
        "--recipe",
        "multi-res",
        "--settings",
        "search",
        "--out",
        "model",
        "--folds",
        2,
    )
    assert (
        json.loads(Path("model/manifest.json").read_text())["tasks"]["definition"]["shape"]["width"]
        == 48
    )


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([0, 1, 2], "Only 3 definition answers"),
        ([1] * 40, "has the score 1 (from r.csv, row 2"),
        ([0, 7], "r.csv, row 3: the score '7'"),
        ([0, 1.5], "r.csv, row 3: the score '1.5'"),
        (["", ""], "No rated answers"),
    ],
)
def test_unusable_ratings_are_refused_with_the_row(elva, marks, message):
    write_table(
        "r.csv", (*HEADER, "score"), *((n, "hero", "def", "brave", m) for n, m in enumerate(marks))
    )
    assert message in elva("train", "r.csv", "--out", "model", status=2).stderr


def test_a_four_point_scale_is_merged_aloud(elva):
    write_table(
        "r.csv", (*HEADER, "score"), (1, "hero", "def", "brave", 3), (2, "hero", "def", "a door", 0)
    )
    assert "3 is merged into 2" in elva("evaluate", "r.csv").stderr
    assert [r.score for r in read_ratings([Path("r.csv")], load_items()).rated] == [2, 0]
