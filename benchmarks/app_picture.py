"""Take the README's picture of the app, on the sample class: `app_picture OUT.png`."""

import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

SAMPLES = Path(__file__).parent.parent / "samples"
WIDTH, HEIGHT, GAP = 1100, 720, 24
SCALE = 0.75
MICROPHONE = (
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
    f"--use-file-for-fake-audio-capture={SAMPLES / 'recordings' / '001_hero_definition.wav'}",
)


def screens(page: Page, link: str) -> Iterator[bytes]:
    page.goto(link)
    expect(page.locator("#scoring")).to_be_visible(timeout=60_000)
    expect(page.locator("#scoring")).to_be_hidden(timeout=1_800_000)
    page.reload()
    yield page.screenshot()
    page.get_by_role("link", name="Give the test").first.click()
    page.get_by_role("link", name="I ask: Sample F").click()
    expect(page.locator("#heard")).to_contain_text("works", timeout=60_000)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#question")).to_be_visible()
    yield page.screenshot()
    page.get_by_role("link", name="Class list").click()
    page.get_by_role("link", name="Review").click()
    page.locator(".answer").first.wait_for()
    yield page.screenshot()
    page.goto(page.url.partition("/review")[0] + "/plan/note/5?language=es")
    yield page.screenshot()


def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([sys.executable, SAMPLES / "make_class.py", folder], check=True)
        options = ("--no-browser", "--asr", "base", "--reviewer", "Sample teacher")
        command = [sys.executable, "-m", "elva", "app", folder, *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                chromium = shutil.which("chromium")
                browser = playwright.chromium.launch(executable_path=chromium, args=MICROPHONE)
                page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
                shots = list(screens(page, server.stdout.readline().strip()))
            finally:
                server.kill()
    sheet = Image.new("RGB", (2 * WIDTH + 3 * GAP, 2 * HEIGHT + 3 * GAP), "#14625c")
    for place, shot in enumerate(shots):
        row, column = divmod(place, 2)
        corner = GAP + column * (WIDTH + GAP), GAP + row * (HEIGHT + GAP)
        sheet.paste(Image.open(io.BytesIO(shot)), corner)
    small = sheet.resize((round(sheet.width * SCALE), round(sheet.height * SCALE)))
    small.quantize(128, Image.Quantize.MAXCOVERAGE, 4).save(out, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
