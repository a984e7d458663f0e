import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HEADER, write_table

from elva import ElvaError, files, load_items, read_responses, tables

ROWS = [("017", "To Erupt", "Def", "Se explotó; sí, “así”"), ("018", "hero", "sentence", "NA")]


def read(path):
    return [(r.student, r.word, r.task, r.transcript) for r in read_responses(path)]


EXPECTED = [("017", "erupt", "definition", ROWS[0][3]), ("018", "hero", "sentence", "NA")]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, encoding, delimiter, newline):
    text = io.StringIO()
    header = [" Student ID", "WORD ", "Task", "Response"]
    rows = [["Room 4, autumn"], [], header, ROWS[0], [""] * 4, ROWS[1]]
    csv.writer(text, delimiter=delimiter, lineterminator=newline).writerows(rows)
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode(encoding))
    assert read(tmp_path / "a.csv") == EXPECTED


def test_a_workbook_keeps_zeros_shown_by_a_number_format():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Pre-test")
    for row in (HEADER, (17, *ROWS[0][1:]), ROWS[1]):
        sheet.append(row)
    sheet["A2"].number_format = "000"
    book.save("a.xlsx")
    assert read("a.xlsx") == EXPECTED
    assert read_responses("a.xlsx")[0].wave == "pre"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        (b"student,word,task,response\n", "no rows"),
        (b"student,word,task,response\n1,hero,def,brave, strong\n", "row 2 has more cells"),
        (
            b'student,word,task,response\n1,hero,def,"brave\n2,hero,def,kind\n',
            "row 2 has an unclosed",
        ),
        (b"student,word,response,Response\n1,hero,a,b\n", "two columns"),
        (b"file,start\na.wav,soon\n", "row 2: 'soon' is not a time"),
        (b"\x89PNG\r\n\x1a\n\x00\x01\x02" * 9, "not a text file"),
        (b"PK\x03\x04 torn", "damaged"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ElvaError, match=cause):
        read("a.csv")


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    with open("huge.csv", "wb") as stream:
        stream.truncate(files.MAX_FILE_BYTES + 1)
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(2_000_000))
    write_table("long.csv", HEADER, *ROWS * 3)
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1_000_000)
    monkeypatch.setattr(tables, "MAX_ROWS", 5)
    for name in ("huge.csv", "bomb.xlsx", "long.csv"):
        with pytest.raises(ElvaError, match="limit"):
            read(name)


@given(st.text(st.sampled_from("ab=+-@'\",; \n"), min_size=1).map(str.strip).filter(bool))
def test_written_text_is_never_a_formula_and_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    tables.write_csv(path, ["id", "response"], [{"id": "007", "response": text}])
    with path.open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream))[1][1][0] not in "=+-@"
    assert read_responses(path)[0].transcript == text


@given(st.binary(max_size=60))
def test_any_bytes_give_rows_or_a_clear_error(tmp_path_factory, junk):
    path = tmp_path_factory.getbasetemp() / "junk.csv"
    path.write_bytes(b"student,word,task,response\n1,hero,def,brave\n" + junk)
    try:
        assert read(path)[0] == ("1", "hero", "definition", "brave")
    except ElvaError as error:
        assert "junk.csv" in str(error)


def test_the_wide_layout_gives_one_response_for_each_filled_cell():
    header = [
        "Student_Index",
        "Student Data-Student ID",
        "To erupt-Definition",
        "To erupt-Score",
        "Hero-Definition",
        "Hero-Score",
    ]
    write_table(
        "definition-post.csv",
        header,
        [1, "0042", "Blow up", 2, "", ""],
        [2, "0043", "DK", 0, "Brave", 1],
    )
    found = [
        (r.student, r.wave, r.word, r.extra["score"]) for r in read_responses("definition-post.csv")
    ]
    assert found == [
        ("0042", "post", "erupt", "2"),
        ("0043", "post", "erupt", "0"),
        ("0043", "post", "hero", "1"),
    ]


def test_an_item_table_merges_rows_and_reads_samples():
    write_table(
        "items.csv",
        ["Word", "Definition 1", "Definition 2", "Sentence sample 2"],
        ["To Bark", "a dog's sound", "", "Dogs bark at night|I heard it bark"],
        ["bark", "tree skin", "to shout", ""],
    )
    (item,) = load_items("items.csv").values()
    assert (item.word, item.definitions) == ("bark", ("a dog's sound", "tree skin", "to shout"))
    assert [(s.task, s.score) for s in item.samples] == [("sentence", 2)] * 2


@pytest.mark.parametrize(
    ("ending", "encoding"),
    [
        ("someone’s “big” day", "cp932"),
        ("Zoë Núñez – ¿qué?", "cp1252"),
        ("José", "cp1252"),
        ("Ayşe", "cp1254"),
        ("Çağla Işık", "utf-32"),
    ],
)
@pytest.mark.parametrize("rows", [1, 200])
def test_one_line_at_the_end_shows_the_encoding(ending, encoding, rows):
    text = "student,word,task,response\n" + "1,hero,def,brave\n" * rows + ending
    assert files.decode(text.encode(encoding), "a.csv") == text


def test_a_stray_control_character_is_dropped():
    clean = "a volcano erupts\n" * 20
    assert files.decode(clean.encode() + b"a vol\x02cano\x00 erupts\n", "a.csv") == (
        clean + "a volcano erupts\n"
    )


def test_an_item_needs_a_definition():
    write_table("items.csv", ["word", "definition"], ["snorkel", ""])
    with pytest.raises(ElvaError, match="row 2: 'snorkel' has no definition"):
        load_items("items.csv")
