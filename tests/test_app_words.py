import io

import pytest
from app_support import answer, check_page, plan_round
from PIL import Image
from playwright.sync_api import expect

from elva import load_items, parse_items
from elva.web.listing import drafts
from elva.words import bank


def photo(size=(2400, 1200)):
    stream, notes = io.BytesIO(), Image.Exif()
    notes[0x010F] = "Sample Camera"
    Image.new("RGB", size, "orange").save(stream, "JPEG", exif=notes)
    return stream.getvalue()


def test_choosing_words_starts_a_dated_round(page, space):
    first, (child, _) = plan_round(space)
    answer(space, first, child, "erupt", "I don't know")
    answer(space, first, child, "hero", "someone who is very brave indeed")
    page.goto("/words")
    check_page(page)
    page.get_by_role("link", name="New round").click()
    expect(page.locator("#missed [data-draft]")).to_have_text(["erupt 1 child"])
    page.locator("#missed [data-draft]").click()
    page.locator("#typed textarea").fill("bark\nzorble")
    page.get_by_role("button", name="Start the round").click()  # shows them, and starts nothing
    bark = page.locator("[data-word=bark]")
    bark.wait_for()
    for box in bark.get_by_role("checkbox").all()[1:]:
        box.uncheck()
    meant = bank.find("bark")[0]
    expect(bark.get_by_label("Definitions")).to_have_value("\n".join(meant.definitions))
    bark.locator("summary").click()
    picked = {"name": "tree.jpg", "mimeType": "image/jpeg", "buffer": photo()}
    bark.locator("[type=file]").set_input_files(picked)
    expect(bark.locator("img")).to_have_js_property("naturalWidth", 1200)

    page.get_by_role("button", name="Word bank").click()
    page.get_by_label("Subject").select_option("science")
    page.get_by_label("Find a word").fill("habit")
    page.get_by_role("button", name="Add habitat").click()
    page.get_by_label("Date").fill("2025-10-06")
    page.get_by_role("button", name="Start the round").click()
    expect(page.get_by_role("alert")).to_have_text("“zorble” needs a definition.")
    page.set_viewport_size({"width": 390, "height": 800})
    check_page(page)
    page.get_by_label("Definitions for zorble").fill("a <b>made-up</b> word")
    page.get_by_role("button", name="Save as a list").click()
    page.get_by_label("Name of the list").fill("Unit 2")
    page.get_by_role("button", name="Save the list").click()
    expect(page.locator("#toasts")).to_have_text("Saved the list Unit 2.")
    page.get_by_role("button", name="Start the round").click()
    expect(page.locator("#toasts")).to_have_text("Round 2 is ready, with 4 words.")

    started = space.book.rounds.all()[-1]
    items = space.book.rounds.items(started.id)
    assert (started.date, started.words) == ("2025-10-06", ("erupt", "bark", "zorble", "habitat"))
    assert items["erupt"] == load_items()["erupt"]
    assert (items["bark"].definitions, items["bark"].written) == (meant.definitions, meant.samples)
    assert items["zorble"].definitions == ("a <b>made-up</b> word",)
    assert not Image.open(items["bark"].picture).getexif()
    assert space.book.rounds.word_lists() == {"Unit 2": items}
    page.goto("/words")
    page.get_by_role("link", name="Use in a round").click()
    expect(page.locator("#words h2")).to_have_text(list(started.words))


def test_an_item_comes_back_from_the_editor_as_it_went(tmp_path):
    items = load_items() | parse_items("leaves\nbark (noun)\nhabitat\nzorble - a made-up word")
    assert drafts.items_of(tmp_path, drafts.all_shown(tmp_path, items.values())) == items


def test_a_new_definition_rescores_only_undecided_answers(client, space):
    round_, (child, other) = plan_round(space)
    rows = [answer(space, round_, c, "hero", f"a brave {c.name}") for c in (child, other)]
    space.book.decisions.decide(rows[1].id, "tester", "2")
    words = drafts.all_shown(space.folder.path, space.book.rounds.items(round_.id).values())
    body = {"round_id": round_.id, "name": "Week one", "date": "2025-09-23"}
    refused = client.post("/words/round/change", json=body | {"words": words[1:]})
    assert "answered “hero”" in refused.json["error"]
    assert client.post("/words/round/delete", json=body).status_code == 400
    words[0]["definitions"] = ["a long sandwich"]
    reply = client.post("/words/round/change", json=body | {"words": words[:1]})
    assert reply.json["said"] == "Saved Week one. elva will score 1 answer again."
    assert space.scoring.wait()
    assert [len(space.book.answers.scores(row.id)) > 1 for row in rows] == [True, False]
    assert space.book.rounds.items(round_.id)["hero"].definitions == ("a long sandwich",)


def test_an_unused_round_goes_and_a_list_is_not_replaced_unasked(client, space):
    round_, _ = plan_round(space)
    client.post("/words/round/delete", json={"round_id": round_.id})
    assert not space.book.rounds.all()
    body = {"name": "Unit", "words": [{"word": "hero", "definitions": ["brave"]}]}
    sent = (body, body, body | {"overwrite": True}, body | {"name": "New", "replaces": "Unit"})
    assert [client.post("/words/list", json=b).status_code for b in sent] == [200, 409, 200, 200]
    assert list(space.book.rounds.word_lists()) == ["New"]


def test_an_imported_list_says_what_it_left_out_and_reads_no_other_file(client, tmp_path):
    (tmp_path / "private.jpg").write_bytes(photo((8, 8)))
    table = f"word,picture\nhero,{tmp_path / 'private.jpg'}\n".encode()
    (hero,) = client.post("/words/read", data={"file": (io.BytesIO(table), "w.csv")}).json["words"]
    assert hero["picture"] == "" and "Add that picture here" in hero["problem"]
    typed = client.post("/words/read", json={"text": "Week 3 words\nhabitot"}).json
    assert "Week 3 words" in typed["notes"][0]
    assert "Did you mean “habitat”" in typed["words"][0]["problem"]
    refused = client.post("/words/pictures", data={"file": (io.BytesIO(b"<svg/>"), "a.svg")})
    assert refused.json["error"] == "a.svg is not a PNG, JPEG, GIF or WebP picture."


@pytest.mark.parametrize(
    "words",
    [None, [], [{"word": 3}], [{"word": "?"}], [{"word": "a", "definitions": ["b"]}] * 2]
    + [[{"word": "a", "definitions": ["b"], "picture": "../gradebook.sqlite"}]],
)
def test_wrong_words_start_no_round(client, space, words):
    space.book.roster.add_class("Room 1")
    reply = client.post("/words/round", json={"class": "Room 1", "name": "One", "words": words})
    assert reply.status_code == 400 and not space.book.rounds.all()
