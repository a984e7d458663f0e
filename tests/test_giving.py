import contextlib

import numpy as np
import soundfile
from app_support import KEY, check_page, plan_round, serving, watched_page
from giving_support import VOICES, expect_question, press, stored, wait_for_kept_sound
from playwright.sync_api import expect

from elva.asr import audio
from elva.web.app import create_app
from elva.web.giving.prompts import Options, set_options


def record(page, start="Record", stop="Stop and save"):
    press(page, start)
    press(page, stop)


def leave(page, year):
    page.get_by_label("the year you were born").fill(year)
    press(page, "Leave")


def test_the_teacher_asks_by_key_and_carries_on_another_day(space, page):
    plan_round(space)
    page.goto("/give")
    check_page(page)
    page.get_by_role("link", name="I ask: Sample A").click()
    expect(page.locator("#heard")).to_have_text("The microphone works.")
    page.wait_for_function("() => document.querySelector('#level').value > 0.3")
    page.keyboard.press("Space")
    expect_question(page, "What does hero mean?")
    page.keyboard.press("d")
    expect_question(page, "Use hero in a sentence.")
    page.keyboard.press("r")
    expect(page.locator("#status")).to_contain_text("has an answer already")
    page.keyboard.press("Space")
    wait_for_kept_sound(page)
    check_page(page)
    page.keyboard.press("Space")
    expect_question(page, "Use hero in a sentence.")
    (take,) = space.book.rows()  # on disk, since the page has moved on
    assert np.abs(audio.load(take.machine.audio).samples).max() > 0.1
    page.get_by_role("button", name="Skip").dblclick()
    expect_question(page, "What does erupt mean?")
    page.keyboard.press("n")
    expect_question(page, "Use erupt in a sentence.")
    page.get_by_role("link", name="Class list").click()
    press(page, "Absent: Sample B")
    expect(page.locator(".turns .badge")).to_have_text(["2 of 4", "Absent"])
    page.get_by_role("link", name="I ask: Sample A").click()
    press(page, "Start")
    expect_question(page, "Use hero in a sentence.")
    assert stored(space) == [
        ("Sample A", "hero", "definition", "scored"),
        ("Sample A", "erupt", "definition", "NR"),
    ]


def test_a_child_alone_hears_a_local_voice_first_and_only_an_adult_leaves(space, page):
    plan_round(space, words=["hero"])
    page.set_viewport_size({"width": 390, "height": 700})
    page.add_init_script(VOICES + "window.holdSpeech = true;")
    page.goto("/give")
    press(page, "Questions and voice")
    page.get_by_label("Spanish").check()
    press(page, "Save")
    expect(page.locator("main")).to_contain_text("2 questions, in Spanish")
    press(page, "Works alone: Sample A")
    press(page, "Empezar")
    expect_question(page, "¿Qué significa hero?")
    assert page.evaluate("happened") == [["Aquí", "¿Qué significa "], ["Here", "hero"]]
    page.get_by_role("button", name="Hablar").click(force=True)
    expect(page.locator("#status")).to_have_text("Escucha…")
    page.evaluate("holdSpeech = false; unfinished.forEach((said) => said.onend())")
    record(page, "Hablar", "Terminé")
    expect_question(page, "Usa hero en una oración.")
    check_page(page)
    for way_out in (page.go_back, lambda: page.goto("/home")):
        way_out()
        expect(page.get_by_role("heading", level=1)).to_have_text("Sample A")
    page.clock.install()
    page.reload()
    press(page, "Empezar")
    page.wait_for_function("() => unfinished.length")
    page.clock.fast_forward(20_000)  # this voice never says that it has finished
    press(page, "No sé")
    expect(page.locator("#end")).to_contain_text("¡Terminaste!")
    press(page, "Adult")
    leave(page, "7")
    expect(page.locator("#adult")).to_contain_text("not an adult's year")
    check_page(page)
    leave(page, "1985")
    expect(page.locator(".turns .badge")).to_have_text(["Finished", "Not started"])
    assert [answer[2] for answer in stored(space)] == ["definition", "sentence"]


def test_her_own_voice_has_ended_before_a_take_can_start(space, page):
    given, _ = plan_round(space, words=["hero"])
    set_options(space.book, given.id, Options(tasks="definition"))
    page.add_init_script(
        VOICES
        + """const start = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function () {
            this.addEventListener("ended", () => happened.push("played"));
            start.call(this);
        };
        const record = MediaRecorder.prototype.start;
        MediaRecorder.prototype.start = function (slice) {
            happened.push("recording");
            record.call(this, slice);
        };"""
    )
    page.goto("/give")
    press(page, "Questions and voice")
    press(page, "Record my voice")
    record(page)
    expect(page.locator(".turns .badge")).to_have_text("Recorded")
    check_page(page)
    page.get_by_role("link", name="Done").click()
    press(page, "Works alone: Sample B")
    press(page, "Start")
    press(page, "Talk")
    expect(page.locator("#status")).to_have_text("I am listening…")
    assert page.evaluate("happened") == ["played", "recording"]
    press(page, "Do it again")
    expect(page.get_by_role("button", name="Talk")).to_be_enabled()
    assert not stored(space)


