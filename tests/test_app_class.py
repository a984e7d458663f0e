import io

import openpyxl
import pytest
from app_support import answer, check_page, plan_round
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import expect
from support import scores

from elva.errors import InputError
from elva.intake.rosters import parse_roster, read_roster

BOTH = ["Ana López", "Ben Wu"]


@pytest.mark.parametrize(
    "text",
    [
        "Ana López\r\n\r\n  Ben   Wu \r\n",
        "1. Ana Lo\u0301pez\n2) Ben Wu",
        "• López, Ana\n• Wu, Ben",
        'Name\n"López, Ana"\nWu, Ben',
        "Ana\tLópez\tana@school.example\nBen\tWu\tben@school.example",
        "1\tAna López\n2\tBen Wu",
        "Room 12\n\nStudent ID,Last Name,First Name,Grade\n7,López,Ana,2\n8,Wu,Ben,2\n,Total,,2",
        "Nombre;Apellido\nAna;López\nBen;Wu",
        'Student name,Born\n"López, Ana",2017-01-02\n"Wu, Ben",2017-03-04',
    ],
)
def test_a_roster_as_people_paste_it(text):
    assert parse_roster(text) == BOTH


def test_numbers_lists_and_files_are_rosters_too(tmp_path):
    assert parse_roster("017\n018") == parse_roster("ID,Grade\n017,2\n018,2") == ["017", "018"]
    assert parse_roster("Ana, Ben, Cy") == ["Ana", "Ben", "Cy"]
    (tmp_path / "old.txt").write_bytes("\n".join(BOTH).encode("cp1252"))
    book = openpyxl.Workbook()
    for name in BOTH:
        book.active.append(name.split())
    book.save(tmp_path / "bare.xlsx")
    assert read_roster(tmp_path / "old.txt") == read_roster(tmp_path / "bare.xlsx") == BOTH


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n--", "no names"), ("Ana\nana", "Ana twice"), ("x\n" * 3000, "limit of 500")],
)
def test_a_roster_that_cannot_be_used_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_roster(text)


@given(st.text(alphabet='ab é1.,;\t\n"-@', max_size=40))
def test_any_text_gives_tidy_names_or_a_cause(text):
    try:
        names = parse_roster(text)
    except InputError:
        return
    assert names and all(name == " ".join(name.split()) != "" for name in names)


def test_from_an_empty_folder_to_a_class(page, space):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/")
    check_page(page)
    page.get_by_role("link", name="Add your class").click()
    page.get_by_label("Class name").fill("Room <12>")
    page.get_by_label("Children's names").fill("A, Sample\nB, Sample")
    page.get_by_role("button", name="Create the class").click()
    expect(page.get_by_label("Children's names")).to_have_value("Sample A\nSample B")
    assert not space.book.roster.classes()
    page.get_by_role("button", name="Create the class").click()
    expect(page.locator("h1")).to_have_text("Room <12>")
    listed = {"name": "more.csv", "mimeType": "text/csv", "buffer": b"Name\nsample b\nSample C"}
    page.locator("#add-file").set_input_files(listed)
    expect(page.get_by_text("elva read 2 names")).to_be_visible()
    page.get_by_role("button", name="Add to the class").click()
    expect(page.locator("#toasts")).to_have_text("Added 1 child. Already in the class: Sample B.")
    check_page(page)

    page.get_by_role("button", name="Edit Sample C").click()
    check_page(page)
    page.locator("#child [name=name]").fill("sample a")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("already has Sample A")
    page.get_by_role("button", name="Archive").click()
    expect(page.get_by_role("heading", name="Archived")).to_be_visible()
    page.get_by_role("button", name="Edit Sample B").click()
    page.get_by_role("button", name="Forget").click()
    page.get_by_role("button", name="Forget for good").click()
    expect(page.locator("#toasts")).to_contain_text("Sample B is forgotten")
    left = space.book.roster.children(archived=True)
    assert [(c.name, c.archived) for c in left] == [("Sample A", False), ("Sample C", True)]


def test_answers_follow_a_child_who_is_renamed_moved_or_merged(client, space):
    round_, (first, second) = plan_round(space)
    answer(space, round_, first, "hero", "someone who is very brave indeed")
    answer(space, round_, second, "erupt", "lava comes out")
    client.post("/class/new", json={"name": "Room 2"})
    assert "already a class" in client.post("/class/new", json={"name": "room 2"}).json["error"]
    client.post("/class/child/merge", json={"child_id": second.id, "other_child_id": first.id})
    client.post("/class/child/change", json={"child_id": first.id, "name": "=Z", "class": "Room 2"})
    client.post("/class/rename", json={"class": "Room 2", "name": "Blue"})
    assert client.post("/class/delete", json={"class": "Blue"}).status_code == 400
    space.close()
    assert [
        (r["class"], r["student"], r["word"], r["score"]) for r in scores(space.folder.path)
    ] == [
        ("Blue", "'=Z", "hero", "2"),
        ("Blue", "'=Z", "erupt", "1"),
    ]


def test_forgetting_removes_a_childs_recordings_and_words(client, space, own_home):
    round_, (child, other) = plan_round(space, ("Zebulon", "Sample B"))
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    client.post("/words/pictures", data={"file": (io.BytesIO(picture.getvalue()), "hero.png")})
    answer(space, round_, child, "hero")
    answer(space, round_, child, "erupt", "quokkas go bang")
    answer(space, round_, other, "hero", "someone brave")
    assert len(list(space.folder.path.glob("recordings/*/*"))) == 1
    reply = client.post("/class/child/forget", json={"child_id": child.id}).json
    assert reply["notes"] == []
    assert not list(space.folder.path.glob("recordings/*/*"))
    files = [p for place in (space.folder.path, own_home) for p in place.rglob("*") if p.is_file()]
    assert not [p for p in files if b"Zebulon" in p.read_bytes() or b"quokkas" in p.read_bytes()]
    assert [row.machine.student for row in space.book.rows()] == ["Sample B"]


@pytest.mark.parametrize("body", [[], {"child_id": "x"}, {"child_id": 10**30}, {"child_id": 99}])
def test_a_wrong_request_is_explained(client, body):
    reply = client.post("/class/child/forget", json=body)
    assert reply.status_code == 400 and reply.json["error"]
