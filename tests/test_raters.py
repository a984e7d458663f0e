"""Double scoring: one sample for every rater, nothing shown that would sway her, and settling."""

import json
import shutil
import urllib.request
from pathlib import Path

import pytest
from app_support import KEY, check_page, serving, watched_page
from gradebooks import book, decide, row, score
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from review_support import press, pupil, space
from support import ROOT, scores

from elva.store.raters import blind_scores, disagreement, ratings, settlement
from elva.web.app import create_app
from elva.web.navigation import Screen
from elva.web.review import Review
from elva.web.screens.review import serve

__all__ = ["pupil", "space"]


def answers(children):
    return [(f"{n:02}", "hero", "def", "brave " * (1 + n % 5)) for n in children]


def blind_app(space, size):
    app = create_app(space, KEY, "review.every_round", [Screen("review"), Screen("scoring")])
    serve(app, Review(space, "Ann", blind=size))
    return app


def test_the_sample_outlasts_new_children_and_grows_only_when_asked():
    score("a.csv", answers(range(12)), classroom="2A")
    first, whole_class = book().samples.draw(5), book().samples.draw(100, "2A")
    score("b.csv", answers(range(12, 60)), classroom="2A", add=True)
    book().roster.rename_class("2A", "Owls")
    assert (book().samples.draw(5), book().samples.size()) == (first, 5)
    assert (book().samples.draw(100, "Owls"), len(whole_class)) == (whole_class, 12)
    assert book().samples.draw(3) == first[:3]
    longer = book().samples.draw(30)
    assert (longer[:5], len(set(longer))) == (first, 30) and set(longer) - set(whole_class)


def test_a_forgotten_child_leaves_the_sample_and_replaced_answers_get_a_new_one(elva):
    score("a.csv", answers(range(12)))
    gone, *rest = book().samples.draw(5)
    elva("forget", book().row(gone).machine.student, "out", "--yes")
    assert book().samples.draw(5) == rest
    assert gone.encode() not in Path("out/gradebook.sqlite").read_bytes()
    score("b.csv", [(f"9{n}", "erupt", "def", "lava") for n in range(8)])
    assert len(book().rows_with(book().samples.draw(5))) == 5


def test_a_check_begun_in_a_released_gradebook_keeps_its_answers_and_scores(elva):
    frozen = ROOT / "tests" / "format-2" / "results"
    shutil.copytree(frozen, "out")
    (begun,) = (r.id for r in book().rows() if blind_scores(r))
    assert book().samples.draw(1) == [begun]
    assert "Rater A and the machine" in elva("validate", "out").stdout
    elva("report", "out")
    assert [r["score"] for r in scores("out")] == [r["score"] for r in scores(frozen)]


def test_no_blind_reply_depends_on_the_machines_or_a_colleagues_score(space):
    client = blind_app(space, 3).test_client(use_cookies=False)
    sample = space.book.samples.draw(3)

    def ask(path, body=None, **query):
        query |= {"token": KEY, "sealed": 1}  # as the page asks
        options = {"base_url": "http://127.0.0.1:8000", "query_string": query}
        reply = client.open(path, method="POST" if body else "GET", json=body, **options)
        assert reply.status_code == 200
        return reply.text

    def everything():
        return [
            *(ask(path) for path in ("/", "/review", "/review/one", "/review/settle")),
            *(ask("/api/decide", {"id": key, "verdict": "1"}) for key in sample[:2]),
            *(ask("/api/state", **query) for query in ({}, {"settle": 1})),
            *(ask("/api/undo", {"": ""}) for _ in sample[:2]),
        ]

    before = everything()
    for key in sample:
        space.book.decisions.decide(key, "Bea", "2", blind=True, rubric_reason="synonym")
        space.book.decisions.decide(key, "Cy", "0", seen=99)
    space.book.db.run(
        "UPDATE scores SET response = json_set(response, '$.machine_score', 1, '$.confidence', 0.1)"
    )
    assert everything() == before
    replies = [json.loads(ask("/api/decide", {"id": key, "verdict": "1"})) for key in sample]
    assert [reply["agreement"] and reply["agreement"]["exact"] for reply in replies] == [
        None,
        None,
        1,
    ]
    assert json.loads(ask("/api/state", reviewer="bea"))["agreement"]["exact"] == 0
    assert [space.book.row(key).score for key in sample] == [0, 0, 0]


