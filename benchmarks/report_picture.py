"""Take the manual's picture of the class report, from a simulated class."""

import argparse
import datetime
import io
import random
import shutil
from collections.abc import Sequence
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from elva.doubts import UNSURE
from elva.records import TASKS, Response, Status
from elva.reports.report import render_report
from elva.store.rows import rows_of

ABOUT = {"data": "simulated scores of sample children"}
WORDS = """inventor hero impossible erupt pressure analyze rigid measure local manage characteristic
represent adaptation resource erosion migrate influence condition scientist impact education lawyer
discrimination habitat""".split()


def simulated(children: int, rounds: Sequence[Sequence[str]], classroom: str) -> list[Response]:
    """Fortnightly `rounds` of words, for `children` who learn a word each time that it is asked."""
    chance = random.Random(4)
    ability = [chance.gauss(0, 0.4) for _ in range(children)]
    ease = {word: chance.gauss(0.8, 0.35) for word in WORDS}
    responses = []
    for number, words in enumerate(rounds):
        date = datetime.date(2025, 9, 8) + datetime.timedelta(weeks=2 * number)
        for child in (child for child in range(children) if chance.random() > 0.05):
            for word, task in ((word, task) for word in words for task in TASKS):
                level = chance.gauss(ability[child] + ease[word], 0.5)
                responses.append(
                    Response(
                        student=f"Sample {child + 1:02}",
                        classroom=classroom,
                        wave=f"Week {2 * number + 1}",
                        date=date.isoformat(),
                        word=word,
                        task=task,
                        status=Status.SCORED if level > 0 else Status.DK,
                        machine_score=min(2, round(level)) if level > 0 else None,
                        language="es" if child % 6 == 1 and chance.random() < 0.5 else "en",
                        reasons=(UNSURE,) if level > 0 and chance.random() < 0.01 else (),
                        evidence="written" if word == "habitat" else "rated",
                    )
                )
        ease |= {word: ease[word] + 0.12 for word in words}
    return responses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="Where to write the PNG.")
    picture = parser.parse_args().picture
    rows = rows_of(simulated(8, [WORDS[-8:]] * 5, "Sample class"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 1400})
        page.set_content(render_report(rows, ABOUT))
        last = page.locator("section:has(.trends)").bounding_box()
        assert last
        page.set_viewport_size({"width": 1180, "height": int(last["y"] + last["height"] + 12)})
        with Image.open(io.BytesIO(page.screenshot())) as shot:
            shot.quantize(128).save(picture, optimize=True)


if __name__ == "__main__":
    main()
