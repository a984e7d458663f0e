import io
from dataclasses import replace
from pathlib import Path

import av
import pytest
import soundfile
from app_support import HEARD, plan_round
from giving_support import recorded, send, stored
from hypothesis import given as for_any
from hypothesis import strategies
from matplotlib import image

from elva.doubts import DUPLICATE
from elva.errors import AudioError, StorageError
from elva.store.roster import Child
from elva.web.giving.first_names import first_names
from elva.web.giving.sound import MAX_BYTES, read_sound

HTML = {"Accept": "text/html"}


@pytest.fixture
def turn(space, client):
    """The round, its two children, and a function that sends the first one's takes."""
    given, (child, other) = plan_round(space)
    return given, child, other, lambda *a, **k: send(client, space, given, child, *a, **k)


def files(space):
    return [path for path in (space.folder.path / "recordings").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("browser", "suffix"), [("chrome", ".webm"), ("safari", ".m4a"), ("firefox", ".ogg")]
)
def test_each_browsers_recording_is_kept_as_sent_and_scored(space, turn, browser, suffix):
    sound = recorded(browser)
    assert browser != "chrome" or av.open(io.BytesIO(sound)).duration is None
    assert turn[-1](sound).json["state"] == "recorded"
    assert [(path.suffix, path.read_bytes()) for path in files(space)] == [(suffix, sound)]
    assert stored(space) == [("Sample A", "hero", "definition", "scored")]
    (row,) = space.book.rows()
    assert (row.machine.transcript, row.machine.reasons) == (HEARD, ())


def test_a_redo_replaces_and_a_late_copy_of_the_first_take_does_not_undo_it(space, turn):
    post = turn[-1]
    first = post(recorded()).json
    assert post(recorded()).json == first
    post(recorded(volume=0.9), replaces=first["receipt"])
    post(recorded())
    (row,) = space.book.rows()
    assert Path(row.machine.audio.path).read_bytes() == recorded(volume=0.9)
    assert not row.machine.reasons and len(space.book.versions.all()) == 1


def test_a_take_made_without_seeing_another_goes_to_a_person_beside_it(space, client, turn):
    given, child, _, post = turn
    post(recorded())
    post(recorded(volume=0.9))
    assert len(stored(space)) == 2
    assert all(DUPLICATE in row.machine.reasons for row in space.book.rows())
    both = client.get(f"/give/{given.id}/{child.id}/sheet").json["prompts"][0]["receipt"]
    post(kind="DK", replaces=both)
    assert [(row.status, row.needs_review) for row in space.book.rows()] == [("DK", False)]


@pytest.mark.parametrize(("volume", "kind"), [(0.0, "sound"), (0.9, "interrupted")])
def test_a_silent_or_interrupted_take_is_no_zero_and_is_asked_again(space, turn, volume, kind):
    post = turn[-1]
    assert post(recorded(volume=volume), kind=kind).json["state"] == ""
    assert space.scoring.wait()
    assert [(row.score, row.needs_review) for row in space.book.rows()] == [(None, True)]
    whole = post(recorded()).json["receipt"]
    post(recorded("safari", volume=volume), kind=kind, replaces=whole)
    assert stored(space) == [("Sample A", "hero", "definition", "scored")]


def test_a_take_that_cannot_be_filed_is_refused_and_leaves_nothing(space, client, turn):
    given, child, other, post = turn
    _, (stranger,) = plan_round(space, ["Sample C"], classroom="Room 2")
    refusals = {
        "another gradebook": post(recorded(), book="0"),
        "no longer in this round": post(recorded(), word="cat"),
        "task": post(recorded(), task="spelling"),
        "not a recording": post(b"#EXTM3U\nanswer.wav"),
        "2 minutes": post(recorded(volume=0.0, seconds=131)),
        "not in the class": send(client, space, given, stranger, recorded()),
    }
    for cause, reply in refusals.items():
        assert (reply.status_code, cause in reply.json["error"]) == (422, True), cause
    assert post(bytes(MAX_BYTES + 1)).status_code == 413
    assert not stored(space) and not files(space)


def test_a_full_disk_is_not_a_refusal(space, turn, monkeypatch):
    def full(*arguments):
        raise StorageError("No space left.")

    monkeypatch.setattr(space.book.answers, "save_recording", full)
    assert turn[-1](recorded()).status_code == 400 and not stored(space)


