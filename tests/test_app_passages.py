import io

import pytest
from app_support import answer, check_page, plan_round
from playwright.sync_api import expect
from support import SAMPLES

from elva import Response, hub
from elva.errors import ModelError
from elva.pipelines import grading
from elva.reports.class_passages import class_words
from elva.web import shelf

VOLCANO = (
    "The volcano erupted at night, and hot magma ran down to the sea. "
    "Scientists came to measure the <b>ash</b> and were heroes to the town."
)
KNOWN = "someone who is very brave indeed"
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(autouse=True)
def without_koztam(monkeypatch):
    def unreachable(repository, filename):
        raise ModelError(f"Could not download {repository}.")

    monkeypatch.setattr(hub, "fetch_file", unreachable)
    grading._grader.cache_clear()


def sample(name):
    return (SAMPLES / "passages" / name).read_text("utf-8")


def test_a_passage_leads_to_the_next_round(page, space):
    first, (ana, ben) = plan_round(space, words=("hero", "erupt", "local"))
    answer(space, first, ana, "erupt", "I don't know")
    answer(space, first, ben, "erupt", KNOWN)
    answer(space, first, ana, "hero", KNOWN)
    page.goto("/home")
    page.get_by_role("link", name="Passages").click()
    check_page(page)
    page.get_by_label("Paste a passage").fill("Too short.")
    page.get_by_role("button", name="Grade it").click()
    expect(page.get_by_role("alert")).to_contain_text("a grade needs 10")
    page.get_by_label("Paste a passage").fill(VOLCANO)
    page.get_by_role("button", name="Grade it").click()
    expect(page.locator(".used li")).to_have_text(
        ["erupt as “erupted” missed by 1 of 2", "hero as “heroes” missed by 0 of 1"],
        timeout=300_000,
    )
    expect(page.locator("article")).to_contain_text("Likely grade")

    files = [[name, sample(name)] for name in ("tr-erozyon.txt", "en-my-cat.txt")]
    page.evaluate(DROP, [*files, ["empty.txt", ""]])
    expect(page.locator("#said-notes")).to_contain_text("empty.txt", timeout=300_000)
    ranked = page.locator("#ranking tbody a")
    expect(ranked).to_contain_text(["The volcano erupted", "en-my-cat.txt", "tr-erozyon.txt"])
    page.get_by_label("The class reads at").select_option("12")
    page.get_by_role("button", name="Save").click()
    expect(ranked).to_contain_text(["tr-erozyon.txt", "The volcano erupted", "en-my-cat.txt"])
    check_page(page)
    page.set_viewport_size({"width": 360, "height": 700})
    check_page(page)
    page.goto("/passages/print")
    expect(page.locator("article").nth(1)).to_contain_text("erupt: missed by 1 of 2")
    check_page(page)

    page.goto("/passages")
    volcano = page.locator("article", has_text="The volcano erupted")
    ticked = [box.get_attribute("value") for box in volcano.locator(":checked").all()]
    assert {"erupt", "magma"} <= set(ticked) and "hero" not in ticked
    volcano.get_by_role("button", name="the next round").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Edit Round 2")
    items = space.book.rounds.items(space.book.rounds.all()[-1].id)
    assert list(items) == ticked and items["magma"].definitions
    assert items["erupt"] == space.book.rounds.items(first.id)["erupt"]


def test_an_error_or_a_doubt_is_no_miss_and_the_latest_answer_counts(space):
    first, children = plan_round(space, [f"Sample {letter}" for letter in "ABCDE"])
    wrong = Response(
        word="erupt", task="definition", transcript="a cat", status="scored", machine_score=0
    )
    answers = [wrong, wrong, wrong.flagged("Unsure."), wrong.failed("The file is damaged.")]
    for child, response in zip(children, answers, strict=False):
        space.book.answers.add(first.id, child.id, response)
    word = class_words(space.book, [first])["erupt"]
    assert (word.standing, word.unsettled) == ("missed by 2 of 2", 2)
    second = space.book.rounds.create("Room 1", "Week 2", {"erupt": word.item}, "2025-09-29")
    answer(space, second, children[0], "erupt", KNOWN)
    words = class_words(space.book, [first, second])
    assert [word.standing for word in words.values()] == ["no scores yet", "missed by 1 of 2"]


def test_what_the_screen_refuses_says_why_and_changes_nothing(client, space):
    plan_round(space)

    def refusal(path, **sent):
        answered = client.post(f"/passages/{path}", **sent)
        assert answered.status_code == 400
        return answered.json["error"]

    assert "50,000 characters" in refusal("add", json={"text": "word " * 10_001})
    table = io.BytesIO(b"text\n" + b"A passage.\n" * (shelf.MAX_PASSAGES + 1))
    assert "at most 50" in refusal("add", data={"file": (table, "many.csv")})
    assert "Tick" in refusal("round", data={"class": "Room 1"})
    assert "zorble" in refusal("round", data={"class": "Room 1", "word": ["hero", "zorble"]})
    assert "1 to 12" in refusal("grade", data={"class": "Room 1", "grade": "13"})
    assert (len(space.book.rounds.all()), space.shelf.all()) == (1, {})


def test_the_same_text_is_held_once_and_can_be_removed_without_a_class(client, space):
    for text in (VOLCANO, VOLCANO, sample("en-my-cat.txt")):
        client.post("/passages/add", data={"file": (io.BytesIO(text.encode()), "page.txt")})
    held = space.shelf.all()
    assert [each.why.passage.id for each in held.values()] == ["page.txt", "page.txt (2)"]
    assert "Add your class" in client.get("/passages").text
    client.post("/passages/remove", data={"passage": min(held)})
    assert list(space.shelf.all()) == [max(held)]
    client.post("/passages/clear")
    assert not space.shelf.all()
