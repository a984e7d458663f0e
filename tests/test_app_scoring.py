import runpy
import signal
import subprocess
import sys
import threading
import urllib.request
from dataclasses import replace

import huggingface_hub
from app_support import HEARD, answer, check_page, fake_pipeline, plan_round
from playwright.sync_api import expect
from support import SAMPLES, SPEECH, Length, Parrot, scores

from elva import Response, hub, scoring_pipeline
from elva.web.workspace import Workspace


class Slow(Parrot):
    """Listens until it is let go."""

    def __init__(self, text=HEARD):
        super().__init__(text)
        self.listening, self.go = threading.Event(), threading.Event()

    def transcribe(self, clips):
        self.listening.set()
        assert self.go.wait(60)
        return super().transcribe(clips)


def listening_with(space, recognizer):
    def make(items, **_):
        return scoring_pipeline(items, model=Length(), asr=recognizer)

    return Workspace(space.folder, "tester", make)


def take(space, round_, child, word="hero", task="definition"):
    audio = space.book.answers.save_recording(SPEECH.read_bytes(), ".wav")
    row = space.book.answers.add(round_.id, child.id, Response(word=word, task=task, audio=audio))
    space.scoring.wake()
    return row


def test_the_sample_class_is_scored_by_the_next_start(space):
    make = runpy.run_path(str(SAMPLES / "make_class.py"))["main"]
    for _ in range(2):
        make(space.folder.path)
    assert space.scoring.progress().waiting == 66
    restarted = Workspace(space.folder, "tester", fake_pipeline)
    restarted.scoring.warm_up(speech=True)
    assert restarted.scoring.wait() and not restarted.close()
    progress = restarted.scoring.progress()
    assert (progress.waiting, progress.done, progress.warming) == (0, 66, False)
    rows = scores(space.folder.path)
    assert {row["status"] for row in rows} == {"scored", "DK", "NR"}
    assert all(row["student"].startswith("Sample ") for row in rows)


def test_a_verdict_bears_on_answers_that_come_later(space):
    round_, (child, other) = plan_round(space)
    space.book.decisions.decide(answer(space, round_, child, "hero", "brave").id, "tester", "2")
    assert answer(space, round_, other, "hero", "Brave.").score == 2


def test_a_correction_does_not_wait_for_listening_and_a_relabelling_wins(space, own_home):
    round_, (child, other) = plan_round(space)
    typed = answer(space, round_, other, "hero", "brave")
    space = listening_with(space, ear := Slow())
    row = take(space, round_, child)
    assert ear.listening.wait(60)
    assert space.models.correct(typed, "a very brave person indeed, yes").score == 2
    space.book.answers.reassign(row.id, rescored=replace(row.machine, word="erupt"))
    ear.go.set()
    assert space.scoring.wait()
    assert (space.book.row(row.id).machine.word, space.book.row(row.id).score) == ("erupt", 2)


def test_a_child_forgotten_while_being_heard_leaves_no_transcript(client, space, own_home):
    round_, (child, _) = plan_round(space)
    busy = listening_with(space, ear := Slow())
    take(busy, round_, child)
    assert ear.listening.wait(60)
    assert client.post("/class/child/forget", json={"child_id": child.id}).status_code == 200
    ear.go.set()
    assert busy.scoring.wait() and not busy.scoring.progress().problem
    assert not list(own_home.glob("transcripts/*/*"))


def test_the_examiners_question_names_an_unnamed_recording(space, own_home):
    round_, (child, _) = plan_round(space)
    space = listening_with(space, Parrot("What does erupt mean? Lava comes out"))
    row = take(space, round_, child, "", "")
    assert space.scoring.wait()
    heard = space.book.row(row.id).machine
    assert (heard.word, heard.task, heard.score) == ("erupt", "definition", 1)


def test_a_download_is_shown_in_megabytes_and_can_be_tried_again(
    page, space, tmp_path, monkeypatch
):
    cut, attempts = threading.Event(), []

    def download(repository, tqdm_class, **_):
        attempts.append(repository)
        if len(attempts) == 1:
            bar = tqdm_class(total=480_000_000, unit="B", disable=True)
            bar.update(120_000_000)
            cut.wait(60)
            raise ConnectionError("connection reset")
        (tmp_path / "model.safetensors").touch()
        return tmp_path

    judge = Length.judge
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(Length, "judge", lambda *given: hub.fetch("some/model") and judge(*given))
    round_, (child, _) = plan_round(space)
    row = take(space, round_, child)
    page.goto("/")
    expect(page.locator("#scoring")).to_contain_text("120 of 480 MB")
    cut.set()
    expect(page.get_by_role("alert")).to_contain_text("connection reset")
    assert space.book.row(row.id).status == ""  # waiting, and no zero
    check_page(page)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#standing")).not_to_contain_text("still being scored")
    assert space.book.row(row.id).score == 2


def test_the_app_comes_back_on_its_port_with_a_new_key_and_stops_at_once(run_elva, tmp_path):
    first, link = run_elva("app", tmp_path / "book", "--asr", "base")
    assert b"Welcome to elva" in urllib.request.urlopen(link).read()
    first.kill()
    first.wait()
    second, again = run_elva("app", tmp_path / "book", "--asr", "base")
    assert again != link and again.split("?")[0] == link.split("?")[0]
    urllib.request.urlopen(again).close()
    second.send_signal(signal.SIGINT)
    assert second.wait(60) == 0


def test_no_model_library_is_imported_to_start():
    code = (
        "import sys, pathlib, elva.cli.main\n"
        "from elva.web import app, workspace as w\n"
        "app.create_app(w.Workspace(w.ResultsFolder(pathlib.Path('book')), 'me'), 'key')\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "ctranslate2", "sklearn", "matplotlib"} & set(loaded)
