"""What `elva.__all__` promises: documented arguments, and all that release 0.1.0 had."""

import inspect
import re

import pytest

import elva
from elva.cli.main import main
from elva.store.rows import COLUMNS

RELEASED_NAMES = """ElvaError Passage Pipeline Recording Response Score Stage Transcribe Transcript
Waveform grading_pipeline load_items read_responses scoring_pipeline"""
RELEASED_COLUMNS = """file student wave word task status language transcript score machine_score
confidence needs_review reason human_score reviewer reviewed_at rubric_reason matched_definition
start end"""
RELEASED_ARGUMENTS = {
    "Passage": (
        "* category difficulty formulas grade hardest_part hardest_text id "
        "item_words language model reasons status text"
    ),
    "Pipeline": "* stages",
    "Recording": "path start end",
    "Response": (
        "* answer audio audio_digest confidence extra file language machine_score"
        " matched_definition reasons rubric_reason status student task transcript"
        " wave word"
    ),
    "Score": "items model device review_below",
    "Transcribe": "recognizer detector cache",
    "Transcript": "text language language_probability log_probability garbled",
    "Waveform": "samples rate",
    "grading_pipeline": "items * device encoder language model truncate",
    "load_items": "* paths",
    "read_responses": "* items paths task wave word",
    "scoring_pipeline": "items * asr device language model vad",
}
RELEASED_FLAGS = {
    "evaluate": "by device encoder folds inputs items model out recipe seed settings split",
    "export": "format out transcripts no-transcripts",
    "forget": "yes",
    "grade": "device encoder explain items language model out truncate",
    "report": "",
    "review": "blind no-browser port reviewer sample",
    "score": "asr device dry-run items language model out scheduler sessions task vad wave word",
    "train": "adapt device encoder folds inputs items model out recipe seed settings",
    "tune": "device encoder inputs items out patience recipe seed trials",
}


def undocumented(function, text):
    names = set(inspect.signature(function).parameters) - {"self"}
    return [name for name in names if not re.search(rf"\b{name}\b", text)] if text else ["all"]


@pytest.mark.parametrize("name", [name for name in elva.__all__ if name != "ElvaError"])
def test_every_public_function_documents_its_arguments(name):
    public = getattr(elva, name)
    # A dataclass without a docstring gets its signature as one.
    assert public.__doc__ and not public.__doc__.startswith(f"{name}(")
    owners = public.__mro__ if inspect.isclass(public) else [public]
    missing = {name: undocumented(public, " ".join(owner.__doc__ or "" for owner in owners))}
    for method, function in inspect.getmembers(public, inspect.isfunction):
        if not method.startswith("_"):
            missing[method] = undocumented(function, inspect.getdoc(function))
    assert {method: names for method, names in missing.items() if names} == {}


def test_released_names_and_arguments_are_still_there():
    assert set(RELEASED_NAMES.split()) <= set(elva.__all__)
    for name, released in RELEASED_ARGUMENTS.items():
        in_order, _, by_name = (part.split() for part in released.partition("*"))
        arguments = list(inspect.signature(getattr(elva, name)).parameters)
        assert arguments[: len(in_order)] == in_order, name
        assert set(by_name) <= set(arguments), name


def test_released_flags_are_still_there():
    for name, released in RELEASED_FLAGS.items():
        flags = {flag for p in main.commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert {f"--{flag}" for flag in released.split()} <= flags, name


def test_new_columns_come_after_the_released_ones():
    assert list(COLUMNS[:21]) == [*RELEASED_COLUMNS.split(), "class"]
