"""`elva validate`, on a made-up study whose raters are a random number generator."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from app_support import answer, check_page, plan_round
from gradebooks import book, score
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score
from support import HEADER

from elva import metrics
from elva.reports.limits import Figure, Finding, check

MARKUP = "<script>East</script>"


def kappa(first, second):
    return pytest.approx(cohen_kappa_score(first, second, weights="quadratic"), abs=1e-4)


def written():
    return json.loads(Path("out/validation.json").read_text())


def rate(name, rows, verdicts, **how):
    opened = book()
    with opened.transaction():
        for row, verdict in zip(rows, verdicts, strict=True):
            opened.decisions.decide(row.id, name, str(verdict), **how or {"blind": True})


def test_it_judges_the_first_scores_and_finds_the_school_that_they_flatter(elva):
    generator = np.random.default_rng(0)
    machine = generator.integers(0, 3, 121)
    schools = ["West", "west "] * 40 + [MARKUP] * 40 + ["North"]
    table = [
        (f"{n // 2:02}", ("hero", "erupt")[n % 2], "def", "word " * (2 * given + 1), school)
        for n, (given, school) in enumerate(zip(machine, schools, strict=True))
    ]
    score("t.csv", table, header=(*HEADER, "School"))
    rows, machine = book().rows()[:120], machine[:120]
    ann = np.r_[machine[:80], np.maximum(machine[80:] - 1, 0)]
    bea = np.where(generator.random(120) < 0.2, 1, ann)
    rate("Ann", rows, ann)
    rate("Bea", rows[60:], bea[60:])
    rate("Bea", rows[:1], ["DK"])
    rate("Teacher", rows[:30], [0] * 30, seen=999)
    book().answers.add_scores({r.id: replace(r.machine, machine_score=2) for r in rows[30:60]})

    told = elva("validate", "out", "--by", "school").stdout
    found, page = written(), Path("out/validation.html").read_text()
    assert (found["overall"]["n"], found["overall"]["scored"]) == (120, 121)
    assert [(p["first"], p["second"], p["n"], p["qwk"]["value"]) for p in found["pairs"]] == [
        ("Ann", "Bea", 60, kappa(ann[60:], bea[60:])),
        ("Ann", None, 120, kappa(ann, machine)),
        ("Bea", None, 60, kappa(bea[60:], machine[60:])),
    ]
    assert all(p["qwk"]["low"] < p["qwk"]["value"] < p["qwk"]["high"] for p in found["pairs"])
    both = np.c_[ann, np.r_[[np.nan] * 60, bea[60:]]]
    double = found["double"]
    assert double["prmse"]["value"] == pytest.approx(metrics.prmse(both, machine), abs=1e-4)
    against = (metrics.qwk(ann[60:], machine[60:]) + metrics.qwk(bea[60:], machine[60:])) / 2
    assert double["degradation"]["value"] + against == kappa(ann[60:], bea[60:])
    east, west = found["by"]["School"]["groups"]
    spread = np.sqrt((ann.var(ddof=1) + machine.var(ddof=1)) / 2)
    assert east["smd"]["value"] == pytest.approx((machine - ann)[80:].mean() / spread, abs=1e-4)
    assert (east["smd"]["finding"], west["smd"]["finding"]) == (Finding.OUTSIDE, Finding.WITHIN)
    assert (west["n"], found["by"]["School"]["unrated"]) == (80, {"North": 1})
    assert f"outside a limit: School {MARKUP}." in told and "(DK or NR): 1 rating." in told
    assert "Not yet firm for 1 of 3 groups" in told
    assert MARKUP not in page and "&lt;script&gt;East" in page and "word word" not in page
    assert "There are: file," in elva("validate", "out", "--by", "town", status=2).stderr


def test_a_small_check_is_never_firm_and_settling_adds_the_final_scores(elva):
    score("t.csv", [(f"0{n}", "hero", "def", "word " * (2 * (n % 3) + 1)) for n in range(6)])
    assert "elva review out --blind" in elva("validate", "out", status=2).stderr
    rows = book().rows()
    rate("Ann", rows[:1], [0], seen=0)
    rate("Ann", rows, [0, 1, 2, 0, 1, 2])
    told = elva("validate", "out").stdout
    perfect = written()["overall"]["qwk"]
    assert (perfect["low"], perfect["finding"], perfect["more"]) == (1, "not yet firm", 30)
    assert "need a second rater" in told and "its scores showing: 1 rating" in told
    rate("Bea", rows, [0, 1, 2, 0, 1, 0])
    assert "settled by a third person: 1 disagreement" in elva("validate", "out").stdout
    assert written()["double"]["final"] is None
    elva("settle", "out", rows[-1].id, "1", "--reviewer", "Cy")
    elva("validate", "out")
    assert written()["double"]["final"]["qwk"]["value"] == kappa([0, 1, 2, 0, 1, 1], [0, 1, 2] * 2)
    assert len(written()["pairs"]) == 3
    assert "validation.html" not in elva("report", "out").stderr
    rate("Dee", rows[:1], [2])
    assert "validation.html" in elva("report", "out").stderr
    elva("forget", "01", "out", "--yes")
    assert not list(Path("out").glob("validation.*"))


@given(st.floats(0, 1), st.floats(0.01, 0.3), st.integers(30, 1000))
def test_the_ratings_asked_for_would_make_the_same_figure_firm(value, reach, answers):
    def checked(more):
        narrowed = reach * (answers / (answers + more)) ** 0.5
        return check(Figure(value, value - narrowed, value + narrowed), "qwk", answers + more, 20)

    if (more := checked(0).more) is None:
        assert abs(value - 0.7) < reach / 2
    else:
        assert checked(more).finding == (Finding.WITHIN if value > 0.7 else Finding.OUTSIDE)
        assert (more == 0) == (checked(0).finding != Finding.UNSURE)


def test_the_app_shows_and_downloads_it(page, space):
    assert "Nothing to plan from" in page.request.get("/plan/validation").text()
    given_round, children = plan_round(space)
    rows = [answer(space, given_round, child, "hero", "is very brave") for child in children]
    page.goto("/plan/validation")
    expect(page.locator("#main")).to_contain_text("--blind --reviewer NAME")
    for row in rows:
        space.book.decisions.decide(row.id, "Ann", "1", blind=True)
    page.reload()
    page.get_by_label("wave").check()
    page.get_by_role("button", name="Update").click()
    expect(page.frame_locator("#report").locator("main")).to_contain_text("By wave")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    saved = Path(download.value.path()).read_text()
    assert "Ann and the machine" in saved and "By wave" in saved
    page.goto("/plan/validation.html")
    check_page(page)
