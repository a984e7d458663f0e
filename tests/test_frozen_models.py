"""Models that release 0.1.0 trained, on 60 made-up ratings of "hero", score as they did then."""

import pytest
from support import ROOT, read_csv

from elva import Response, load_items, scoring_pipeline

MODELS = ROOT / "tests" / "format-1" / "models"


@pytest.mark.parametrize("family", ["ridge", "paper"])
@pytest.mark.parametrize("own_words", [False, True])
def test_a_format_1_model_gives_the_scores_that_it_was_released_with(family, own_words):
    """Of the words, "hero" is trained, "erupt" is new, and "bark" is one's own, with samples."""
    items = load_items(MODELS / "items.csv") if own_words else None
    released = [
        row
        for row in read_csv(MODELS / "expected.csv")
        if row["model"] == family and (row["word"] == "bark") == own_words
    ]
    answers = [
        Response(student="1", word=row["word"], task=row["task"], transcript=row["response"])
        for row in released
    ]
    scored = scoring_pipeline(items, model=MODELS / family)(answers)
    assert len(scored) == (2 if own_words else 10)
    assert [(r.score, r.rubric_reason, r.matched_definition) for r in scored] == [
        (int(row["score"]), row["rubric_reason"], row["matched_definition"]) for row in released
    ]
    # Vectors are cached as half-precision numbers, and processors round them differently.
    assert [r.confidence for r in scored] == pytest.approx(
        [float(row["confidence"]) for row in released], abs=0.01
    )
