import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SPEECH, Length, Parrot, write_table

from elva import ElvaError, archives, load_items, parse_items, read_responses, scoring_pipeline
from elva.asr import audio
from elva.intake.name_parts import PartReader
from elva.intake.names import parse_paths

ITEMS = load_items()
READER = PartReader(ITEMS)
FOLDERS = [
    [[cell.strip() for cell in line.split("|")] for line in paragraph.splitlines()]
    for paragraph in (Path(__file__).parent / "folders.txt").read_text().split("\n\n")
    if not paragraph.startswith("#")
]


def folder_of(*names, content=b""):
    for name in names:
        path = Path("in") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return Path("in")


def zip_of(*names, content=b"sound"):
    with zipfile.ZipFile("class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return Path("class.zip")


@pytest.mark.parametrize("rows", FOLDERS, ids=[rows[0][0] for rows in FOLDERS])
def test_a_folders_names_are_read_together(rows):
    read = {r.file: r for r in read_responses(folder_of(*(row[0] for row in rows)), items=ITEMS)}
    found = [(r.file, r.student or "?", r.classroom, r.wave) for r in (read[x[0]] for x in rows)]
    assert [list(got[: len(row)]) for got, row in zip(found, rows, strict=True)] == rows


@given(
    st.lists(st.integers(10, 99_999).map("{:03}".format), min_size=2, max_size=4, unique=True),
    st.sampled_from(["{c}_{w}_def", "{w} def {c}", "{c}/{w} def", "Lee/{w}/def/{c}"]),
    st.sampled_from(["", "Copy of ", "2025-02-03 "]),
    st.sampled_from(["", " (1)", "_take2", " FINAL", "_20250203", " - Copy"]),
)
def test_what_copying_adds_never_changes_the_child(children, layout, before, after):
    cases = [(child, word) for child in children for word in ("hero", "erupt")]
    paths = [layout.format(c=child, w=word).split("/") for child, word in cases]
    names = parse_paths([(*p[:-1], before + p[-1] + after) for p in paths], READER, [])
    assert [(name.student, *name.words) for name in names] == cases


@given(st.lists(st.lists(st.text("aA1207 _-.'&", min_size=1), min_size=1, max_size=3), max_size=5))
def test_any_paths_are_read_without_a_crash(paths):
    names = parse_paths([(*path, "hero def May") for path in paths], READER, [])
    assert [name.words for name in names] == [("hero",)] * len(paths)


def test_a_recording_of_nobody_gets_no_score():
    folder = folder_of("Desktop/hero def.wav", "Ana hero def.wav", content=SPEECH.read_bytes())
    ana, nobody = scoring_pipeline(asr=Parrot("brave"), model=Length())(read_responses(folder))
    assert (ana.status, nobody.status, nobody.score) == ("scored", "unmatched", None)


@pytest.mark.parametrize("word", ["final", "attempt", "copy", "fall", "record", "mean"])
def test_an_own_word_that_names_also_use_is_matched(word):
    items = parse_items(f"{word}\nhero")
    folder = folder_of(f"017_{word}_def.wav", f"017_hero_def_{word}.wav", f"018/{word}/sent.wav")
    found = {(r.student, r.word) for r in read_responses(folder, items=items)}
    assert found == {("017", word), ("017", "hero"), ("018", word)}


def test_every_file_is_read_or_named():
    heard = ["1_hero_def.3ga", "2_hero_def.qta", "3_hero_def", ".4_hero_def.m4a.icloud"]
    folder = folder_of(*heard, content=SPEECH.read_bytes())
    folder_of("plan.pdf", "notes", "roster.csv", content=b"no sound")
    notes = []
    found = {r.student: r.status for r in read_responses(folder, notes=notes)}
    assert found == {"1": "", "2": "", "3": "", "4": "error"}
    assert all(any(name in note for note in notes) for name in ("plan.pdf", "notes", "roster.csv"))


def test_a_zip_is_heard_where_it_lies():
    names = ["Room 2/017/hero def.wav", "__MACOSX/Room 2/._x.wav", "../018_hero_def.wav"]
    found = read_responses(zip_of(*names, content=SPEECH.read_bytes()))
    assert [(r.classroom, r.student) for r in found] == [("", "018"), ("Room 2", "017")]
    assert all(len(audio.load(r.audio).samples) > audio.RATE for r in found)
    assert [path.name for path in Path().iterdir()] == ["class.zip"]


def test_a_manifest_beside_a_zip_names_some_of_its_files():
    path = zip_of("017_hero_def.wav", "memo.wav").resolve()
    header = ("file", "student", "word", "task", "folder")
    write_table("manifest.csv", header, ("memo.wav", "018", "hero", "def", path))
    found = [(r.student, Path(r.audio.path).name) for r in read_responses(".")]
    assert found == [("018", "memo.wav"), ("017", "017_hero_def.wav")]


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_MEMBER_BYTES", "MAX_TOTAL_BYTES"])
def test_a_zip_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(ElvaError, match="limit"):
        read_responses(zip_of("1_hero_def.wav", "2_hero_def.wav"))


def test_a_damaged_zip_is_refused():
    path = zip_of("1_hero_def.wav")
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(ElvaError, match="damaged"):
        read_responses(path)


def test_a_manifest_without_extensions_lists_its_folder_once(monkeypatch):
    folder = folder_of(*(f"clip{n}.wav" for n in range(50)))
    rows = [(f"clip{n}", f"S{n}", "hero", "def") for n in range(50)]
    write_table(folder / "manifest.csv", ("file", "student", "word", "task"), *rows)
    listed, iterdir = [], Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda path: listed.append(path) or iterdir(path))
    found = read_responses(folder / "manifest.csv", items=ITEMS)
    assert [Path(r.audio.path).name for r in found] == [f"clip{n}.wav" for n in range(50)]
    assert len(listed) == 1


@pytest.mark.parametrize("folder", ["in", "in/2B"])
def test_a_child_in_the_manifest_and_in_a_file_name_is_one_child(folder):
    Path(folder).mkdir(parents=True)
    for name in ("memo.wav", "017_hero_def.wav"):
        Path(folder, name).write_bytes(b"sound")
    header = ("file", "student", "word", "task")
    write_table(f"{folder}/manifest.csv", header, ("memo.wav", "017", "erupt", "def"))
    listed, named = read_responses("in")
    assert (listed.student, listed.classroom) == ("017", named.classroom) == (named.student, "")
