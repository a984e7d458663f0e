"""One word's answers on a page, in a real browser."""

import pytest
from app_support import HEARD, check_page
from playwright.sync_api import expect
from review_support import add_picture, give, press, pupil, row_of, space, verdicts
from support import scores

__all__ = ["pupil", "space"]


@pytest.fixture
def hero(page):
    return opened(page)


def opened(page):
    page.goto("/review#hero")
    expect(page.locator("#word")).to_have_text("hero")
    return page


def line(page, text):
    return page.locator(".answer").filter(has=page.get_by_text(text, exact=True))


def score(page, text, verdict):
    line(page, text).locator(f"[data-verdict='{verdict}']").click()


def test_the_doubtful_come_first_and_rows_stay_put_while_it_learns(page, space):
    add_picture(space, "hero")
    opened(page)
    expect(page.locator(".group h3")).to_contain_text(["Check these first", "Core meaning"])
    expect(page.locator("#evidence")).to_contain_text("No human-rated evidence")
    expect(page.locator("#words button")).to_contain_text(["erupt1", "hero†4"])
    with page.expect_response("**/audio/*") as sound:
        line(page, HEARD).get_by_role("button", name="Play").click()
    assert sound.value.ok
    places = "rows => rows.map(row => [row.dataset.id, row.offsetTop - rows[0].offsetTop])"
    before = page.locator(".answer").evaluate_all(places)
    line(page, "has a cape").locator("[data-verdict='0']").dblclick()
    expect(page.locator("#message")).to_contain_text("2 other answers no longer need you")
    expect(line(page, "cape and mask")).to_contain_text("was 1 · Pupil + 1 decision")
    assert page.locator(".answer").evaluate_all(places) == before
    assert len(space.book.decisions.listing()) == 1
    page.get_by_role("button", name="Sort again").click()
    expect(page.locator(".doubtful .text")).to_have_text(["a sandwich"])
    for width in (1366, 390):
        page.set_viewport_size({"width": width, "height": 625})
        expect(page.locator("#accept")).to_be_in_viewport(ratio=1)
        check_page(page)


def test_accepting_the_rest_is_recorded_as_such_and_undone_as_one(hero, space):
    line(hero, "a sandwich").get_by_role("button").first.focus()
    press(hero, "0", "Saved 0")
    hero.get_by_role("button", name="Accept the rest (4)").click()
    expect(hero.get_by_role("dialog")).to_contain_text("3 of these are still in doubt")
    hero.get_by_role("button", name="Accept them all").click()
    expect(hero.locator("#message")).to_contain_text("Accepted 4 scores for hero")
    expect(hero.locator("#accept")).to_have_text("Next word: erupt")
    space.publisher.finish()
    found = [(r["human_score"], r["accepted_by"]) for r in scores(space.folder.path)[:5]]
    assert sorted(found) == [("", "tester")] * 4 + [("0", "")]
    press(hero, "u", "Undone: the scores that you accepted for hero.")
    expect(hero.locator("#accept")).to_have_text("Accept the rest (4)")
    assert verdicts(space) == {"a sandwich": "0"}


def test_a_failure_is_never_accepted_and_other_rounds_are_named(page, space):
    give(space, {"hero": ["[inaudible]", "he saves the people from fires"]}, name="Week 2")
    opened(page)
    expect(page.locator("#notes")).to_contain_text("5 answers in other rounds need you")
    expect(page.locator(".doubtful")).to_contain_text("Machine: no score")
    page.get_by_role("button", name="Accept the rest (1)").click()
    expect(page.locator("#message")).to_contain_text("1 answer has no score")
    assert row_of(space, "[inaudible]").score is None


def test_a_colleagues_score_is_shown_and_replaced_only_when_asked(hero, space):
    space.book.decisions.decide(row_of(space, "a sandwich").id, "Colleague", "1")
    expect(line(hero, "a sandwich")).to_contain_text("Colleague gave 1")
    score(hero, "a sandwich", "0")
    hero.get_by_role("button", name="Use mine").click()
    expect(line(hero, "a sandwich")).to_contain_text("Colleague gave 1 · tester gave 0")
    press(hero, "u", "Colleague's score of 1 stands")


def test_a_correction_is_saved_or_asked_about(hero, space):
    line(hero, "a sandwich").get_by_role("button", name="Correct").click()
    hero.get_by_label("What the child said").fill("a person who saves us from danger")
    hero.keyboard.press("Escape")
    hero.get_by_role("button", name="Keep editing").click()
    hero.get_by_role("button", name="Close").click()
    hero.get_by_role("button", name="Keep editing").click()
    check_page(hero)
    hero.get_by_role("button", name="Save and score again").click()
    expect(line(hero, "a person who saves us from danger")).to_contain_text("Machine: 2")
    assert row_of(space, "a person who saves us from danger").correction.reviewer == "tester"
