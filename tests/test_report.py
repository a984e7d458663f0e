import datetime
import html
import math
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from app_support import check_page, watched_page
from gradebooks import book, decide, store
from support import HEADER, write_table

from elva import Response, load_items
from elva.doubts import NO_SOUND, NOT_VALIDATED, UNSURE
from elva.records import TASKS
from elva.reports.growth import half_width
from elva.reports.report import render_report
from elva.reports.term import Term
from elva.store.rows import rows_of

WORDS = sorted(load_items())
MARKS = {
    **{str(n): {"status": "scored", "machine_score": n} for n in range(3)},
    "k": {"status": "DK"},
    "!": {"status": "error", "reasons": ("The file could not be read.",)},
    "n": {"status": "NR", "reasons": (NO_SOUND,)},
    "z": {"status": "scored", "machine_score": 0, "reasons": (UNSURE,)},
    "t": {"status": "scored", "machine_score": 2, "reasons": (UNSURE,)},
}


def given(wave, children, words=WORDS, **fields):
    """A round in which each child has one of `MARKS` for each word."""
    fields = {"wave": wave, "task": "definition"} | fields
    return [
        Response(student=name, word=word, transcript=f"{name} {wave}", **MARKS[mark] | fields)
        for name, marks in children.items()
        for word, mark in zip(words, marks, strict=False)
    ]


def term(responses):
    return Term("", rows_of(responses))


def text_of(page):
    bare = re.sub(r"(?s)<style.*?</style>|<[^>]+>", " ", page)
    return " ".join(html.unescape(bare).split())


def report(responses):
    return text_of(render_report(rows_of(responses), {}))


def written(path="out/report.html"):
    return text_of(Path(path).read_text(encoding="utf-8"))


@pytest.mark.parametrize(("size", "t"), [(5, 2.776445), (12, 2.200985), (46, 2.014103)])
def test_bands_use_exact_t_values(size, t):
    assert half_width([0] * size, 1) * math.sqrt(size) == pytest.approx(t, abs=1e-6)


@pytest.mark.parametrize(
    ("first", "last", "rule"),
    [
        ("Sep 21", "Oct 5", "by date"),
        ("Before", "After", "by name"),
        ("MOY", "EOY", "by name"),
        ("Winter 2025", "Spring 2025", "by name"),
    ],
)
def test_a_child_who_gained_did_not_fall(first, last, rule):
    page = report(given(last, {"Ana": "222222221"}) + given(first, {"Ana": "0000k0000"}))
    assert f"Rounds are ordered {rule}: {first} → {last}." in page
    assert re.search(r"Ana 9 0% 94% \+17 ± \S+ grew", page)


def test_rounds_that_nothing_orders_stay_as_given():
    page = report(given("rocks", {"Ana": "00000"}) + given("plants", {"Ana": "22222"}))
    assert "as they were given: rocks → plants." in page
    assert "From rocks to plants" in page


def test_growth_takes_each_words_first_and_latest_round():
    found = term(
        given("Week 1", {"Ana": "01"}, ["hero", "erupt"])
        + given("Week 2", {"Ana": "20"}, ["hero", "rigid"])
        + given("Week 3", {"Ana": "122"}, ["hero", "rigid", "local"])
    )
    changes = {word: (c.change, c.span) for word, c in found.growth.words().items()}
    assert changes == {"hero": (1, (0, 2)), "rigid": (2, (1, 2))}
    assert found.trends[0].shares == [1 / 4, 2 / 4, 5 / 6]


@pytest.mark.parametrize(
    ("later", "why"),
    [
        ([], "there is only one round"),
        (given("post", {"Ana": "22"}, WORDS[2:]), "no word was asked in more than one round"),
        (given("post", {"Anna": "22"}), "each child has the same name in every round"),
        (given("post", {"Ana": "tz"}), "will count once they are checked"),
    ],
)
def test_it_says_why_there_is_no_growth(later, why):
    assert why in report(given("pre", {"Ana": "11"}) + later)


def test_failures_and_unchecked_doubts_are_in_no_figure():
    before = given("pre", {"Ana": "2222222222", "Ben": "2222222222"})
    after = given("post", {"Ana": "222221!nzt", "Ben": "nnnnnnnnnn"})
    found = term(before + after)
    assert found.latest.shares == {"Ana": 11 / 12}
    assert [(g.student, g.items, g.change) for g in found.growth.children] == [("Ana", 6, -1)]
    assert [word.word for word in found.latest.words()] == WORDS[:6]
    assert (found.needing_help, found.away[found.latest]) == ([], ([], []))
    assert "Ana 92% 11/12 92% 2 2 2 2 2 1 ! NR? 0? 2? Ben – –" in report(before + after)


def test_a_checked_doubt_counts():
    store(given("pre", {"Ana": "2z"}, ["hero", "erupt"]))
    assert Term("", book().rows()).latest.shares == {"Ana": 1}
    decide("Ana", "erupt", "0")
    assert Term("", book().rows()).latest.shares == {"Ana": 0.5}


def test_a_word_is_not_called_unknown_while_an_answer_to_it_is_open():
    found = term(given("", {"Ana": "000"}) + given("", {"Ana": "0z!"}, task="sentence"))
    assert found.latest.children[0].missed_words == WORDS[:1]


