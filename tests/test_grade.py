import json
import subprocess
import sys
import textwrap
import unicodedata
from pathlib import Path

import docx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLES, read_csv, write_table

from elva import Passage, grading_pipeline, hub
from elva.errors import ModelError
from elva.pipelines import grading
from elva.scoring.bundle import SHIPPED
from elva.scoring.readability import prose
from elva.scoring.readability.attribution import explain
from elva.scoring.readability.formulas import formulas
from elva.scoring.readability.graders import load_grader
from elva.training.readability.levelled import read_levelled

TEXTS = {path.stem: path.read_text(encoding="utf-8") for path in (SAMPLES / "passages").iterdir()}
CAT, HARD = TEXTS["en-my-cat"], TEXTS["en-institutions"]


@pytest.fixture(autouse=True)
def without_koztam(monkeypatch):
    def unreachable(repository, filename):
        raise ModelError(f"Could not download {repository}.")

    monkeypatch.setattr(hub, "fetch_file", unreachable)
    grading._grader.cache_clear()


def graded(*texts, **options):
    return grading_pipeline(**options)([Passage(id="p", text=text) for text in texts])


def test_the_samples_are_graded_in_order_with_one_warning(elva):
    result = elva("grade", SAMPLES / "passages", "--out", "out")
    rows = {row["id"][:-4]: row for row in read_csv("out/grades.csv")}
    grade = {name: int(row["grade"]) for name, row in rows.items()}
    assert grade["en-my-cat"] == 1 < grade["en-volcanoes"] < 8 < grade["en-institutions"]
    assert grade["tr-kedim"] <= 2 < 6 < grade["tr-erozyon"]
    assert all(
        (row["language"], row["model"]) == (name[:2], "builtin") for name, row in rows.items()
    )
    assert (
        rows["en-volcanoes"]["item_words"] == "erupt, pressure, analyze, measure, local, scientist"
    )
    assert (rows["tr-kedim"]["flesch_kincaid"], rows["en-my-cat"]["atesman"]) == ("", "")
    assert result.stderr.count("KOZTAM is not available") == 1


def test_a_passage_grades_the_same_however_it_was_saved(elva):
    text, folder = TEXTS["tr-kedim"], Path("in")
    folder.mkdir()
    forms = {
        **{f"{name}.txt": text.encode(name) for name in ("utf-8", "utf-16", "cp1254")},
        "decomposed.txt": unicodedata.normalize("NFD", text).encode(),
        "wrapped.txt": textwrap.indent(textwrap.fill(text, 20), "\t").encode(),
        "tight.txt": text.replace(". ", ".").encode(),
        "marked.md": text.replace("Pamuk", "**[Pamuk](cat.html)**").encode(),
        "thrice.txt": (text * 3).encode(),
    }
    for name, content in forms.items():
        (folder / name).write_bytes(content)
    document = docx.Document()
    document.add_paragraph(text)
    document.save(folder / "word.docx")
    write_table("table.csv", ("ID", "Text"), ("row", text))
    elva("grade", folder, "table.csv", "-", stdin=text.encode())
    rows = read_csv("in-grades/grades.csv")
    assert (len(rows), len({(r["difficulty"], r["atesman"]) for r in rows})) == (11, 1)


def test_what_cannot_be_graded_says_why_and_the_rest_is(elva):
    others = {
        "spanish": "El perro corre por el parque con su dueño y juega con una pelota roja.",
        "german": "Der Hund läuft mit dem Kind in den Garten und spielt dort mit einem Ball.",
        "russian": "Собака бежит по парку вместе с хозяином и играет с красным мячом.",
    }
    write_table(
        "t.csv",
        ("id", "text"),
        ("empty", ""),
        ("short", "A cat."),
        *others.items(),
        ("huge", "a " * 600_000),
        ("ok", CAT),
    )
    elva("grade", "t.csv", status=1)
    rows = read_csv("t-grades/grades.csv")
    assert [row["grade"] for row in rows] == [""] * 6 + ["1"]
    for row, cause in zip(rows, ["empty", "needs 10", *["not English"] * 3, "limit"], strict=False):
        assert cause in row["reason"]


def test_a_long_text_is_read_to_its_end_unless_truncated():
    opening = " ".join(f"I see cat number {n} and it is on the big red bed." for n in range(45))
    whole, cut, start = (
        *graded(opening + HARD),
        *graded(opening + HARD, truncate=True),
        *graded(opening, truncate=True),
    )
    assert whole.hardest_part.startswith("part 4 of 4") and "statute" in whole.hardest_text
    assert whole.difficulty > graded(opening)[0].difficulty
    assert cut.hardest_part == start.hardest_part == ""


