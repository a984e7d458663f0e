import hashlib
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import threadpoolctl
from hypothesis import given, settings
from hypothesis import strategies as st
from support import HEADER, write_table

from elva import hub, load_items
from elva.errors import ModelError
from elva.graphs import Graph, Matrix, Program
from elva.scoring.int8_encoder import Int8Encoder
from elva.scoring.vocabulary import int8_reader
from elva.scoring.vocabulary.answers import Answer
from elva.scoring.vocabulary.families import bundle_folder, load_scorer
from elva.scoring.vocabulary.int8_reader import Int8Reader


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 1000), st.booleans())
def test_a_rounded_product_is_near_the_true_one_for_each_row_alone(seed, after_gelu):
    generator = np.random.default_rng(seed)
    weight, bias, x = (generator.normal(size=s).astype(np.float32) for s in ((5, 64), 5, (3, 64)))
    x[0] *= 1000
    x = np.maximum(x, -0.16) if after_gelu else x
    graph = Graph(x=np.float32)
    times = graph.compiled(
        graph.rows_times("x", Matrix.rounded(weight), bias, after_gelu=after_gelu)
    )
    (found,) = times(x=x)
    assert np.all(np.abs(found - x @ weight.T - bias) < 0.3 * np.abs(x).max(1, keepdims=True))
    assert np.array_equal(found[1:], times(x=x[1:])[0])


@pytest.mark.parametrize("task", ["definition", "sentence"])
def test_int8_features_are_near_those_of_torch(task):
    texts = ("when lava comes out", "the volcano's gonna erupt", "explotar", "my dog is big " * 30)
    answers = [Answer(text, load_items()["erupt"], task) for text in texts]
    features = load_scorer().features
    assert features.int8
    rounded, exact = features.extract(answers), replace(features, int8=False).extract(answers)
    for name, block in exact.items():
        error, size = (np.linalg.norm(np.nan_to_num(x)) for x in (rounded[name] - block, block))
        assert error <= 0.1 * size, name
    assert rounded["tuned_score"] == pytest.approx(exact["tuned_score"], abs=0.1)


def test_a_pair_is_read_the_same_whatever_its_neighbours():
    reader, pairs = (
        load_scorer().features.reader,
        [("a cat", "a pet"), ("it is so very wet", "dry")],
    )
    assert isinstance(reader, Int8Reader)
    together, alone = (reader._top(2, reader._trunk(some)) for some in (pairs, pairs[:1]))
    assert np.array_equal(together[0], alone[0])


def test_a_model_saved_without_int8_keeps_its_arithmetic(tmp_path):
    path = shutil.copytree(bundle_folder(None), tmp_path / "earlier") / "manifest.json"
    manifest = json.loads(path.read_text())
    del manifest["int8"]
    path.write_text(json.dumps(manifest))
    assert not load_scorer(path.parent).features.int8


def test_a_rounded_layer_is_kept_and_a_damaged_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ELVA_MODELS", str(tmp_path / "models"))
    built = []

    def doubled(about):
        def build():
            built.append(about)
            graph = Graph(x=np.float32)
            return graph.serialized(graph.op("Mul", "x", np.float32(2)))

        return Program.kept(about, build)(x=np.ones(1, np.float32))[0].item()

    assert (doubled("one"), doubled("one"), built) == (2, 2, ["one"])
    (path,) = (tmp_path / "models" / "int8").iterdir()
    path.write_bytes(path.read_bytes().replace(np.float32(2).tobytes(), np.float32(3).tobytes()))
    assert (doubled("one"), doubled("two"), built) == (2, 2, ["one", "one", "two"])


def test_a_kept_layer_is_the_same_whatever_the_number_of_threads(tmp_path, monkeypatch):
    reader, kept = load_scorer().features.reader, []
    for threads in (1, 2, 5):
        monkeypatch.setenv("ELVA_MODELS", str(folder := tmp_path / str(threads)))
        first_of_top = range(reader._cut, reader._cut + 1)
        with threadpoolctl.threadpool_limits(threads, "blas"):
            int8_reader._layers.__wrapped__(reader._source, first_of_top, reader.adapters)
        (path,) = (folder / "int8").iterdir()
        kept.append(hashlib.sha256(path.read_bytes()).digest())
    assert len(set(kept)) == 1


def test_damaged_weights_are_the_models_fault(tmp_path):
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(hub.fetch(hub.BERT) / name, tmp_path)
    (tmp_path / "model.safetensors").write_text("half")
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        Int8Encoder(str(tmp_path)).embed(["a cat"])


WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(("torch", "transformers")))
from elva.cli.main import main
main(["score", sys.argv[1]])
"""


def test_scoring_needs_no_torch(own_home):
    rows = ((1, "hero", "definition", "a brave persn"), (1, "hero", "sentence", "a hero saved me"))
    table = write_table("class.csv", HEADER, *rows)
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, table], check=True)
