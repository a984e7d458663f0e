"""Home: where the class stands, and the next thing to do."""

from dataclasses import dataclass

import flask

from elva.web.bringing.assigning import answered_twice, is_unmatched
from elva.web.giving.prompts import prompts_of
from elva.web.giving.sitting import answered
from elva.web.selection import Selection, selection
from elva.web.wording import count, round_name
from elva.web.workspace import workspace

blueprint = flask.Blueprint("home", __name__)


@dataclass(frozen=True)
class Standing:
    """How far the chosen round has come."""

    children: int = 0
    words: int = 0
    tested: int = 0  # children with an answer to every question
    absent: int = 0
    answers: int = 0
    waiting: int = 0
    doubtful: int = 0
    unmatched: int = 0
    twice: int = 0


@dataclass(frozen=True)
class Step:
    """One stage of the work. `state` says where it stands, and `action` is its button."""

    title: str
    state: str
    action: str
    address: str
    done: bool


@blueprint.get("/home")
def page() -> str:
    chosen = selection()
    standing = _standing(chosen)
    steps = _steps(chosen, standing)
    return flask.render_template(
        "home.html",
        chosen=chosen,
        standing=standing,
        steps=steps,
        following=next(step for step in steps if not step.done),
    )


def _standing(chosen: Selection) -> Standing:
    book, given = workspace().book, chosen.round
    children = {child.id for child in book.roster.children(chosen.classroom)}
    if given is None:
        return Standing(len(children))
    rows = book.rows(round_id=given.id)
    asked = {(prompt.word, prompt.task) for prompt in prompts_of(book, given.id)}
    tested = children & {child for child, done in answered(book, given.id).items() if asked <= done}
    unmatched = {row.id for row in rows if is_unmatched(row)}
    return Standing(
        len(children),
        len(given.words),
        len(tested),
        len(book.rounds.absent(given.id) & children - tested),
        len(rows),
        sum(not row.status for row in rows),
        sum(row.needs_review for row in rows if row.status and row.id not in unmatched),
        len(unmatched),
        len(answered_twice(rows)),
    )


def _steps(chosen: Selection, now: Standing) -> list[Step]:
    roster = "Paste or import the children's names."
    if now.children:
        roster = count(now.children, "child", "children")
    words = "Type a list, or pick from the word bank."
    if chosen.round:
        words = f"{count(now.words, 'word')} in {round_name(chosen.round.name)}"
    giving = "Record each child here, or bring recordings that you have."
    if now.answers or now.absent:
        absent = f", {now.absent} absent" if now.absent else ""
        giving = f"{now.tested} of {count(now.children, 'child', 'children')} done{absent}"
    checking = "elva scores each answer, and asks you about the doubtful ones."
    if now.doubtful:
        checking = f"{count(now.doubtful, 'answer')} for you to check"
    elif now.waiting:
        checking = f"{count(now.waiting, 'answer')} still being scored"
    elif now.answers:
        checking = "No doubtful answer is left"
    planning = "See what to teach again, make small groups, and print family notes."
    given = bool(now.answers) and now.tested + now.absent >= now.children
    checked = bool(now.answers) and not (now.doubtful or now.waiting)
    editor = "/words" if chosen.round else "/words/edit"
    return [
        Step("Class", roster, "Add your class", "/class", bool(now.children)),
        Step("Words", words, "Choose words", editor, bool(chosen.round)),
        Step("Test", giving, "Give the test", "/give", given),
        Step("Review", checking, "Check the answers", "/review", checked),
        Step("Plan", planning, "See the results", "/plan", False),
    ]