@given(
    st.lists(
        st.sampled_from(["Go.", "It", "rains", "Dr.", "now!", '"Yes."']), min_size=1, max_size=80
    ),
    st.integers(1, 30),
)
def test_windows_keep_every_word_and_fit(words, limit):
    windows = prose.windows(" ".join(words), limit)
    assert " ".join(windows).split() == words
    assert max(len(window.split()) for window in windows) <= limit


def test_turkish_formulas_match_a_worked_example():
    # 5 words, 2 sentences, and 2 + 3 + 2 + 3 + 6 syllables.
    assert formulas("IŞIK yanıyor. İpek okula gidemeyecekmiş.", "tr") == {
        "atesman": pytest.approx(198.825 - 40.175 * 3.2 - 2.610 * 2.5, abs=0.01),
        "cetinkaya_uzun": pytest.approx(118.823 - 25.987 * 3.2 - 0.971 * 2.5, abs=0.01),
        "bezirci_yilmaz": pytest.approx((2.5 * (0.84 + 26.25 / 2)) ** 0.5, abs=0.01),
    }


def test_an_explanation_is_of_the_model_that_graded(elva):
    text = "The <b>cat</b> sat by the door and contemplated the epistemological ramifications."
    Path("p.txt").write_text(text)
    assert "epistemological" in elva("grade", "p.txt", "--explain").stdout.split("Easiest")[0]
    assert "<b>" not in Path("p-grades/explain.html").read_text()
    found = explain(load_grader("builtin"), text, "tr")
    assert [word for word, _ in found.words] == text.split()
    assert found.difficulty == pytest.approx(found.cached_difficulty, abs=0.1)  # int8's noise
    assert sum(v for _, v in found.words) == pytest.approx(
        found.difficulty - found.baseline, abs=0.15
    )


@pytest.mark.parametrize(("language", "name"), [("en", "en-volcanoes"), ("tr", "tr-erozyon")])
def test_the_rounded_encoder_gives_the_difficulty_that_torch_does(language, name):
    grader, text = load_grader("builtin"), prose.tidy(TEXTS[name])
    (encoder,) = grader.encoders(language)
    inputs = encoder.tokenize([text], return_tensors="pt")
    output = encoder.network("cpu")(**inputs, output_hidden_states=True)
    exact = torch.hstack(encoder.pool(output, inputs["attention_mask"]))
    rounded = encoder.embed([text])
    assert np.linalg.norm(rounded - exact.numpy()) < 0.05 * np.linalg.norm(rounded)
    assert grader.difficulty([rounded], text, language).item() == pytest.approx(
        grader.difficulty([exact], text, language).item(), abs=0.1
    )


def test_a_passage_grades_the_same_alone_and_among_others(own_home, monkeypatch):
    among = graded(CAT, HARD, TEXTS["en-volcanoes"])[1]
    monkeypatch.setenv("ELVA_HOME", str(own_home / "empty"))
    assert graded(HARD)[0].difficulty == among.difficulty


def test_grading_english_does_not_load_torch():
    script = (
        "import sys, elva\n"
        "(passage,) = elva.grading_pipeline()([elva.Passage(id='p', text=sys.argv[1])])\n"
        "print(passage.grade, {'torch', 'transformers'} & set(sys.modules))"
    )
    said = subprocess.run([sys.executable, "-c", script, CAT], capture_output=True, text=True)
    assert said.stdout == "1 set()\n", said.stderr


def test_a_choppy_first_reader_is_easy_but_choppy_jargon_is_not():
    primer, jargon = graded(
        "Zuri has a red hat. Kofi has a blue hat. Imani has no hat. Jabu has lost his hat.",
        "The entropy increases. The enthalpy declines. The equilibrium is destabilised.",
    )
    assert primer.grade == 1 and jargon.grade > 4


def test_turkish_is_read_in_shorter_windows():
    def windows(sentence):
        return len(load_grader("builtin").windows(" ".join([sentence] * 40)))

    assert (windows("The cat is very small."), windows("Bu kedi çok küçük değil.")) == (1, 2)


def test_saved_graders_keep_their_scores():
    """`linear-grader` is the bundle that elva 0.1.0 shipped. Its English needs another 1.1 GB."""
    (old,) = graded(TEXTS["tr-erozyon"], model=Path(__file__).parent / "linear-grader")
    assert (old.grade, old.difficulty) == (9, pytest.approx(0.871, abs=0.002))
    assert graded(HARD, model=SHIPPED / "readability") == graded(HARD)


