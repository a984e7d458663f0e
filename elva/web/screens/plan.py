"""Plan: small groups, confusions, each child's page, notes for families, and the reports."""

import flask

from elva.errors import InputError
from elva.reports.child_history import child_history
from elva.reports.confusions import round_confusions
from elva.reports.family_note import LANGUAGES, family_note
from elva.reports.planning import GROUP_SIZE, GROUP_SIZES, RoundPlan
from elva.reports.report import gradebook_report
from elva.reports.validation import has_blind_scores, validate
from elva.reports.validation_page import validation_page
from elva.store.roster import Child
from elva.store.rows import COLUMNS
from elva.web.selection import selection
from elva.web.workspace import workspace

blueprint = flask.Blueprint("plan", __name__, url_prefix="/plan")

_CHILD = "<int(max=9007199254740991):child_id>"
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


def _plan() -> RoundPlan | None:
    """The chosen round, if it has any answers."""
    given = selection().round
    plan = RoundPlan(workspace().book, given.id) if given else None
    return plan if plan and plan.rows else None


@blueprint.get("")
def page() -> str:
    plan, size = _plan(), flask.request.args.get("size", GROUP_SIZE, int)
    if size not in GROUP_SIZES:
        raise InputError(f"A group has {GROUP_SIZES[0]} to {GROUP_SIZES[-1]} children.")
    grouping = plan and plan.grouping(size)
    return flask.render_template(
        "plan/groups.html", plan=plan, grouping=grouping, size=size, sizes=GROUP_SIZES
    )


@blueprint.get("/confusions")
def confusions() -> str:
    plan = _plan()
    found = round_confusions(plan) if plan else []
    return flask.render_template("plan/confusions.html", plan=plan, words=found)


@blueprint.get("/children")
def children() -> str:
    return flask.render_template("plan/children.html", plan=_plan())


@blueprint.get(f"/child/{_CHILD}")
def child(child_id: int) -> str:
    history = child_history(workspace().book, child_id)
    return flask.render_template("plan/child.html", history=history)


@blueprint.get("/notes")
def notes() -> str:
    plan = _plan()
    ready = list(filter(plan.has_results, plan.children)) if plan else []
    return _notes_page(plan, ready, None)


@blueprint.get(f"/note/{_CHILD}")
def note(child_id: int) -> str:
    book, chosen = workspace().book, selection().round
    whose = book.roster.child(child_id)
    if whose.archived:
        raise InputError(f"{whose.name} is archived. Put the child back in the class first.")
    rounds = book.rounds.all(whose.classroom)
    if not rounds:
        return _notes_page(None, [], whose)
    plan = RoundPlan(book, (chosen if chosen and chosen in rounds else rounds[-1]).id)
    return _notes_page(plan, [whose], whose)


def _notes_page(plan: RoundPlan | None, whose: list[Child], only: Child | None) -> str:
    language = flask.request.args.get("language", "en")
    if language not in LANGUAGES:
        raise InputError("A note is written in English (en) or Spanish (es).")
    everyone = workspace().book.roster.children(archived=True)
    written = {each: family_note(plan, each, language, everyone) for each in whose if plan}
    chosen = {"language": language, "languages": LANGUAGES, "only": only}
    return flask.render_template("plan/notes.html", plan=plan, notes=written, **chosen)


@blueprint.get("/report")
def report() -> str:
    classroom = selection().classroom
    rows = [] if classroom is None else workspace().book.rows(classroom)
    return flask.render_template("plan/report.html", has_answers=bool(rows))


@blueprint.get("/report.html")
def report_file() -> flask.Response:
    book = workspace().book
    asked = flask.request.args.get("of")
    page = gradebook_report(book, None if asked is None else book.roster.find_class(asked))
    return flask.Response(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@blueprint.get("/validation")
def validation() -> str:
    book = workspace().book
    return flask.render_template(
        "plan/validation.html",
        has_answers=book.count(at_most=1) > 0,
        rated=has_blind_scores(book),
        columns=["wave", "word", *(name for name in book.columns() if name not in COLUMNS)],
        by=flask.request.args.getlist("by"),
        folder=workspace().folder.path.resolve(),
    )


@blueprint.get("/validation.html")
def validation_file() -> flask.Response:
    page = validation_page(validate(workspace().book, flask.request.args.getlist("by")))
    return flask.Response(page, headers={"Content-Security-Policy": _REPORT_POLICY})
