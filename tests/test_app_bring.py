import io
import shutil
import uuid
import zipfile

import pytest
from app_support import HEARD, answer, check_page, plan_round
from playwright.sync_api import expect
from support import SAMPLES

from elva.doubts import DUPLICATE
from elva.web.screens import bring as screen

SOUNDS = [path.read_bytes() for path in sorted((SAMPLES / "recordings").glob("001_*"))]
TABLE = "student,word,task,response\n"


def bring(client, space, round_, files, **fields):
    batch = f"/bring/upload/{uuid.uuid4()}"
    for name, content in files.items():
        assert client.post(batch, query_string={"name": name}, data=content).status_code == 200
    reply = client.post(f"{batch}/file", json={"round_id": round_.id} | fields).json
    assert space.scoring.wait()
    return reply


def filed(space):
    rows = space.book.rows()
    return sorted((r.machine.student, r.machine.word, r.machine.task, r.status) for r in rows)


def test_a_folder_is_matched_and_the_rest_is_assigned_by_ear(page, space, tmp_path):
    plan_round(space)
    names = [
        "sample a hero meaning.wav",
        "Sam_erupt_sentence.wav",
        "New Recording.wav",
        "photo.png",
    ]
    (tmp_path / "phone").mkdir()
    for name, sound in zip(names, SOUNDS, strict=False):
        (tmp_path / "phone" / name).write_bytes(sound)
    page.goto("/bring")
    page.locator("#folder").set_input_files(tmp_path / "phone")
    page.get_by_role("dialog").get_by_label("Sam 1 answer").select_option(label="Sample B")
    check_page(page)
    page.get_by_role("button", name="Add the answers").click()
    expect(page.locator("#said-notes")).to_contain_text("Added 3 answers.")
    expect(page.locator("#said-notes")).to_contain_text("phone/photo.png")
    shutil.rmtree(tmp_path / "phone")
    assert space.scoring.wait()
    page.reload()
    form = page.locator("form.unmatched")
    expect(form).to_contain_text(HEARD)
    form.locator("audio").evaluate("audio => audio.load() || audio.play()")
    page.set_viewport_size({"width": 390, "height": 800})
    check_page(page)
    for label, choice in {"Child": "Sample A", "Word": "hero", "Task": "Meaning"}.items():
        form.get_by_role("combobox", name=label).select_option(label=choice)
    form.get_by_role("button", name="Assign").click()
    page.get_by_role("button", name="Keep the other").click()
    form.get_by_role("combobox", name="Word").select_option("erupt")
    form.get_by_role("button", name="Assign").click()
    expect(form).to_have_count(0)
    assert space.scoring.wait()
    assert filed(space) == [
        ("Sample A", "erupt", "definition", "scored"),
        ("Sample A", "hero", "definition", "scored"),
        ("Sample B", "erupt", "sentence", "scored"),
    ]
    assert not list(space.folder.path.glob(".incoming/*"))


def test_a_zip_and_a_table_come_in_once(client, space):
    round_, _ = plan_round(space, ("017", "018"))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("17/hero_definition.wav", SOUNDS[0])
        archive.writestr("18/hero_definition.wav", SOUNDS[1])
    table = TABLE + "017,erupt,def,lava comes out\n018,habitat,def,a home\n019,erupt,def,boom"
    files = {"class.zip": packed.getvalue(), "typed.csv": table, "empty_hero_def.wav": b""}
    assert bring(client, space, round_, files) == {"strangers": [["019", 1], ["empty", 1]]}
    assert not filed(space)
    reply = bring(client, space, round_, files, who={})
    assert reply["said"] == "Added 5 answers."
    assert "empty_hero_def.wav" in reply["notes"][0] and "words: habitat" in reply["notes"][1]
    assert filed(space) == [
        ("", "erupt", "definition", "scored"),
        ("017", "erupt", "definition", "scored"),
        ("017", "hero", "definition", "scored"),
        ("018", "habitat", "definition", "scored"),
        ("018", "hero", "definition", "scored"),
    ]
    assert bring(client, space, round_, files, who={})["said"] == "Added 0 answers."
    assert "It is labelled 019" in client.get("/bring").text


def test_an_answer_is_never_replaced_unasked_and_a_stray_can_be_deleted(client, space):
    round_, (child, _) = plan_round(space)
    answer(space, round_, child, "hero", "someone brave")
    bring(
        client, space, round_, {"Sample A hero def.wav": SOUNDS[0], "memo.wav": SOUNDS[1]}, who={}
    )
    assert "1 question was answered twice" in client.get("/home").text
    (stray,) = (row for row in space.book.rows() if row.child_id is None)
    first, second = space.book.rows(child_id=child.id)
    assert DUPLICATE in first.machine.reasons and DUPLICATE in second.machine.reasons
    assert client.post("/bring/delete", json={"id": first.id}).status_code == 400
    client.post("/bring/keep", json={"id": second.id})
    client.post("/bring/delete", json={"id": stray.id})
    (row,) = space.book.rows()
    assert (row.id, row.machine.reasons) == (second.id, ())
    assert [str(p) for p in space.folder.path.glob("recordings/*/*")] == [row.machine.audio.path]


def test_rounds_and_classes_in_one_table_are_kept_apart(client, space):
    round_, _ = plan_round(space)
    lines = ["Room 1,pre,Sample A", "Room 1,post,Sample A", "Room 2,pre,Sample B"]
    table = f"class,wave,{TABLE}" + "".join(f"{line},hero,def,brave\n" for line in lines)
    reply = bring(client, space, round_, {"year.csv": table})
    assert "Left out, as another class's: Room 2." in reply["notes"]
    assert [(r.round_name, r.machine.student) for r in space.book.rows()] == [
        ("pre", "Sample A"),
        ("post", "Sample A"),
    ]