def published_layout():
    """Random weights under the published keys. They test the loader, and grade nothing real."""
    shapes = {
        **{
            "proj.0.weight": (256, 768),
            "proj.0.bias": (256,),
            "proj.1.weight": (256,),
            "proj.1.bias": (256,),
        },
        **{
            "proj.4.weight": (64, 256),
            "proj.4.bias": (64,),
            "ordinal.fc.weight": (1, 64),
            "ordinal.bias": (7,),
        },
        **{"category.weight": (1, 64), "category.bias": (1,)},
    }
    torch.manual_seed(0)
    return {key: torch.randn(shape) / 4 for key, shape in shapes.items()}


@pytest.mark.parametrize("container", [lambda a: a.tolist(), list, np.array, torch.tensor])
def test_a_checkpoint_in_the_published_layout_loads(container):
    state, thresholds = published_layout(), np.linspace(-3, 3, 7)
    torch.save({"state_dict": state, "coral_thresholds": container(thresholds)}, "KOZTAM.pt")
    (passage,) = graded(
        TEXTS["tr-kedim"], model="KOZTAM.pt", encoder=hub.MULTILINGUAL_BERT, truncate=True
    )
    encoder = load_grader("KOZTAM.pt", hub.MULTILINGUAL_BERT).encoder
    x = encoder.network("cpu")(
        **encoder.tokenize([passage.text], return_tensors="pt")
    ).last_hidden_state[0, 0]
    x = state["proj.0.weight"] @ x + state["proj.0.bias"]
    x = torch.nn.functional.gelu(
        torch.layer_norm(x, (256,), state["proj.1.weight"], state["proj.1.bias"])
    )
    expected = float(
        state["ordinal.fc.weight"] @ (state["proj.4.weight"] @ x + state["proj.4.bias"])
    )
    assert passage.difficulty == pytest.approx(expected, abs=0.01)
    assert passage.grade == 1 + (expected > thresholds).sum()


def test_koztam_is_the_default_for_turkish_when_it_can_be_had(monkeypatch):
    torch.save({"state_dict": published_layout(), "coral_thresholds": [0.0] * 7}, "KOZTAM.pt")
    monkeypatch.setattr(hub, "fetch_file", lambda repository, filename: Path(filename))
    monkeypatch.setattr(hub, "BERTURK", hub.MULTILINGUAL_BERT)
    assert [p.model for p in graded(TEXTS["tr-kedim"], CAT)] == ["koztam", "builtin"]


def test_a_checkpoint_that_holds_objects_is_not_unpickled(elva):
    torch.save({"state_dict": Passage(id="x")}, "bad.pt")
    assert (
        "more than weights"
        in elva("grade", SAMPLES / "passages", "--model", "bad.pt", status=2).stderr
    )


@pytest.fixture
def levelled():
    for level, name in ((1, "en-my-cat"), (3, "en-volcanoes"), (8, "en-institutions")):
        words = TEXTS[name].split()
        for number in range(14):
            folder = Path(f"texts/{level}. sınıf/{('Bilgilendirici', 'Öyküleyici')[number % 2]}")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.txt").write_text(" ".join(words[number : number + 30]))
    for level in (1, 3):
        Path(f"texts/{level}. sınıf/Öyküleyici/twice.txt").write_text("Filed under two grades.")
    return Path("texts")


def test_koztam_trains_tunes_and_evaluates_on_a_folder_tree(elva, levelled):
    common = (levelled, "--recipe", "koztam", "--encoder", hub.MINILM)
    elva("tune", *common, "--trials", 2)
    assert (
        "twice.txt" in elva("train", *common, "--settings", "texts-tuning", "--out", "model").stderr
    )
    assert [p.grade for p in graded(CAT, HARD, model="model")] == [1, 8]
    elva("evaluate", *common, "--out", "out")
    result = json.loads(Path("out/evaluation.json").read_text())
    assert result["left_out"] == {"duplicates with conflicting levels": 2}
    assert (result["calibrated"]["n"], result["calibrated"]["mae"], len(result["ablation"])) == (
        6,
        0,
        4,
    )
    assert (
        "MAE 0.000" in elva("evaluate", levelled, "--recipe", "koztam", "--model", "model").stdout
    )


def test_versions_of_one_article_share_a_split():
    rows = [
        (f"text {article} {level}", level, article) for article in range(20) for level in (1, 2)
    ]
    corpus = read_levelled([write_table("t.csv", ("text", "level", "article"), *rows)])
    assert (corpus.parts[::2] == corpus.parts[1::2]).all()
