"""Groups, confusions, children's pages, family notes and exports."""

import io
import json
import re
from dataclasses import replace

import openpyxl
import pytest
from app_support import HEARD, check_page
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from review_support import give, pupil, row_of, space

from elva.reports.confusions import round_confusions
from elva.reports.family_note import family_note
from elva.reports.planning import Knows, RoundPlan, small_groups
from elva.store.roster import Child

__all__ = ["pupil", "space"]


def plan_of(space):
    return RoundPlan(space.book, space.book.rounds.all()[-1].id)


def mark(space, verdict, *texts):
    for text in texts:
        space.book.decisions.decide(row_of(space, text).id, "tester", verdict)


def note(space, name, language="en"):
    roster = space.book.roster
    return family_note(plan_of(space), roster.find(name), language, roster.children())


def parts(text):
    sections = re.findall(r'<section class="(\w+)">(.*?)</section>', text, re.S)
    return {name: re.findall(r'<b lang="en">(\w+)', body) for name, body in sections[:-1]}


@given(st.lists(st.sets(st.sampled_from("abcdefgh")), max_size=30), st.integers(2, 8))
def test_each_child_who_lacks_a_word_is_in_one_group_that_shares_one(lacking, size):
    lacks = {Child(n, "", str(n)): sorted(words) for n, words in enumerate(lacking)}
    groups = small_groups(lacks, size)
    placed = [child.id for group in groups for child in group.children]
    assert sorted(placed) == [n for n, words in enumerate(lacking) if words]
    for group in groups:
        assert group.words and len(group.children) <= size
        assert all(sorted(group.words + rest) == lacks[c] for c, rest in group.children.items())


def test_groups_are_even_and_put_like_with_like():
    lacks = {Child(n, "", str(n)): ["a", "bc"[n % 2]] for n in range(6)}
    found = [(group.words, len(group.children)) for group in small_groups(lacks, 5)]
    assert found == [(["a", "b"], 3), (["a", "c"], 3)]


def test_a_word_that_most_lack_goes_to_the_whole_class(space):
    mark(space, "0", "has a cape", "Has a cape!", "cape and mask")
    grouping = plan_of(space).grouping(size=2)
    assert grouping.whole_class == {"hero": 3}
    (group,) = grouping.groups
    assert (group.words, [c.name for c in group.children]) == (["erupt"], ["Sample C", "Sample E"])


def test_a_failure_or_a_doubt_is_never_a_lack(space):
    give(space, {"hero": ["[inaudible]", "a sandwich", "DK", "shoe"], "erupt": []}, name="Week 2")
    plan = plan_of(space)
    assert [words["hero"] for words in plan.knowledge.values()][:2] == [Knows.UNSETTLED] * 2
    assert plan.words(plan.children[3], Knows.NOT_YET) == ["hero"]
    for name in ("Sample A", "Sample B", "Sample E"):
        assert parts(note(space, name)) == {"open": ["hero", "erupt"]}
    assert parts(note(space, "Sample D")) == {"practice": ["hero"], "open": ["erupt"]}
    assert sum(each.wrong for each in round_confusions(plan)) == 1


def test_a_zero_beside_an_unchecked_answer_is_not_yet_a_lack(space):
    week = space.book.rounds.all()[0]
    said = replace(row_of(space, "go boom").machine.unjudged(), task="sentence")
    space.book.answers.add(week.id, space.book.roster.find("Sample C").id, said)
    assert parts(note(space, "Sample C")) == {"open": ["hero", "erupt"]}


def test_a_note_names_no_other_child_and_is_in_either_language(space):
    week = space.book.rounds.all()[0]
    space.book.roster.add("Room 2", "María Sample")
    items = space.book.rounds.items(week.id)
    mine = {"definitions": ("what Maria's volcano did", "to burst <out>")}
    erupt = replace(items["erupt"], examples=("We saw María make it erupt.",), **mine)
    space.book.rounds.set_items(week.id, items | {"erupt": erupt})
    english, spanish = note(space, "Sample E"), note(space, "Sample E", "es")
    for text in (english, spanish):
        assert parts(text) == {"well": ["hero"], "practice": ["erupt"]}
        assert not re.search("Mar[ií]a|Sample [A-D]", text) and "to burst &lt;out&gt;" in text
    assert "September 22, 2025" in english and "22 de septiembre de 2025" in spanish
    assert "(héroe)" in spanish and "Estimada familia de Sample E" in spanish