def test_blind_scores_never_move_an_ordinary_or_a_settled_one():
    score("a.csv", answers([1]))
    key, decisions = row("01", "hero").id, book().decisions
    steps = st.tuples(st.sampled_from(["Ann", "Bea"]), st.sampled_from(["0", "2", "DK"]))

    @settings(max_examples=15)
    @given(st.lists(steps, min_size=1, max_size=3))
    def check(blind):
        for name, verdict in blind:
            found = decisions.decide(key, name, verdict, blind=True)
        assert (found.score, found.decision.reviewer) == (1, "Cy")
        assert all(ratings(found, blind=True)[n].verdict == v for n, v in dict(blind).items())

    decide("01", "hero", "1", "Cy")
    check()


@pytest.mark.parametrize(
    ("options", "told"), [("--sample 5", "Give --blind too"), ("--blind --settle", "cannot be")]
)
def test_review_refuses_options_that_do_not_go_together(elva, options, told):
    score("a.csv", answers([1]))
    assert told in elva("review", "out", *options.split(), status=2).stderr


def test_a_second_rater_gets_the_first_ones_sample_without_giving_its_size(run_elva):
    score("a.csv", answers(range(12)))
    for key in book().samples.draw(4):
        book().decisions.decide(key, "Ann", "1", blind=True)
    _, link = run_elva("review", "out", "--blind", "--reviewer", "Bea")
    with urllib.request.urlopen(link.replace("/?", "/api/state?")) as reply:
        state = json.load(reply)
    assert [(a["id"], a["verdict"]) for a in state["answers"]] == [
        (key, "") for key in book().samples.draw(4)
    ]


def test_a_third_person_settles_from_the_terminal(elva):
    score("a.csv", answers([1, 2]))
    key, agreed = (r.id for r in book().rows())
    for name, verdict in (("Ann", "0"), ("Bea", "2")):
        book().decisions.decide(key, name, verdict, blind=True)
        book().decisions.decide(agreed, name, "1", blind=True)
    (line,) = elva("settle", "out").stdout.splitlines()
    assert line.startswith(key) and line.endswith("Ann gave 0, Bea gave 2")
    for arguments, told in (
        ((key, "1", "--reviewer", " ann"), "somebody else must settle"),
        ((key, "3"), "one of 0, 1, 2, DK, NR"),
        ((agreed, "1"), "disagree on no answer"),
        ((key,), "give its score"),
    ):
        assert told in elva("settle", "out", *arguments, status=2).stderr
    elva("settle", "out", key, "1", "--reviewer", "Cy")
    assert "0 to settle" in elva("settle", "out").stderr
    assert (scores("out")[0]["score"], scores("out")[0]["reviewer"]) == ("1", "Cy")
    again = book().decisions.decide(key, "Ann", "0", blind=True)
    assert (again.score, settlement(again).reviewer) == (1, "Cy")
    assert list(ratings(again)) == list(disagreement(again)) == ["Ann", "Bea"]


def check_as(page, name):
    page.fill("#reviewer-name", name)
    page.keyboard.press("Enter")
    expect(page.locator("#reviewer")).to_have_text(name)


def test_two_raters_share_a_browser_and_a_third_settles_in_the_app(browser, page, space):
    first, second = space.book.samples.draw(2)
    for key in (first, second):
        space.book.decisions.decide(key, "Ann", "2", blind=True)
    with serving(blind_app(space, 2)) as base, watched_page(browser) as blind:
        blind.goto(f"{base}/?token={KEY}")
        expect(blind.locator("#resumed")).to_contain_text("This is Ann's check")
        blind.get_by_role("button", name="I am another rater").click()
        check_as(blind, "tester")
        expect(blind.locator("#progress")).to_have_text("0 of 2 decided")
        press(blind, "0", "Saved 0")
        press(blind, "2", "Saved 2")
        expect(blind.locator("#done")).to_contain_text("the machine gave tester's score")
    page.goto("/review")
    page.get_by_role("link", name="Disagreements").click()
    expect(page.locator("#done")).to_contain_text("one of the raters in 1 disagreement")
    page.get_by_role("button", name="Checking as").click()
    check_as(page, "Cy")
    expect(page.locator("#machine")).to_have_text("Ann gave 2 blind · tester gave 0 blind")
    check_page(page)
    press(page, "1", "Saved 1")
    expect(page.locator("#progress")).to_have_text("1 of 1 decided")
    assert (space.book.row(first).score, settlement(space.book.row(first)).reviewer) == (1, "Cy")
    press(page, "u", "Undone: the settling score 1")
    assert (space.book.row(first).score, settlement(space.book.row(first))) == (2, None)
