"""Everything here listens on 127.0.0.1 alone."""

import contextlib
import http.client
import ipaddress
import signal
import socket
import ssl
import time
from types import SimpleNamespace

import ifaddr
import pytest
import segno
from app_support import KEY, check_page, plan_round, serving, watched_page
from cryptography import x509
from giving_support import (
    VOICES,
    expect_question,
    press,
    recorded,
    send,
    stored,
    wait_for_kept_sound,
)
from playwright.sync_api import expect

from elva.errors import InputError, StorageError
from elva.web.app import create_app
from elva.web.classroom import door
from elva.web.classroom.address import room_address
from elva.web.classroom.certificate import certificate_for
from elva.web.classroom.passes import CODE_MINUTES, PASS_HOURS, Passes
from elva.web.classroom.room import Room
from elva.web.classroom.room_app import create_room_app
from elva.web.giving.sound import MAX_BYTES

LOOPBACK = "127.0.0.1"
NAMES = ("Ana Sample", "Luis Example")


@pytest.fixture
def room(space):
    """A round, its children, a clock to move, and a way to make devices."""
    given, children = plan_round(space, NAMES)
    found = SimpleNamespace(round=given, children=children, now=time.time())
    found.passes = Passes(space.book, lambda: found.now)
    found.code = found.passes.new_code(given.id).secret
    found.app = create_room_app(space, found.passes, LOOPBACK)
    found.app.config.update(SERVER_NAME=f"{LOOPBACK}:8443", PREFERRED_URL_SCHEME="https")

    def device():
        joined = found.app.test_client()
        assert joined.post("/join", json={"code": found.code}).status_code == 200
        return joined

    found.device = device
    return found


def test_a_code_and_a_pass_expire_and_can_be_ended(space, room):
    device, late = room.device(), room.app.test_client()
    assert late.get("/").status_code == 403
    room.now += CODE_MINUTES * 60 + 1
    assert "expired" in late.post("/join", json={"code": room.code}).json["error"]
    assert device.get("/").status_code == 200
    assert Passes(space.book).find(device.get_cookie("elva-8443-pass", LOOPBACK).value)
    room.now += PASS_HOURS * 3600
    assert device.get("/", headers={"Accept": "text/html"}).location == "/join"
    code = room.passes.new_code(room.round.id).secret
    device.post("/join", json={"code": f"{code[:4]} {code[4:]}".lower()})
    assert device.get("/").status_code == 200
    room.passes.end_all()
    assert device.get("/").status_code == 403
    assert device.post("/join", json={"code": code}).status_code == 400


def test_a_device_sees_first_names_and_open_prompts_and_nothing_else(space, client, room):
    (ana, _), device = room.children, room.device()
    other_round, _ = plan_round(space, NAMES, name="Week 2")
    _, (stranger,) = plan_round(space, ["Zoe"], classroom="Room 2")
    send(client, space, room.round, ana, recorded())
    sheet = device.get(f"/give/{room.round.id}/{ana.id}/sheet")
    seen = device.get("/").text + sheet.text + device.get(f"/give/{room.round.id}/{ana.id}").text
    assert ">Ana<" in seen and ">Luis<" in seen and len(sheet.json["prompts"]) == 3
    for private in ("Sample", "Example", "Zoe", "Room 1", "Week 1", "brave", "score"):
        assert private not in seen
    assert device.get(f"/give/{other_round.id}/{ana.id}/sheet").status_code == 403
    assert send(device, space, other_round, ana, kind="DK").status_code == 403
    assert device.get(f"/give/{room.round.id}/{stranger.id}/sheet").status_code == 422
    assert device.get("/", headers={"Host": "elsewhere.invalid:8443"}).status_code == 403
    assert device.post("/give/leave", headers={"Origin": "https://a.invalid"}).status_code == 403
    for path in ("/home", "/scoring/progress", "/give/tablets/state", "/static/frame.js"):
        assert device.get(path, query_string={"token": KEY}).status_code == 404
    assert {rule.endpoint.removeprefix("recording.") for rule in room.app.url_map.iter_rules()} == {
        *("static", "room.join_page", "room.join", "room.names"),
        *("sitting", "sheet", "picture", "voice", "take", "hand_over", "leave"),
    }


def test_a_device_redoes_its_own_take_until_a_person_has_decided_on_it(space, room):
    turn = room.device(), space, room.round, room.children[0]
    first = send(*turn, kind="DK").json["receipt"]
    second = send(*turn, recorded("safari"), replaces=first).json["receipt"]
    assert stored(space) == [("Ana Sample", "hero", "definition", "scored")]
    space.book.decisions.decide(space.book.rows()[0].id, "tester", "1")
    send(*turn, kind="DK", replaces=second)
    assert [(row.score, row.needs_review) for row in space.book.rows()] == [(1, False), (0, True)]


def test_sizes_and_rates_are_limited(space, room, monkeypatch):
    monkeypatch.setattr(door, "TAKES", door.RateLimitItemPerDay(3, namespace="takes"))
    monkeypatch.setattr(door, "WRONG_CODES", door.RateLimitItemPerDay(2, namespace="codes"))
    monkeypatch.setattr(door.BYTES, "amount", MAX_BYTES + 10)
    eager, large = ((room.device(), space, room.round, child) for child in room.children)
    assert [send(*eager, kind="DK").status_code for _ in range(4)] == [200, 200, 200, 429]
    sizes = (MAX_BYTES + 1, MAX_BYTES, 11)
    assert [send(*large, bytes(size)).status_code for size in sizes] == [413, 422, 429]
    guess = room.app.test_client().post
    codes = ("A", "ñ", room.code)
    assert [guess("/join", json={"code": code}).status_code for code in codes] == [400, 400, 429]