def test_wrong_answers_are_grouped_by_what_they_point_to(space):
    said = ["the balloons at a party", "a brave person who saves you", "a big fish", "fish swim"]
    give(space, {"balance": [*said, "my uncle"], "hero": []}, name="Week 2")
    mark(space, "0", *said, "my uncle")
    balance, hero = round_confusions(plan_of(space))
    assert [(c.kind, c.label, len(c.answers)) for c in balance.confusions] == [
        ("idea", "fish", 2),
        ("sound", "balloons", 1),
        ("neighbour", "hero", 1),
    ]
    assert [row.machine.text for row in balance.others] == ["my uncle"]
    assert "ballet" in balance.sound_alikes and "balloons" not in balance.sound_alikes
    assert (balance.wrong, hero.wrong) == (5, 0)


def test_exports_hold_what_was_asked_for(client, space):
    later = give(space, {"hero": ["=1+1 is a hero"]}, name="Week 2")
    sheet = client.get("/plan/export?format=xlsx&of=class:Room 1&transcripts=on")
    cells = list(openpyxl.load_workbook(io.BytesIO(sheet.data)).active.values)
    assert len(cells) == 12 and "=1+1 is a hero" in cells[-1]
    (line,) = client.get(f"/plan/export?format=jsonl&of=round:{later.id}").text.splitlines()
    assert json.loads(line)["wave"] == "Week 2" and "transcript" not in json.loads(line)
    assert not list(space.folder.path.glob("*.xlsx"))


@pytest.mark.parametrize(
    "address",
    ["?size=1", "/child/99", "/note/1?language=fr", "/export?format=pdf", "/export?of=round:9"],
)
def test_a_wrong_address_is_explained(client, address):
    reply = client.get(f"/plan{address}")
    assert reply.status_code == 400 and reply.json["error"]


def test_every_page_opens_before_there_are_answers(client, space):
    child = space.book.roster.add("Room 2", "Sample F")
    tabs = ("", "/confusions", "/children", "/notes", "/report", f"/note/{child.id}")
    for address in (*(f"/plan{tab}" for tab in tabs), f"/plan/child/{child.id}", "/review"):
        assert re.search("Nothing to|No answers yet", client.get(f"{address}?class=Room 2").text)


def test_from_the_groups_to_a_childs_voice_her_note_the_report_and_a_download(page, space):
    give(space, {"hero": ["no", "a sandwich", "<b>bold</b>", "toe", "shoe"]}, name="Week 2")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/plan")
    check_page(page)
    page.get_by_role("link", name="Sample E").click()
    expect(page.locator(".quote")).to_contain_text([HEARD, "shoe", "lava"])
    with page.expect_response("**/audio/*") as sound:
        page.get_by_role("button", name="Play").click()
    assert sound.value.ok
    check_page(page)
    page.get_by_role("link", name="Family note").click()
    page.get_by_role("link", name="Español").click()
    expect(page.locator(".practice")).to_contain_text("héroe")
    assert not re.search("Sample [A-D]", page.content())
    for tab in ("Confusions", "Children", "Family notes"):
        page.get_by_role("navigation", name="Plan").get_by_role("link", name=tab).click()
        expect(page.locator("h1")).to_have_text(tab)
        check_page(page)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == page.locator("article").count() > 1
    page.get_by_role("link", name="Class report").click()
    expect(page.frame_locator("#report").locator("body")).to_contain_text("Week 2")
    page.get_by_role("link", name="Exports").click()
    page.get_by_label("One row for each child").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "scores-wide.csv"
    assert "Sample E,Week 2" in download.value.path().read_text(encoding="utf-8-sig")
    check_page(page)
