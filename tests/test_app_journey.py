"""A new teacher's first round: the real command, real small models, and real recordings."""

import signal

from app_support import check_page, watched_page
from giving_support import expect_question, press, wait_for_kept_sound
from playwright.sync_api import expect
from support import SAMPLES, scores

MODELS = 480_000  # milliseconds: a first run downloads them


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def menu(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()


def prepare(page):
    follow(page, "Add your class")
    page.get_by_label("Class name").fill("Sample class")
    page.get_by_label("Children's names").fill("Sample A\nSample B")
    press(page, "Create the class")
    follow(page, "Choose words")
    page.locator("#typed textarea").fill("hero, erupt, measure")
    press(page, "Add these words")
    expect(page.locator("#word-count")).to_have_text("3 words")
    press(page, "Start the round")


def give(page):
    follow(page, "Give the test")
    follow(page, "I ask: Sample A")
    expect(page.locator("#heard")).to_have_text("The microphone works.")
    press(page, "Start")
    expect_question(page, "What does hero mean?")
    page.keyboard.press("Space")
    wait_for_kept_sound(page, 8)  # the microphone loops its file, and this holds all of it
    page.keyboard.press("Space")
    expect_question(page, "Use hero in a sentence.")
    page.keyboard.press("d")
    expect_question(page, "What does erupt mean?")
    page.get_by_role("link", name="Class list").click()


def bring(page):
    menu(page, "Bring recordings")
    page.get_by_label("One child's whole test").check()
    with page.expect_file_chooser() as chooser:
        press(page, "Choose files")
    chooser.value.set_files(SAMPLES / "sessions" / "002.mp3")
    page.get_by_role("dialog").get_by_label("002").select_option(label="Sample B")
    press(page, "Add the answers")
    expect(page.locator("#brought")).to_contain_text("6 answers", timeout=MODELS)
    follow(page, "Check the cuts")
    expect(page.locator("#cuts li", has_text="hero, meaning")).to_contain_text("cape")


def review(page):
    menu(page, "Review")
    page.locator("#words").get_by_role("button", name="hero").click()
    page.get_by_label("Score Sample A's meaning").locator("[data-verdict='2']").click()
    expect(page.locator("#message")).to_contain_text("Saved 2")


def test_from_an_empty_folder_to_the_family_note(browser, run_elva, tmp_path):
    folder = tmp_path / "empty"
    server, link = run_elva("app", folder, "--asr", "base", "--reviewer", "tester")
    with watched_page(browser) as page:
        page.goto(link)
        for step in (prepare, give, bring, review):
            step(page)
        menu(page, "Plan")
        follow(page, "Family notes")
        follow(page, "Only Sample A's, in Spanish")
        expect(page.locator(".paper [lang=es]").first).to_contain_text("hero")
        expect(page.get_by_role("main")).to_contain_text("Sample A")
        assert "Sample B" not in page.content()
        check_page(page)
    server.send_signal(signal.SIGINT)
    assert server.wait(120) == 0
    rows = {(row["student"], row["word"], row["task"]): row for row in scores(folder)}
    spoken = rows["Sample A", "hero", "definition"]
    # The take begins anywhere in the loop, so its words may come in any order.
    said = ("brave", "person", "saves", "people", "danger")
    assert sum(word in spoken["transcript"].lower() for word in said) >= 3
    assert (spoken["status"], spoken["human_score"]) == ("scored", "2") and spoken["machine_score"]
    assert rows["Sample A", "hero", "sentence"]["status"] == "DK"
    assert rows["Sample B", "erupt", "definition"]["status"] == "DK"
    assert len(rows) == 8 and len(list(folder.glob("recordings/*/*"))) == 2
