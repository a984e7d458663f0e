import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HEADER, ROOT, SAMPLES, SPEECH, read_csv, scores, write_table

import elva as api
from elva import Response, Stage, load_items, scoring_pipeline
from elva.text import canonical


def typed(word, task, *texts, items=None):
    responses = [Response(word=word, task=task, transcript=text) for text in texts]
    return list(scoring_pipeline(items).run(responses))


def test_the_sample_recordings_score_end_to_end(scored_samples):
    rows = {row["file"].removesuffix(".wav"): row for row in scores(scored_samples)}
    assert (
        (scored_samples / "scores.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbffile,student,wave,word")
    )
    assert len(rows) == 18
    for name, expected in {
        "001_hero_definition": ("001", "scored", "en", "2"),
        "002_measure_definition": ("002", "scored", "en", "0"),
        "002_erupt_definition": ("002", "DK", "en", "0"),
        "002_erupt_sentence": ("002", "NR", "", "0"),
    }.items():
        assert (
            tuple(rows[name][key] for key in ("student", "status", "language", "score")) == expected
        )
    assert rows["002_erupt_sentence"]["transcript"] == ""
    assert rows["003_hero_definition"]["language"] == "es"
    assert "persona" in rows["003_hero_definition"]["transcript"]


def test_failures_keep_their_rows_and_the_template_mends_them(elva):
    Path("in").mkdir()
    shutil.copy(SPEECH, "in/memo.wav")
    Path("in/1_hero_def.wav").write_text("lost")
    elva("score", "in", "--asr", "tiny", status=1)
    broken, unmatched = scores("in-results")
    assert [(r["status"], r["score"]) for r in (broken, unmatched)] == [
        ("error", ""),
        ("unmatched", ""),
    ]
    assert "people" in unmatched["transcript"]
    (row,) = read_csv("in-results/manifest-template.csv")
    filled = row | {"student": "9", "word": "hero", "task": "def"}
    write_table("in-results/manifest-template.csv", filled, filled.values())
    elva("score", "in", "--asr", "tiny", status=1)
    elva("score", "in-results/manifest-template.csv", "--asr", "tiny", "--out", "mended")
    assert [(r["student"], r["score"]) for r in scores("mended")] == [("9", "2")]


def test_typed_answers_keep_their_order_and_other_columns(elva):
    answers = ["None", "", "No sé", "Algo que no se puede hacer"]
    write_table(
        "a.csv",
        (*HEADER, "school", "score"),
        *((n, "impossible", "def", a, "Elm", 9) for n, a in enumerate(answers)),
    )
    elva("score", "a.csv", status=1)
    assert [(r["transcript"], r["status"], r["score"]) for r in scores("a-results")] == [
        ("None", "scored", "0"),
        ("", "error", ""),
        ("No sé", "DK", "0"),
        (answers[3], "scored", "2"),
    ]
    assert [scores("a-results")[3][k] for k in ("file", "language", "school", "input_score")] == [
        "",
        "es",
        "Elm",
        "9",
    ]


@pytest.mark.parametrize(
    ("word", "task", "wrong", "right"),
    [
        ("rigid", "definition", "A kind of fruit", "Very stiff, it cannot bend"),
        ("inventor", "definition", "Cuando vas al parque", "Una persona que crea cosas nuevas"),
        (
            "measure",
            "sentence",
            "I ate a sandwich",
            "I measure the door with a ruler to see how tall it is",
        ),
    ],
)
def test_the_shipped_scorer_tells_wrong_from_right(word, task, wrong, right):
    assert [r.score for r in typed(word, task, wrong, right)] == [0, 2]


def test_how_an_answer_is_typed_does_not_move_its_score():
    forms = [
        "el niño no puede, it can't be done",
        "Um... EL NINO no puede; uh, it cant be done!",
        "El ni?o no puede it can’t be done",
    ]
    assert len({(r.score, r.confidence) for r in typed("impossible", "definition", *forms)}) == 1


@given(
    st.lists(st.sampled_from(["volcán", "don't", "lava", "it's"]), min_size=1),
    st.sampled_from([", ", " um ", "... ", "\n"]),
)
def test_canonical_text_ignores_case_punctuation_and_fillers(words, gap):
    assert canonical(gap.join(words).upper() + "?") == canonical(" ".join(words))


def test_a_placeholder_goes_to_a_person():
    assert all(r.needs_review for r in typed("hero", "definition", "N/A", "null"))


def test_a_new_word_is_scored_marked_and_matched_to_its_sense():
    items = load_items(SAMPLES / "items.csv")
    dog, tree, wrong = typed(
        "bark", "definition", "The noise dogs make", "What covers a tree", "My shoes", items=items
    )
    assert ("dog" in dog.matched_definition, "tree" in tree.matched_definition) == (True, True)
    assert min(dog.score, tree.score) > wrong.score
    assert dog.evidence == "reviewed"  # the table has sample answers of its own


def test_a_known_word_is_validated_only_in_its_trained_sense():
    rows = [
        ("condition", "how healthy or in what state something is"),
        ("condition", "a rule in a contract that you must agree to"),
    ]
    items = load_items(write_table("items.csv", ("word", "definition"), *rows))
    state, rule = typed(
        "condition", "definition", "If you are healthy", "A rule you agree to", items=items
    )
    assert (state.evidence == "rated", rule.evidence == "rated") == (True, False)


def test_sample_answers_teach_at_once():
    item = ("zenith", "the highest point")
    bare = load_items(write_table("a.csv", ("word", "definition"), item))
    shown = load_items(
        write_table(
            "b.csv",
            ("word", "definition", "definition_sample_2"),
            (*item, "the sun at noon|noon sun|where the sun is at noon"),
        )
    )
    before, after = (
        typed("zenith", "definition", "The sun at noon", items=i)[0] for i in (bare, shown)
    )
    assert after.score > before.score


def test_one_bad_record_does_not_fail_its_batch():
    class Picky(Stage):
        def process(self, records):
            return [record.flagged(str(1 / len(record.student))) for record in records]

    results = (Picky() | Picky())([Response(student=s) for s in ("a", "", "bb")])
    assert [r.status for r in results] == ["", "error", ""]
    assert "ZeroDivisionError" in results[1].reasons[0]


def test_a_pipeline_streams_and_pickles_without_its_models():
    pipeline = scoring_pipeline()
    source = (Response(word="hero", task="definition", transcript="brave") for _ in range(9))
    assert next(pipeline.run(source, window=2)).status == "scored"
    assert len(list(source)) == 7
    assert len(pickle.dumps(pipeline)) < 50_000


def test_the_examples_in_the_docs_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S)
    exec("\n".join(examples), {})
    assert "Names a relative" in capsys.readouterr().out
    assert all(getattr(api, name) for name in api.__all__)


def imports_of(*arguments):
    script = "import sys; from elva.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        capture_output=True,
        text=True,
        check=True,
    )
    return set(result.stdout.split())


def test_help_and_a_rerun_import_no_model_library(results):
    heavy = {"torch", "transformers", "ctranslate2", "faster_whisper", "onnxruntime"}
    assert not imports_of("--help") & (heavy | {"numpy"})
    assert (
        not imports_of("score", SAMPLES / "recordings", "--asr", "base", "--out", results) & heavy
    )


def test_a_first_run_is_offline_and_imports_neither_torch_nor_ctranslate2(
    scored_samples, own_home, monkeypatch
):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    modules = imports_of("score", SPEECH, "--asr", "base")
    assert "onnxruntime" in modules and not {"torch", "ctranslate2"} & modules