def test_help_goes_by_share_and_not_by_total():
    found = term(given("", {"Few": "2222", "Many": "1111111110", "Low": "k0k1", "Open": "0zzzzz"}))
    assert [own.child.student for own in found.needing_help] == ["Low", "Many"]
    assert found.unjudged == ["Open"]


def test_it_names_the_class_its_dates_and_who_was_absent(elva):
    everyone = dict.fromkeys(("Ana", "Ben", "Cy", "Di", "Ed"), "2222")
    noted = replace(given("post", {"Cy": "!"})[0], transcript="student absent")
    rounds = [
        *given("pre", everyone, date="2025-09-08"),
        *(replace(r, date="2025-11-03") for r in (*given("post", {"Ana": "2222"}), noted)),
    ]
    store([replace(r, classroom="Room 3") for r in rounds])
    opened = book()
    opened.rounds.set_absent(opened.rounds.find("post")[0].id, opened.roster.find("Ben").id)
    opened.roster.archive(opened.roster.find("Ed").id)
    elva("report", "out")
    page = written()
    assert "Room 3 2 rounds · Sep 8, 2025 to Nov 3, 2025" in page
    assert "Who missed post Absent: Ben, Cy. Absent or not tested: Di." in page
    assert "Class average 100%" in page


def test_undated_rounds_give_the_day_they_were_scored_if_it_is_known(elva):
    store(given("", {"Ana": "2"}))
    (day,) = map(datetime.date.fromisoformat, book().runs.days(""))
    assert abs((datetime.date.today() - day).days) <= 1
    assert f"no date given · scored {day:%b} {day.day}, {day.year}" in written()
    elva("report", shutil.copytree(Path(__file__).parent / "format-1" / "results", "old"))
    assert "· scored" not in written("old/report.html")


def test_two_classes_are_reported_apart(elva):
    store(given("", {"01": "2222"}, classroom="A") + given("", {"01": "0000"}, classroom="B"))
    assert "8 answers from 2 children" in written()
    assert "Need help A 1 1 0 B 1 1 1" in written()
    alone = written(elva("report", "out", "--class", "B").stdout.strip())
    assert "4 answers from 1 child" in alone
    assert "Class average 0%" in alone


def test_words_without_human_ratings_are_named():
    kinds = {"hero": "rated", "orbit": "written", "glorp": "definition", "stem": "reviewed"}
    responses = [given("", {"Ana": "2"}, [w], evidence=kind)[0] for w, kind in kinds.items()]
    older = given("", {"Ana": "0"}, ["gravity"], reasons=(NOT_VALIDATED,))
    assert term(responses + older).unrated == {"orbit", "glorp", "stem", "gravity"}
    page = report(responses + older)
    assert "4 words have no human-rated evidence" in page
    assert "The definition alone: glorp, gravity. † Model-written sample answers: orbit." in page
    assert "1 score is flagged only because the word is new" in page
    assert "Class average 80%" in page


def test_its_counts_are_the_terminals(elva):
    def run(name, *flags):
        answers = ("a brave person", "DK", "#REF!")
        rows = [(f"0{n}", "hero", "def", text) for n, text in enumerate(answers)]
        table = write_table(f"{name}.csv", HEADER, *rows, ("01", "zzyx", "def", "a thing"))
        return elva("score", table, "--out", "out", "--wave", name, *flags, status=1).stdout

    for arguments in (["Oct 5"], ["Sep 21", "--add"]):
        said, page = run(*arguments), written()
        assert said.splitlines()[0] in page
        assert re.search(r"\d+ to be checked by a person", said)[0] in page
    order = "Rounds are ordered by date: Sep 21 → Oct 5."
    assert order in said
    assert order in page
    assert "from this run" in said


IN_VIEW = """() => [...document.querySelectorAll('.scroll')].flatMap(box => {
    box.scrollLeft = box.scrollWidth;
    const edge = box.getBoundingClientRect();
    return [...box.querySelectorAll('tbody .who, tbody .total, .badge')].map(cell => {
        const at = cell.getBoundingClientRect();
        const fits = cell.scrollWidth <= cell.clientWidth + 1;
        return fits && at.left >= edge.left - 1 && at.right <= edge.right + 1;
    });
})"""


@pytest.mark.parametrize(("media", "width"), [("screen", 1280), ("screen", 390), ("print", 965)])
def test_totals_stay_beside_the_names_at_23_words(browser, media, width):
    """965 px is a landscape letter page inside its margins."""
    children = {"Sample A": "2" * 23, "Sample With-A-Very-Long-Name": "012k!nzt" * 3}
    children["Sample C"] = "n" * 23
    rounds = [r for w in ("pre", "post") for t in TASKS for r in given(w, children, task=t)]
    with watched_page(browser, viewport={"width": width, "height": 800}) as page:
        page.emulate_media(media=media)
        page.set_content(render_report(rows_of(rounds), {}))
        assert page.locator("details .grid").first.locator("th.task").count() == 46
        seen = page.evaluate(IN_VIEW)
        assert len(seen) >= 20
        assert all(seen)
        check_page(page)
