import mimetypes
import re
import time
from pathlib import Path

import pytest
from app_support import KEY, answer, check_page, plan_round
from playwright.sync_api import expect

import elva.web


def test_nothing_is_served_without_the_key(client):
    client.delete_cookie("elva-8000-key")
    for path in ("/", "/home", "/static/elva.js", "/scoring/progress", "/?token=wrong", "/none"):
        assert client.get(path).status_code == 403
    assert client.get(f"/scoring/progress?token={KEY}").status_code == 200
    assert client.get("/home").status_code == 403
    assert client.get(f"/?token={KEY}").status_code == 200
    assert client.get("/home").status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "school.example:8000"},
    ],
)
def test_another_page_cannot_use_the_key(client, headers):
    assert client.post("/scoring/retry", headers=headers).status_code == 403
    assert client.post("/scoring/retry").status_code == 200


def test_scripts_have_their_type_whatever_the_system_says(client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    assert client.get("/static/elva.js").mimetype == "text/javascript"
    assert client.get("/static/base.css").mimetype == "text/css"
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_a_button_is_not_shown_before_its_script_has_come(page, space):
    plan_round(space)
    page.goto("/give")
    page.set_viewport_size({"width": 390, "height": 700})
    page.route("**/frame.js", lambda route: (time.sleep(1), route.continue_()))
    page.goto("/home", wait_until="commit")
    page.get_by_role("button", name="Menu").click()
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()

    templates = Path(elva.web.__file__).with_name("templates").rglob("*.html")
    tags = [
        tag for t in templates for tag in re.findall("<script[^>]* src=.*", t.read_text("utf-8"))
    ]
    assert tags
    assert not [tag for tag in tags if 'blocking="render"' not in tag]


def test_the_chosen_class_and_round_are_remembered(page, space):
    first, (child, _) = plan_round(space)
    plan_round(space, name="Week 2", date="2025-10-06")
    plan_round(space, classroom="<b>Room 2</b>", name="Fall")
    assert answer(space, first, child, "hero").score == 2
    page.goto("/")
    expect(page.locator("#round-picker summary")).to_contain_text("Week 2")
    page.click("#round-picker summary")
    check_page(page)
    page.get_by_role("link", name="Week 1").click()
    page.wait_for_url("**round=*")
    page.goto("/home")
    expect(page.locator("#round-picker summary")).to_contain_text("Week 1")
    page.click("#class-picker summary")
    page.get_by_role("link", name="<b>Room 2</b>").click()
    expect(page.locator("#round-picker summary")).to_contain_text("Fall")