@for_any(strategies.sampled_from(["chrome", "safari"]), strategies.integers(0, 9000))
def test_a_recording_cut_anywhere_is_read_or_refused(browser, length):
    try:
        assert read_sound(recorded(browser)[:length]).suffix in (".webm", ".m4a")
    except AudioError as error:
        assert "not a recording" in str(error)


def test_forgetting_a_child_removes_every_take_of_hers(elva, space, client, turn):
    given, child, other, post = turn
    post(recorded(volume=0.9), replaces=post(recorded()).json["receipt"])
    post(recorded(volume=0.8), kind="interrupted")
    send(client, space, given, other, recorded("safari"))
    assert len(files(space)) == 4 and space.scoring.wait()
    space.publisher.finish()
    elva("forget", "Sample A", space.folder.path, "--yes")
    assert post(recorded()).status_code == 422
    assert [path.read_bytes() for path in files(space)] == [recorded("safari")]


def test_absence_is_no_score_and_ends_with_a_take(space, client, turn):
    given, child, other, post = turn
    client.post(f"/give/{given.id}/{child.id}/absent", json={"absent": True})
    assert space.book.rounds.absent(given.id) == {child.id} and not stored(space)
    assert "round=" in client.get(f"/give/{given.id}/{other.id}/next").location
    post(kind="NR")
    assert not space.book.rounds.absent(given.id)
    assert client.get(f"/give/{given.id}/{other.id}/next").location.endswith(f"/{child.id}")


def test_options_carry_on_to_new_rounds_and_leave_others_alone(space, client, turn):
    first, child, *_ = turn
    second, _ = plan_round(space, name="Week 2")
    client.post(f"/give/{first.id}/options", json={"tasks": "sentence", "language": "es"})
    client.post(f"/give/{second.id}/options", json={"tasks": "definition"})
    third, _ = plan_round(space, name="Week 3")
    sheets = [client.get(f"/give/{r.id}/{child.id}/sheet").json for r in (first, second, third)]
    assert [["_".join(p["wording"]) for p in sheet["prompts"]] for sheet in sheets] == [
        ["Usa _ en una oración."] * 2,
        *[["What does _ mean?"] * 2] * 2,
    ]
    assert client.post(f"/give/{first.id}/options", json={"language": "fr"}).status_code == 400


def test_a_picture_is_shown_for_a_sentence_and_her_voice_is_served_as_wav(space, client, turn):
    given, child, *_ = turn
    image.imsave(picture := space.folder.path / "hero.png", [[0, 1]])
    hero = replace(space.book.rounds.items(given.id)["hero"], picture=str(picture))
    space.book.rounds.set_items(given.id, {"hero": hero})
    own = f"/give/{given.id}/voice?word=hero&task=definition&language=en"
    assert "heard nothing" in client.post(own, data=recorded(volume=0.0)).json["error"]
    client.post(own, data=recorded("safari"))
    meaning, sentence = client.get(f"/give/{given.id}/{child.id}/sheet").json["prompts"]
    assert (meaning["picture"], sentence["voice"]) == ("", "")
    assert client.get(sentence["picture"]).data == picture.read_bytes()
    assert soundfile.info(io.BytesIO(client.get(meaning["voice"]).data)).duration > 1


def test_a_browser_that_is_handed_over_reaches_only_that_childs_screen(space, client, turn):
    given, child, other, post = turn
    post(kind="DK")
    hers = client.post(f"/give/{given.id}/{child.id}/hand-over").json["go"]
    for path in ("/", "/home", "/give", f"/give/{given.id}/{other.id}"):
        assert client.get(path, headers=HTML).location == hers
    for path in ("/scoring/progress", f"/give/{given.id}/{other.id}/sheet"):
        assert client.get(path).status_code == 423
    sheet = client.get(f"{hers}/sheet")
    assert [prompt["state"] for prompt in sheet.json["prompts"]] == [""] * 3
    assert "brave" not in sheet.text and "Sample B" not in sheet.text + client.get(hers).text
    client.post("/give/leave")
    assert client.get("/give", headers=HTML).status_code == 200


@pytest.mark.parametrize(
    "called",
    [
        {"Ana Sample": "Ana", "Sample, Luis Miguel": "Luis", "017": "017"},
        {"María Gato": "María Ga.", "Maria Gorro": "Maria Go.", "Maria Luna": "Maria L."},
        {"Ana": "Ana", "Ana B": "Ana B", "Child 1": "Child 1", "Child 12": "Child 12"},
    ],
)
def test_first_names_grow_only_to_tell_namesakes_apart(called):
    children = [Child(number, "", name) for number, name in enumerate(called)]
    assert list(first_names(children).values()) == list(called.values())