def test_a_reload_or_a_lost_connection_loses_no_take_and_misfiles_none(space, page):
    given, (first, second) = plan_round(space)
    page.goto(f"/give/{given.id}/{first.id}")
    press(page, "Start")
    press(page, "Record")
    wait_for_kept_sound(page)
    page.reload()
    press(page, "Start")
    expect_question(page, "What does hero mean?")
    assert stored(space) == [("Sample A", "hero", "definition", "error")]
    page.context.set_offline(True)
    record(page)
    expect(page.locator("#problem")).to_contain_text("Not saved yet")
    expect_question(page, "What does hero mean?")
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto(f"/give/{given.id}/{second.id}")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sample B")
    assert [answer[:3] for answer in stored(space)] == [("Sample A", "hero", "definition")]
    assert space.book.rows()[0].status != "error"


def test_a_microphone_that_is_unplugged_in_a_take_is_said_and_gives_no_score(space, page):
    given, (child, _) = plan_round(space)
    page.add_init_script(
        """const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (asked) => (window.stream = await open(asked));
        """
    )
    page.goto(f"/give/{given.id}/{child.id}")
    press(page, "Start")
    press(page, "Record")
    wait_for_kept_sound(page)
    page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(page.locator("#microphone-problem")).to_contain_text("has stopped")
    expect(page.locator("#problem")).to_contain_text("cut short")
    assert [row.score for row in space.book.rows()] == [None]
    press(page, "Try again")
    press(page, "Record")
    wait_for_kept_sound(page)
    press(page, "Doesn't know")
    expect_question(page, "Use hero in a sentence.")
    assert stored(space) == [("Sample A", "hero", "definition", "DK")]


def test_a_take_that_elva_refuses_is_kept_for_the_teacher(space, page):
    given, (first, second) = plan_round(space)
    page.goto(f"/give/{given.id}/{first.id}")
    press(page, "Start")
    space.book.roster.merge(first.id, second.id)
    record(page)
    expect(page.locator("#problem")).to_contain_text("Not saved. That child is no longer")
    page.goto("/give")
    with page.expect_download() as download:
        press(page, "Save as a file")
    assert download.value.suggested_filename == "Sample A_hero_definition.webm"
    press(page, "Delete")
    with page.expect_navigation():
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    count = "import('/static/giving/outbox.js').then((outbox) => outbox.sendLeftovers())"
    assert page.evaluate(count) == {"sent": 0, "failed": []} and not stored(space)


def test_a_take_outlasts_a_killed_server(space, browser, run_elva):
    given, (child, _) = plan_round(space)
    command = "app", space.folder.path, "--asr", "base"
    server, link = run_elva(*command)
    with watched_page(browser) as page:
        page.goto(link.replace("/?", f"/give/{given.id}/{child.id}?"))
        press(page, "Start")
        press(page, "Record")
        server.kill()
        server.wait()
        press(page, "Stop and save")
        expect(page.locator("#problem")).to_contain_text("Not saved yet")
        page.request.get(run_elva(*command)[1])  # as opening the new link in another tab does
        expect_question(page, "Use hero in a sentence.")
    assert [answer[:3] for answer in stored(space)] == [("Sample A", "hero", "definition")]


@contextlib.contextmanager
def checking_microphone(space, browser):
    given, (child, _) = plan_round(space)
    with (
        contextlib.closing(browser),
        serving(create_app(space, KEY)) as base,
        watched_page(browser) as page,
    ):
        page.goto(f"{base}/give/{given.id}/{child.id}?token={KEY}")
        yield page.locator("#microphone-problem")
        expect(page.get_by_role("button", name="Start")).to_be_disabled()


def test_a_refused_microphone_is_said(space, launch):
    refusing = launch("--use-fake-device-for-media-stream", "--deny-permission-prompts")
    with checking_microphone(space, refusing) as problem:
        expect(problem).to_contain_text("has blocked the microphone")


def test_a_silent_microphone_is_said(space, launch, tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(16000), 16000)
    with checking_microphone(space, launch(microphone=tmp_path / "silence.wav")) as problem:
        expect(problem).to_contain_text("hears nothing")
