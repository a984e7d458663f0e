from pathlib import Path

import openpyxl
import pytest
from support import HEADER, write_table

from elva import ElvaError, load_items, read_responses

ITEMS = load_items()
ONE = ("01", "hero", "def", "brave")


def read(*paths, fields="classroom student", **options):
    notes = []
    found = read_responses(*paths, items=ITEMS, notes=notes, **options)
    rows = ["/".join(getattr(r, field) for field in fields.split()) for r in found]
    return rows, " ".join(notes)


def table(text, name="a.csv"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text.replace(" // ", "\n"), encoding="utf-8")
    return name


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    ("text", "children"),
    [
        ("ID,Name,word,response // 31,Ana,hero,x // 32,Ana,erupt,x", ["31", "32"]),
        ("ID,Student Number,word,response // 1,031,hero,x // 2,031,erupt,x", ["031", "031"]),
        (
            "First Name,Last Name,word,response // Ana,Li,hero,x // Ana,Wu,hero,x",
            ["Ana Li", "Ana Wu"],
        ),
        ("Student ID,Name,word,response // 31,Ana,hero,x // 31,Luis,erupt,x", ["", ""]),
    ],
)
def test_the_child_comes_from_all_the_columns_that_name_one(text, children):
    assert read(table(text), fields="student")[0] == children


@pytest.mark.parametrize(
    ("heading", "item"),
    [
        ("What does rigid mean?", "rigid/definition"),
        ("Use rigid in a sentence.", "rigid/sentence"),
        ("Rigid (definition)", "rigid/definition"),
        ("Definition of rigid", "rigid/definition"),
        ("Rigid - Sentence 1:", "rigid/sentence"),
        ("Rigid-Oración", "rigid/sentence"),
        ("Rigid-Defintion", "rigid/definition"),
    ],
)
def test_a_question_as_a_heading_gives_its_item(heading, item):
    path = write_table("a.csv", ["Start time", "Name", heading], ["3/14/25 9:30", "Ana", "stiff"])
    assert read(path, fields="word task")[0] == [item]


def test_the_childs_answer_is_scored_and_not_the_key():
    path = table("student,word,Answer,Student Response // 1,hero,a brave person,a sandwich")
    rows, notes = read(path, fields="transcript")
    assert (rows, "“Answer”" in notes) == (["a sandwich"], True)


def test_each_block_is_read_by_its_own_header():
    path = table("name,Hero-Def,Rigid-Def // Ana,a,b // ,, // name,Rigid-Def,Hero-Def // Bo,c,d")
    rows, _ = read(path, fields="student word transcript")
    assert rows == ["Ana/hero/a", "Ana/rigid/b", "Bo/rigid/c", "Bo/hero/d"]


def test_a_stray_quote_cannot_swallow_a_child():
    path = table('student\tword\tresponse // 1\thero\t"wow // 2\thero\tsays wow"', "a.tsv")
    with pytest.raises(ElvaError, match="row 2"):
        read(path)


def test_a_merged_cell_names_the_child_of_each_row():
    book = workbook({"Sheet1": [HEADER, ONE, (None, "rigid", "def", "stiff")]})
    book.active.merge_cells("A2:A3")
    book.save("a.xlsx")
    assert read("a.xlsx")[0] == ["/01", "/01"]


@pytest.mark.parametrize("names", [("Room 3", "Room 5"), ("Kim", "Lee")])
def test_two_classes_stay_apart_as_sheets_tables_folders_or_a_column(names):
    expected = [f"{name}/01" for name in names]
    workbook({name: [HEADER, ONE] for name in names}).save("a.xlsx")
    write_table("a.csv", ("class", *HEADER), *((name, *ONE) for name in names))
    text = " // ".join(map(",".join, (HEADER, ONE)))
    assert read("a.xlsx")[0] == read("a.csv")[0] == expected
    assert read(*(table(text, f"{name}.csv") for name in names))[0] == expected
    assert read(*(table(text, f"{name}/pre.csv") for name in names))[0] == expected
    with pytest.raises(ElvaError, match="would merge"):
        read("a.csv", classroom="All")


def test_a_tables_folder_is_its_class_only_if_it_is_named_like_one():
    text = " // ".join(map(",".join, (HEADER, ONE)))
    assert read(table(text, "Room 3/a.csv"))[0] == ["Room 3/01"]
    assert read(table(text, "school stuff/a.csv"))[0] == ["/01"]


def test_whatever_is_not_read_is_named():
    answers = [(*HEADER, "Mood"), (*ONE, "calm", "stray"), ("Total", 1, 1, 1)]
    book = workbook({"Answers": answers, "Seating": [("front", "back")], "Old": [HEADER, ONE]})
    book["Old"].sheet_state = "hidden"
    book.save("a.xlsx")
    rows, notes = read("a.xlsx")
    assert rows == ["/01"]
    assert all(name in notes for name in ("Seating", "Old", "Mood", "no heading", "Total"))


@pytest.mark.parametrize(
    ("cells", "dates", "note"),
    [
        (["45915", "Sep 16, 2025"], ["2025-09-15", "2025-09-16"], ""),
        (["3/10/2025", "15/9/2025"], ["2025-10-03", "2025-09-15"], ""),
        (["3/10/2025"], [""], "could be"),
        (["last week"], [""], "not read as a date"),
    ],
)
def test_a_date_is_read_or_named(cells, dates, note):
    rows = [(cell, str(number), *ONE[1:]) for number, cell in enumerate(cells)]
    found, notes = read(write_table("a.csv", ("date", *HEADER), *rows), fields="date")
    assert (found, note in notes, bool(notes)) == (dates, True, bool(note))


def test_a_dry_run_keeps_classes_apart_and_names_an_unread_column(elva):
    rows = [("A", *ONE, "calm"), ("B", "01", "rigid", "def", "stiff", "")]
    result = elva("score", write_table("a.csv", ("class", *HEADER, "Mood"), *rows), "--dry-run")
    assert "A child 01 hero definition\n  B child 01 rigid definition\nMissing: 0" in result.stdout
    assert "Mood" in result.stderr
