"""Fixtures for the web app: a workspace without models, a client, and a real browser."""

import contextlib
import os
import shutil
import subprocess
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from support import ELVA, SPEECH, Length, Parrot
from waitress import wasyncore

from elva import Response, load_items, scoring_pipeline
from elva.reports.folder import ResultsFolder
from elva.web.app import create_app, open_server
from elva.web.workspace import Workspace

KEY = "test-key"
HEARD = "a brave person who helps other people"
_QUIET = "gpu quic background-networking component-update sync".split()
_WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
expect.set_options(timeout=30_000)


def fake_pipeline(items, **options):
    """Hears `HEARD` in any speech, and gives a point for every three words."""
    return scoring_pipeline(items, **options | {"model": Length(), "asr": Parrot(HEARD)})


def plan_round(space, children=("Sample A", "Sample B"), words=("hero", "erupt"), **named):
    """Put `children` in a class, and return a new round of `words` for it, and them."""
    classroom, items = named.get("classroom", "Room 1"), load_items()
    space.book.roster.add_class(classroom)
    added = [space.book.roster.add(classroom, name) for name in children]
    asked = {word: items[word] for word in words}
    name, date = named.get("name", "Week 1"), named.get("date", "2025-09-22")
    return space.book.rounds.create(classroom, name, asked, date), added


def answer(space, given, child, word, text=None, task="definition"):
    """Store an answer, typed or else spoken, and return its row once it is scored."""
    sound = None if text is not None else SPEECH.read_bytes()
    audio = sound and space.book.answers.save_recording(sound, ".wav")
    response = Response(word=word, task=task, transcript=text, audio=audio)
    row = space.book.answers.add(given.id, child.id, response)
    space.scoring.wake()
    assert space.scoring.wait()
    return space.book.row(row.id)


def check_page(page):
    """No axe violation, and no sideways scrolling, in the page as it stands."""
    options = {"runOnly": {"type": "tag", "values": _WCAG}, "resultTypes": ["violations"]}
    found = Axe().run(page, options=options)
    assert not found.violations_count, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "too wide"


@contextlib.contextmanager
def serving(app):
    """Run `app`, made with `KEY`, in a thread, and give its address without a final slash."""
    server = open_server(app, KEY)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.listener.task_dispatcher.shutdown()
        server.listener.trigger.pull_trigger(lambda: wasyncore.close_all(server.listener._map))
        thread.join(10)


@contextlib.contextmanager
def watched_page(browser, **options):
    """A page that fails its test on a script error, a blocked resource or an outside request."""
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
    page, faults = context.new_page(), []
    own = ("http://127.0.0.1:", "https://127.0.0.1:", "data:", "blob:")
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    try:
        yield page
    finally:
        context.close()
    assert not faults


@pytest.fixture
def space(tmp_path):
    opened = Workspace(ResultsFolder(tmp_path / "gradebook"), "tester", fake_pipeline)
    yield opened
    opened.scoring.stop()
    opened.scoring.wait()
    opened.close()


@pytest.fixture
def client(space):
    """Flask's test client, with the key."""
    app = create_app(space, KEY)
    app.config["SERVER_NAME"] = "localhost:8000"
    opened = app.test_client()
    opened.set_cookie("elva-8000-key", KEY)
    return opened


@pytest.fixture(scope="session")
def launch():
    """Starts Chromium. With `microphone`, a WAV file, that is what its microphone hears."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("ELVA_REQUIRE_BROWSER"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:

        def start(*flags, microphone=None):
            flags = ["--no-first-run", *(f"--disable-{name}" for name in _QUIET), *flags]
            if microphone:
                flags += ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
                flags += [f"--use-file-for-fake-audio-capture={microphone}"]
            return playwright.chromium.launch(executable_path=chromium, args=flags)

        yield start


@pytest.fixture(scope="session")
def browser(launch):
    with contextlib.closing(launch(microphone=SPEECH)) as opened:
        yield opened


@pytest.fixture
def page(browser, space):
    """A page on the app of `space` that has shown the key, so `page.goto("/home")` works."""
    with serving(create_app(space, KEY)) as base, watched_page(browser, base_url=base) as opened:
        opened.request.get(f"/?token={KEY}")
        yield opened


@pytest.fixture
def run_elva():
    """Starts a command that prints a link, and gives its process and that link."""
    started = []

    def start(*arguments):
        command = [*ELVA, *map(str, arguments), "--no-browser"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return started[-1], started[-1].stdout.readline().strip()

    yield start
    for process in started:
        process.kill()
        process.communicate()
