"""`elva review` with real models, and the routes behind its pages."""

import io
import mimetypes
import signal

import pytest
import soundfile
from app_support import HEARD, KEY, check_page, watched_page
from matplotlib import image
from playwright.sync_api import expect
from review_support import open_space, press, pupil, row_of, space, verdicts
from support import HEADER, SAMPLES, scores, write_table

from elva import load_items
from elva.store.gradebook import Gradebook
from elva.training.vocabulary.ratings import read_ratings
from elva.web.app import create_app
from elva.web.review import Review

__all__ = ["pupil", "space"]


@pytest.fixture
def open_review(browser, run_elva):
    with watched_page(browser) as page:

        def start(folder, *options):
            server, link = run_elva("review", folder, "--reviewer", "tester", *options)
            page.goto(link)
            expect(page.locator("#progress")).to_contain_text("decided")
            return page, server

        yield start


def test_review_by_keyboard_survives_a_crash_and_a_rerun(elva, results, open_review):
    page, server = open_review(results, "--no-learning")
    page.select_option("#flag", "")
    page.select_option("#child", label=page.locator("#child option").nth(1).inner_text())
    page.select_option("#word", "hero")
    expect(page.locator("#progress")).to_have_text("0 of 2 decided")
    expect(page.locator("#audio")).to_have_js_property("readyState", 4)
    menu = "links => Promise.all(links.map(a => fetch(a.href).then(reply => reply.status)))"
    assert set(page.locator("#menu a").evaluate_all(menu)) == {200}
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
    told = ("file", "status", "score", "rubric_reason")
    reviewed = [tuple(r[name] for name in told) for r in scores(results) if r["reviewer"]]
    assert reason and reviewed == [(file, "scored", "1", reason)]
    rated = read_ratings([results], load_items()).rated
    assert [(r.score, r.reason) for r in rated] == [(1, reason)]
    assert not any("decision" in row["scored_by"] for row in scores(results))


def test_the_real_scorer_rescores_a_correction_and_learns_and_markup_stays_text(elva, open_review):
    image.imsave("dog.png", [[0, 1], [1, 0]])
    write_table(
        "items.csv", ("word", "definition", "picture"), ("bark", "the sound a dog makes", "dog.png")
    )
    markup = "<img src=x onerror=document.title='hit'>"
    answers = [(markup, "bark", "def", "my shoe"), ("2", "bark", "def", "a loud noise")]
    elva("score", write_table("a.csv", HEADER, *answers), "--items", "items.csv")
    page, server = open_review("a-results")
    page.select_option("#child", page.locator("#child option", has_text=markup).inner_text())
    expect(page.locator("#who")).to_contain_text(markup)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 2)
    expect(page.locator("#machine")).to_contain_text("Machine: 0")
    expect(page.locator("#evidence")).to_contain_text("No human-rated evidence")
    page.keyboard.press("e")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("The sound a dog makes")
    press(page, "Enter", "scored again")
    expect(page.locator("#machine")).to_contain_text("Machine: 2")
    press(page, "2", "Saved 2")
    server.send_signal(signal.SIGINT)
    assert server.wait(120) == 0
    assert scores("a-results")[1]["scored_by"].endswith(" + 1 decision")
    elva("score", "a.csv", "--items", "items.csv")
    assert scores("a-results")[0]["transcript"] == "The sound a dog makes"


def test_a_blind_check_hides_the_machine_and_reports_agreement(results, open_review):
    page, server = open_review(results, "--blind", "--sample", "4")
    assert '"machine"' not in page.evaluate("fetch('/api/state').then(r => r.text())")
    assert page.evaluate("fetch('/home').then(r => r.status)") == 404
    check_page(page)
    machine = {row["transcript"]: row["machine_score"] for row in scores(results)}
    for _ in range(3):
        with page.expect_response("**/api/decide*") as saved:
            press(page, machine[page.locator("#transcript").input_value()], "Saved")
        assert saved.value.json()["agreement"] is None
    assert page.evaluate("fetch('/api/state').then(r => r.json())")["agreement"]["n"] == 3
    press(page, "n", "Saved")
    expect(page.locator("#done")).to_contain_text("On 3 answers")
    expect(page.locator("#done")).to_contain_text("100% of the time")
    server.send_signal(signal.SIGINT)
    assert "exact 100%" in server.communicate(timeout=60)[0]


def decide(client, space, text, verdict, **fields):
    body = {"id": row_of(space, text).id, "verdict": verdict, **fields}
    return client.post("/api/decide", json=body)