def test_a_full_room_refuses_a_new_device_and_keeps_those_it_has(room):
    devices, code = [room.device() for _ in range(60)], {"code": room.code}
    extra = room.app.test_client()
    assert "60 devices have joined" in extra.post("/join", json=code).json["error"]
    assert extra.get("/").status_code == 403
    assert devices[0].post("/join", json=code).status_code == 200
    assert {device.get("/").status_code for device in devices} == {200}


def test_an_address_that_asks_too_often_does_not_hold_up_another(room, monkeypatch):
    monkeypatch.setattr(door, "REQUESTS", door.RateLimitItemPerDay(3, namespace="requests"))
    ask = room.app.test_client().get
    assert [ask("/join").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert ask("/join", environ_base={"REMOTE_ADDR": "127.0.0.2"}).status_code == 200


def test_a_device_is_not_told_the_teachers_paths(space, room, monkeypatch):
    def full(*arguments):
        raise StorageError(f"Cannot write {space.folder.path}.")

    monkeypatch.setattr(space.book.answers, "save_recording", full)
    reply = send(room.device(), space, room.round, room.children[0], recorded())
    assert reply.status_code == 500 and "gradebook" not in reply.text


def test_the_rooms_address_is_read_from_the_adapters(monkeypatch):
    def having(**adapters):
        found = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, 24, n)]) for n, ip in adapters.items()]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)

    having(lo=LOOPBACK, docker0="172.17.0.1", en1=("fe80::1", 0, 0), en0="192.168.1.20")
    assert room_address() == "192.168.1.20"
    having(lo=LOOPBACK, en0="169.254.3.4")
    for chosen, cause in ((None, "not on a local"), ("0.0.0.0", "cannot open"), ("x", "such as")):
        with pytest.raises(InputError, match=cause):
            room_address(chosen)


def test_the_certificate_is_kept_is_private_and_vouches_for_one_address(own_home):
    made = certificate_for(LOOPBACK)
    assert certificate_for(LOOPBACK) == made and made.path.stat().st_mode & 0o077 == 0
    parts = x509.load_pem_x509_certificate(made.path.read_bytes()).extensions
    (place,) = parts.get_extension_for_class(x509.SubjectAlternativeName).value
    assert place.value == ipaddress.ip_address(LOOPBACK)
    assert not parts.get_extension_for_class(x509.BasicConstraints).value.ca
    made.path.write_text("damaged")
    assert certificate_for(LOOPBACK).fingerprint != made.fingerprint


def test_the_room_is_off_unless_it_is_asked_for(elva, space, client):
    given, _ = plan_round(space)
    assert "--classroom" in client.get("/give/tablets").text
    assert client.post("/give/tablets/code", json={"round_id": given.id}).status_code == 400
    options = "--no-browser", "--classroom-address", LOOPBACK
    assert "Add --classroom" in elva("app", space.folder.path, *options, status=2).output


def test_the_command_serves_https_past_a_device_that_has_stalled(space, run_elva):
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    options = "--classroom", "--classroom-address", LOOPBACK, "--classroom-port", port
    server, _ = run_elva("app", space.folder.path, "--asr", "base", *options)
    trust = ssl.create_default_context(cafile=certificate_for(LOOPBACK).path)
    device = http.client.HTTPSConnection(LOOPBACK, port, context=trust, timeout=30)
    with contextlib.ExitStack() as opened:
        for _ in range(4):  # each would hold up the next for 10 s
            opened.enter_context(socket.create_connection((LOOPBACK, port)))
        opened.enter_context(contextlib.closing(device)).request("GET", "/join")
        assert b"Join the class" in device.getresponse().read()
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0


def test_a_tablet_joins_by_the_qr_code_and_a_child_records(space, browser):
    plan_round(space, NAMES, ["hero"])
    app = create_app(space, KEY)
    app.extensions["room"] = room = Room(space, LOOPBACK, 0)
    touch = {"viewport": {"width": 820, "height": 1180}, "has_touch": True}
    with (
        contextlib.closing(room),
        serving(app) as base,
        watched_page(browser) as teacher,
        watched_page(browser, ignore_https_errors=True, **touch) as tablet,
    ):
        teacher.goto(f"{base}/give/tablets?token={KEY}")
        press(teacher, "Show a code")
        shown = teacher.get_by_alt_text("A QR code").get_attribute("src")
        link = f"{room.link}/join?code={room.passes.code().secret}"
        assert shown == segno.make_qr(link, error="m").svg_data_uri(light="white", omitsize=True)
        tablet.add_init_script(VOICES)
        tablet.goto(link)
        press(tablet, "Join")
        expect(teacher.locator("#devices")).to_have_text("1 device joined")
        check_page(teacher)
        check_page(tablet)
        for name in ("Luis", "Start", "Talk"):
            tablet.get_by_role("button", name=name).tap()
        wait_for_kept_sound(tablet)
        tablet.get_by_role("button", name="I'm done").tap()
        expect_question(tablet, "Use hero in a sentence.")
        assert tablet.evaluate("happened[0]") == ["Here", "What does hero mean?"]
        tablet.goto(room.link)
        expect(tablet.get_by_role("heading", level=1)).to_have_text("Luis")
    assert [answer[:3] for answer in stored(space)] == [("Luis Example", "hero", "definition")]