def test_a_table_reaches_only_the_recordings_brought_with_it(client, space, tmp_path):
    round_, _ = plan_round(space)
    (tmp_path / "other.wav").write_bytes(SOUNDS[1])
    table = "file,student,word,task\none.wav,Sample A,hero,def\n"
    table += f"{tmp_path / 'other.wav'},Sample B,hero,def\n"
    reply = bring(client, space, round_, {"list.csv": table, "one.wav": SOUNDS[0]})
    assert filed(space) == [("Sample A", "hero", "definition", "scored")]
    assert "not brought with it" in reply["notes"][0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.zip": b"PK"}, "a.zip is damaged"),
        ({"a.csv": "x,y\n1,2"}, "a.csv"),
        ({"a.pdf": "x"}, "a.pdf"),
    ],
)
def test_what_holds_no_answers_is_named(client, space, files, cause):
    error = bring(client, space, plan_round(space)[0], files)["error"]
    assert cause in error and ".incoming" not in error


def test_assigning_replaces_an_answer_only_when_told_to(client, space):
    round_, (child, _) = plan_round(space)
    answer(space, round_, child, "hero", "someone brave")
    bring(client, space, round_, {"memo.wav": SOUNDS[1]}, who={})
    body = {"id": space.book.rows()[1].id, "child_id": child.id, "word": "hero"}
    body |= {"task": "definition"}
    assert "“someone brave”" in client.post("/bring/assign", json=body).json["error"]
    client.post("/bring/assign", json=body | {"replace": True})
    assert space.scoring.wait()
    assert [(r.machine.text, r.machine.reasons) for r in space.book.rows()] == [(HEARD, ())]


def test_an_upload_stays_in_its_folder_and_within_the_limit(client, space, monkeypatch):
    batch = f"/bring/upload/{uuid.uuid4()}"
    assert client.post(f"{batch}?name=../x.wav", data=b"x").status_code == 400
    monkeypatch.setattr(screen, "MAX_BYTES", 2_000_000)
    assert "2 MB" in client.post(f"{batch}?name=x.wav", data=bytes(2_000_001)).json["error"]
    assert not list(space.folder.path.rglob("x.wav"))


def test_a_long_recording_is_cut_by_hand(page, client, space, own_home):
    round_, (child, other) = plan_round(space)
    session = {"Sample A.mp3": (SAMPLES / "sessions" / "002.mp3").read_bytes()}
    assert bring(client, space, round_, session, sessions=True)["said"] == "Added 1 recording."
    page.goto("/bring")
    expect(page.locator("form.unmatched")).to_contain_text("No word of the list was heard")
    page.get_by_role("link", name="Cut into answers").click()
    cut = page.locator("#cut")

    def save(word, **times):
        for label, value in times.items():
            cut.get_by_label(label).fill(value)
        cut.get_by_role("combobox", name="Word").select_option(word)
        cut.get_by_role("combobox", name="Task").select_option("definition")
        with page.expect_navigation():
            cut.get_by_role("button", name="Save this cut").click()

    save("hero", Start="1", End="12")
    page.get_by_label("Split at").fill("6")
    with page.expect_navigation():
        page.get_by_role("button", name="Split").click()
    handle = page.locator("[data-edge=end]")
    handle.drag_to(page.locator(".trim"), target_position={"x": 400, "y": 40})
    dragged = float(cut.get_by_label("End").input_value())
    assert 6.2 < dragged != 12
    cut.get_by_role("combobox", name="Child").select_option(label="Sample B")
    save("erupt")
    check_page(page)
    assert space.scoring.wait()
    found = [(r.child_id, r.machine.word, r.machine.audio, r.status) for r in space.book.rows()]
    assert [(who, word, a.start, a.end, status) for who, word, a, status in found] == [
        (child.id, "hero", 1, 6, "scored"),
        (other.id, "erupt", 6, dragged, "scored"),
    ]

    body = {"id": space.book.rows()[0].id, "child_id": child.id, "word": "hero", "task": "sentence"}
    for start, end in (("5", "4"), ("nan", "4"), ("1", "9999")):
        assert client.post("/bring/cuts/add", json=body | {"start": start, "end": end}).json[
            "error"
        ]
    client.post("/bring/cuts/add", json=body | {"start": 13, "end": 18})
    client.post("/bring/cuts/child", json=body | {"child_id": other.id})
    assert space.scoring.wait()
    assert [row[::3] for row in filed(space)] == [("Sample B", "scored")] * 3
    for row in space.book.rows():
        assert list(space.folder.path.glob("recordings/*/*"))
        client.post("/bring/cuts/remove", json={"id": row.id})
    assert not list(space.folder.path.glob("recordings/*/*"))
    assert not list(own_home.glob("transcripts/*/*"))


def test_a_dropped_table_is_filed_and_its_text_stays_text(page, space):
    plan_round(space)
    page.goto("/bring")
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "<b>typed.csv"));
        document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    page.evaluate(drop, TABLE + "<i>Sample Z</i>,hero,def,someone brave")
    expect(page.get_by_role("dialog")).to_contain_text("<i>Sample Z</i>")
    page.get_by_role("button", name="They are all new children").click()
    page.get_by_role("button", name="Add the answers").click()
    expect(page.locator("#toasts")).to_have_text("Added 1 answer.")
    assert [row[:3] for row in filed(space)] == [("<i>Sample Z</i>", "hero", "definition")]