def open_texts(client):
    answers = client.get("/api/state").json["answers"]
    return [answer["transcript"] for answer in answers if answer["flags"] and not answer["verdict"]]


def test_review_starts_with_what_teaches_most_and_stops_when_the_rest_are_sure(client, space):
    assert open_texts(client)[:2] == ["has a cape", "Has a cape!"]
    decide(client, space, "has a cape", "0")
    assert space.learning.wait()
    assert sorted(open_texts(client)) == ["a sandwich", "go boom"]
    assert row_of(space, "Has a cape!").machine.scored_by == "the same answer, scored by tester"
    assert row_of(space, "cape and mask").machine.scored_by == "Pupil + 1 decision"
    client.post("/api/undo")
    assert space.learning.wait()
    assert len(open_texts(client)) == 5


def test_correcting_a_decided_answer_changes_what_it_teaches(client, space):
    decide(client, space, "a sandwich", "0")
    body = {"id": row_of(space, "a sandwich").id, "transcript": "a mask"}
    assert client.post("/api/edit", json=body).json["answer"]["verdict"] == "0"
    assert space.learning.wait()
    assert "cape and mask" not in open_texts(client)


def test_a_decision_neither_waits_for_learning_nor_is_lost_with_it(client, space, pupil):
    pupil.free.clear()
    pupil.broken = True
    assert decide(client, space, "has a cape", "0").status_code == 200
    assert client.get("/api/state").json["learning"]["busy"]
    pupil.free.set()
    assert space.learning.wait()
    assert client.get("/api/state").json["learning"]["problem"] == "The model is missing."
    assert verdicts(space) == {"has a cape": "0"}
    pupil.broken = False
    decide(client, space, "go boom", "1")
    assert space.learning.wait()
    assert (open_texts(client), space.learning.problem) == (["a sandwich"], "")


def test_opening_a_folder_changes_no_score(space, pupil):
    space.book.decisions.decide(row_of(space, "has a cape").id, "Colleague", "0")
    before = space.book.rows()
    again = open_space(space.folder.path, pupil)
    Review(again, "tester").state()
    again.close()
    assert Gradebook.open(space.folder.path).rows() == before


def test_a_blind_check_is_judged_against_scores_that_had_learnt_nothing(client, space):
    decide(client, space, "has a cape", "2")
    assert space.learning.wait()
    learnt, blind = row_of(space, "cape and mask"), Review(space, "Colleague", blind=20)
    assert (learnt.score, learnt.first.score) == (2, 1)
    assert blind.decide(learnt.id, "1")["agreement"]["exact"] == 1
    sure = row_of(space, HEARD)
    client.post("/api/accept?reviewer=Colleague", json={sure.id: {"verdict": "2", "seen": 0}})
    assert space.book.row(sure.id).decision.accepted and blind.agreement()["n"] == 1


def test_the_released_routes_admit_only_their_own_page(space, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))  # as on Windows
    client = create_app(space, KEY, "review.every_round").test_client(use_cookies=False)
    answer = row_of(space, HEARD).id

    def ask(path, token=KEY, **options):
        options |= {"base_url": "http://127.0.0.1:8123", "query_string": {"token": token}}
        return client.open(path, buffered=True, **options)

    for path in ("/", "/api/state", f"/audio/{answer}", "/static/review.js", "/static/review.css"):
        assert [ask(path, token).status_code for token in (KEY, "", "ñ")] == [200, 403, 403]
    assert ask("/static/review.js").mimetype == "text/javascript"
    assert ask("/", headers={"Host": "rebound.invalid:8123"}).status_code == 403
    decision = {"method": "POST", "json": {"id": answer, "verdict": "2"}}
    foreign = {"Origin": "http://127.0.0.1:9"}
    assert ask("/api/decide", headers=foreign, **decision).status_code == 403
    for path, body in (
        ("/api/decide", {"id": answer, "verdict": "7"}),
        ("/api/decide", {"id": answer, "verdict": "2", "seen": "many"}),
        ("/api/edit", {"id": answer, "transcript": "long " * 2000}),
        ("/api/accept", {answer: "2"}),
    ):
        assert ask(path, method="POST", json=body).status_code == 400
    for path in ("/run.json", "/static/../app.py", "/audio/..%2Frun.json", f"/picture/{answer}"):
        assert ask(path).status_code in (400, 404)
    assert not space.book.decisions.listing()
    assert soundfile.info(io.BytesIO(ask(f"/audio/{answer}").data)).duration > 1
