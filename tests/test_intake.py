from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_table

from elva import load_items, read_responses
from elva.intake.name_parts import PartReader

ITEMS = load_items()
READER = PartReader(ITEMS)


def folder_of(*names):
    for name in names:
        path = Path("in") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return Path("in")


def identity(r):
    return r.student, r.wave, r.word, r.task


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("017_erupt_definition.wav", ("017", "", "erupt", "definition")),
        ("Pre/017/To Erupt - sent.WAV", ("017", "pre", "erupt", "sentence")),
        ("Room 4/Post-test/S-017 hero DEF (1).m4a", ("S-017", "post", "hero", "definition")),
        ("sentences/measure/Zoe\u0308 Núñez.mp3", ("Zoë Núñez", "", "measure", "sentence")),
        ("017EruptDef.wav", ("017", "", "erupt", "definition")),
        ("Student 017/wave 2/erupt_s_take2.ogg", ("017", "2", "erupt", "sentence")),
        ("2026-03-02 10:30 017 rigid def.wav", ("017", "2026-03-02", "rigid", "definition")),
        ("Class 3B/017/Day 1/erupt_def.wav", ("017", "", "erupt", "definition")),
        ("017/erupt_def_2.wav", ("017", "", "erupt", "definition")),
        ("017_gravity_def.wav", ("017", "", "gravity", "definition")),
        ("017_hero_erupt_def.wav", ("017", "", "", "definition")),
    ],
)
def test_names_as_people_write_them(name, expected):
    assert identity(*read_responses(folder_of(name))) == expected


@given(
    st.from_regex(r"[A-C]?[0-9]{1,6}", fullmatch=True),
    st.sampled_from(list(ITEMS)),
    st.sampled_from(["_", " ", " - ", "."]),
    st.permutations(range(4)),
    st.sampled_from([str.upper, str.lower, str.title]),
)
def test_any_order_separator_and_case(student, word, separator, order, case):
    parts = [student, case(word), case("sentence"), case("post")]
    name = READER.read(separator.join(parts[index] for index in order))
    assert ([x.text for x in name.leftovers], name.wave, name.words, name.tasks) == (
        [student],
        "post",
        (word,),
        ("sentence",),
    )


def test_item_numbers_are_not_taken_for_children():
    names = [
        f"{c}/{n}_{w}_def.wav"
        for c in ("Ana", "Luis")
        for n, w in (("01", "hero"), ("02", "erupt"))
    ]
    assert [r.student for r in read_responses(folder_of(*names))] == ["Ana", "Ana", "Luis", "Luis"]


def test_litter_and_link_loops_are_passed_over():
    folder = folder_of("a/1_hero_def.wav", "a/._1_hero_def.wav", "Thumbs.db", "__MACOSX/x.wav")
    (folder / "a" / "up").symlink_to("..")
    (folder / "again").symlink_to("a")
    (folder / "self").symlink_to("self")
    assert [r.file for r in read_responses(folder)] == ["a/1_hero_def.wav"]


def test_a_manifest_names_its_files_and_the_rest_go_by_name():
    folder = folder_of("Tapes/Track1.wav", "2_hero_def.wav")
    header = ["file", "student", "word", "task", "Start (s)", "End time"]
    write_table(
        folder / "manifest.csv", header, ["tapes\\track1.WAV", "01", "Erupt", "s", "1:05", "70,5"]
    )
    listed, named = read_responses(folder)
    assert identity(listed) == ("01", "", "erupt", "sentence")
    assert (Path(listed.audio.path).name, listed.audio.start, listed.audio.end) == (
        "Track1.wav",
        65,
        70.5,
    )
    assert identity(named) == ("2", "", "hero", "definition")


def test_options_win_over_names_and_a_clash_is_flagged():
    plain, clash = read_responses(
        folder_of("1.wav", "2_hero.wav"), word="To erupt", task="sentence"
    )
    assert identity(plain) == ("1", "", "erupt", "sentence")
    assert (clash.word, clash.needs_review, plain.needs_review) == ("erupt", True, False)


def test_a_dry_run_lists_problems_and_writes_nothing(elva):
    names = [
        "1_hero_def.wav",
        "1_erupt_def.wav",
        "2_hero_def.wav",
        "2_hero_def (1).wav",
        "memo.wav",
    ]
    output = elva("score", folder_of(*names), "--dry-run", status=1).stdout
    for line in (
        "Matched: 2",
        "Missing: 1\n  child 2 erupt definition",
        "Duplicate: 2",
        "Unknown: 1\n  memo.wav",
    ):
        assert line in output
    assert [path.name for path in Path().iterdir()] == ["in"]
