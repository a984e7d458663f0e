import io
import signal
import subprocess

import pytest
import soundfile
from matplotlib import image
from playwright.sync_api import expect
from support import ELVA, HEADER, SAMPLES, scores, write_table

from elva import load_items
from elva.reports.folder import ResultsFolder
from elva.training.vocabulary.ratings import read_ratings
from elva.web.review import Review
from elva.web.review_server import create_app


@pytest.fixture
def open_review(browser):
    servers, page, requests = [], browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))

    def start(folder, *options):
        command = [*ELVA, "review", str(folder), "--no-browser", "--reviewer", "tester", *options]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        page.goto(servers[-1].stdout.readline().strip())
        expect(page.locator("#progress")).to_contain_text("decided")
        return page, servers[-1]

    yield start
    page.close()
    for server in servers:
        server.kill()
        server.communicate()
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in requests)


def press(page, key, message):
    page.evaluate("document.getElementById('message').textContent = ''")
    page.keyboard.press(key)
    expect(page.locator("#message")).to_contain_text(message, timeout=90_000)


def reviewed(folder):
    return [
        (r["file"], r["status"], r["score"], r["rubric_reason"])
        for r in scores(folder)
        if r["reviewer"]
    ]


def test_review_by_keyboard_survives_a_crash_and_a_rerun(elva, results, open_review):
    page, server = open_review(results)
    page.select_option("#flag", "")
    page.select_option("#child", "001")
    page.select_option("#word", "hero")
    page.keyboard.press("f")
    page.keyboard.press("Escape")
    expect(page.locator("#progress")).to_have_text("0 of 2 decided")
    expect(page.locator("#audio")).to_have_js_property("readyState", 4)
    first = page.locator("#transcript").input_value()
    (file,) = (row["file"] for row in scores(results) if row["transcript"] == first)
    press(page, "d", "Saved DK")
    expect(page.locator("#transcript")).not_to_have_value(first)
    press(page, "u", "Undone")
    expect(page.locator("#transcript")).to_have_value(first)
    page.keyboard.press("r")
    reason = page.locator("#reason").input_value()
    elva("score", SAMPLES / "recordings", "--asr", "base", "--out", results)
    press(page, "1", "Saved 1")
    server.kill()
    server.wait()
    press(page, "2", "Not saved")
    elva("score", SAMPLES / "recordings", "--asr", "base", "--out", results)
    assert reason and reviewed(results) == [(file, "scored", "1", reason)]
    assert [(r.score, r.reason) for r in read_ratings([results], load_items()).rated] == [
        (1, reason)
    ]


def test_an_edited_transcript_is_scored_again_and_markup_stays_text(elva, open_review):
    image.imsave("dog.png", [[0, 1], [1, 0]])
    write_table(
        "items.csv", ("word", "definition", "picture"), ("bark", "the sound a dog makes", "dog.png")
    )
    markup = "<img src=x onerror=document.title='hit'>"
    elva(
        "score",
        write_table("a.csv", HEADER, (markup, "bark", "def", "my shoe")),
        "--items",
        "items.csv",
    )
    page, server = open_review("a-results")
    expect(page.locator("#who")).to_have_text(f"Child {markup}")
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 2)
    expect(page.locator("#machine")).to_contain_text("Machine: 0")
    page.keyboard.press("e")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("The sound a dog makes")
    press(page, "Enter", "scored again")
    expect(page.locator("#machine")).to_contain_text("Machine: 2")
    elva("score", "a.csv", "--items", "items.csv")
    assert [(r["transcript"], r["score"], r["reviewer"]) for r in scores("a-results")] == [
        ("The sound a dog makes", "2", "")
    ]


def test_a_blind_check_hides_the_machine_and_reports_agreement(results, open_review):
    page, server = open_review(results, "--blind", "--sample", "4")
    assert '"machine"' not in page.evaluate(
        "fetch('/api/state' + location.search).then(r => r.text())"
    )
    machine = {row["transcript"]: row["machine_score"] for row in scores(results)}
    for _ in range(3):
        press(page, machine[page.locator("#transcript").input_value()], "Saved")
    press(page, "n", "Saved")
    expect(page.locator("#done")).to_contain_text("On 3 answers")
    expect(page.locator("#done")).to_contain_text("100% of the time")
    server.send_signal(signal.SIGINT)
    assert "exact 100%" in server.communicate(timeout=60)[0]


def test_the_least_certain_come_first(results):
    rows = Review(ResultsFolder(results), "tester").rows()
    flags = [row.needs_review for row in rows]
    assert flags == sorted(flags, reverse=True)
    flagged = [row.machine.confidence or 0 for row in rows if row.needs_review]
    assert len(flagged) > 1 and flagged == sorted(flagged)


def test_the_server_admits_only_its_own_page(results):
    review = Review(ResultsFolder(results), "tester")
    client, here = create_app(review, "secret").test_client(), "http://127.0.0.1:8123"
    answer = review.rows()[0].id

    def status(path, token="secret", **options):
        with client.open(path, base_url=here, query_string={"token": token}, **options) as reply:
            return reply.status_code

    for path in ("/", "/api/state", f"/audio/{answer}", "/static/review.js"):
        assert [status(path), status(path, ""), status(path, "ñ")] == [200, 403, 403]
    assert status("/", headers={"Host": "rebound.invalid:8123"}) == 403
    decision = {"method": "POST", "json": {"id": answer, "verdict": "2"}}
    assert status("/api/decide", headers={"Origin": "http://127.0.0.1:9"}, **decision) == 403
    assert status("/api/decide", method="POST", json={"id": answer, "verdict": "7"}) == 400
    for path in ("/run.json", "/static/../folder.py", "/audio/..%2Frun.json", f"/picture/{answer}"):
        assert status(path) in (400, 404)
    assert not review.folder.book.decisions.listing()
    sound = client.get(f"/audio/{answer}?token=secret", base_url=here).data
    assert soundfile.info(io.BytesIO(sound)).duration > 1
