"""The keyboard view in a real browser."""

import mimetypes

import pytest
from app_support import HEARD, check_page
from playwright.sync_api import expect
from review_support import add_picture, press, pupil, row_of, space, verdicts

__all__ = ["pupil", "space"]


@pytest.fixture
def one(page):
    return opened(page)


def opened(page):
    page.goto("/review/one")
    expect(page.locator("#progress")).to_contain_text("decided")
    return page


def showing(page, text):
    expect(page.locator("#transcript")).to_have_value(text)


def test_an_identical_answer_is_asked_once_even_while_the_model_is_slow(one, space, pupil):
    expect(one.locator("#evidence")).to_contain_text("its definition alone")
    expect(one.locator("#scored-by")).to_have_text("Scored by: Pupil")
    one.select_option("#word", "hero")
    showing(one, "has a cape")
    pupil.free.clear()
    for key in "000":
        assert one.locator("#transcript").input_value() != "Has a cape!"
        press(one, key, "Saved 0")
    expect(one.locator("#done")).to_contain_text("Learning from your score")
    pupil.free.set()
    expect(one.locator("#message")).to_contain_text("1 other answer no longer needs you")
    expect(one.locator("#progress")).to_have_text("3 of 3 decided")
    assert row_of(space, "Has a cape!").score == 0


def test_a_double_click_is_one_decision(one, space):
    button = one.locator("[data-verdict='2']")
    button.hover()
    one.mouse.down()
    one.mouse.up()
    expect(one.locator("#message")).to_contain_text("Saved 2")
    button.hover()
    one.mouse.down(click_count=2)
    one.mouse.up(click_count=2)
    assert one.locator("#dock").get_attribute("aria-busy") is None
    press(one, "u", "Undone")
    assert verdicts(space) == {}


@pytest.mark.parametrize("name", ["tester", "Colleague"])
def test_two_reviewers_see_who_decided_what_and_are_asked(one, space, name):
    other = opened(one.context.new_page())
    other.get_by_role("button", name="Checking as").click()
    other.get_by_label("Your name").fill(name)
    with other.expect_navigation():
        other.get_by_role("button", name="Save settings").click()
    showing(other, "has a cape")
    press(other, "0", "Saved 0")
    one.keyboard.press("2")
    expect(one.get_by_role("dialog")).to_contain_text(f"{name} has already given this answer")
    one.get_by_role("button", name="Keep theirs").click()
    expect(one.locator("#machine")).to_contain_text(f"{name} gave 0")
    assert verdicts(space) == {"has a cape": "0"}
    one.keyboard.press("2")
    one.get_by_role("button", name="Use mine").click()
    expect(one.locator("#message")).to_contain_text("Saved 2")
    other.keyboard.press("ArrowLeft")
    expect(other.locator("#machine")).to_contain_text("tester gave 2")
    assert [d.verdict for d in row_of(space, "has a cape").decisions] == ["0", "2"]


def test_a_typed_correction_outlasts_skip_back_and_reload(one, space):
    one.locator("#transcript").fill("wears a costume")
    one.get_by_role("button", name="Skip").click()
    showing(one, "Has a cape!")
    one.locator("#transcript").fill("flies up high")
    one.get_by_role("button", name="Back").click()
    showing(one, "wears a costume")
    assert row_of(space, "flies up high").edited
    one.locator("#transcript").fill("wears a red costume")
    asked = []
    one.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    one.reload()
    showing(one, "wears a red costume")
    one.get_by_role("button", name="Save", exact=True).click()
    expect(one.locator("#message")).to_contain_text("scored again")
    assert asked == ["beforeunload"] and row_of(space, "wears a red costume").edited


def test_a_score_key_is_kept_while_a_correction_is_scored(one, space, pupil):
    pupil.free.clear()
    one.locator("#transcript").fill("saves us all")
    press(one, "Enter", "Scoring again")
    expect(one.locator("#dock")).to_have_attribute("aria-busy", "true")
    one.keyboard.press("2")
    pupil.free.set()
    expect(one.locator("#message")).to_contain_text("Saved 2")
    assert verdicts(space) == {"saves us all": "2"}


def test_the_end_of_a_filter_says_what_remains(one):
    one.select_option("#word", "erupt")
    press(one, "1", "Saved 1")
    expect(one.locator("#done")).to_contain_text("4 other answers still need you")
    expect(one.locator("#done")).not_to_contain_text("All done")
    check_page(one)
    one.get_by_role("button", name="Check them").click()
    for _ in range(4):
        one.keyboard.press("ArrowRight")
    expect(one.locator("#done")).to_contain_text("You skipped 4 answers")


def test_a_key_scores_after_a_filter_is_picked_with_the_mouse(one, space):
    for name, value, key in (("#child", "Sample D · Room 1", "0"), ("#word", "erupt", "d")):
        one.locator(name).click()
        one.keyboard.press("Escape")
        one.select_option(name, value)
        one.locator(name).focus()
        press(one, key, "Saved")
        expect(one.locator(name)).to_have_value(value)
    assert verdicts(space) == {"a sandwich": "0", "to stop a talk": "DK"}


def test_a_child_with_no_flags_is_shown(one):
    one.select_option("#child", "Sample E · Room 1")
    expect(one.locator("#progress")).to_have_text("0 of 2 decided")
    assert one.locator("#transcript").input_value() in (HEARD, "lava")


def test_everything_is_in_view_with_a_picture_or_a_long_answer(page, space):
    add_picture(space, "hero")
    page.set_viewport_size({"width": 1366, "height": 625})
    opened(page).select_option("#child", "Sample E · Room 1")
    page.select_option("#word", "hero")
    page.locator("#transcript").fill("a mask")
    press(page, "Enter", "scored again")
    page.route("**/api/decide*", lambda route: route.abort())
    press(page, "2", "Not saved")
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    check_page(page)
    page.locator("#transcript").fill("he is a very brave man and also " * 12)
    for width, height in ((768, 1024), (390, 700)):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function("() => (t => t.scrollHeight <= t.clientHeight + 1)(transcript)")
        for part in ("#message", "#verdicts", "#undo"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        check_page(page)


def test_no_meaning_clears_the_machines_and_undo_says_what_it_undid(one, space):
    meaning = row_of(space, "has a cape").cells()["matched_definition"]
    expect(one.locator("#matched")).to_have_value(meaning)
    one.select_option("#matched", "")
    press(one, "0", "Saved 0")
    assert meaning and row_of(space, "has a cape").cells()["matched_definition"] == ""
    press(one, "u", "Undone: the score 0 for Sample A, hero.")
    expect(one.locator("#matched")).to_have_value(meaning)
    press(one, "u", "Not undone: There is nothing to undo.")


def test_the_script_runs_where_the_system_calls_it_plain_text(page, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    showing(opened(page), "has a cape")
