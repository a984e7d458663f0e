"""Time the report of a simulated class, and with --picture take the README's screenshot of one."""

import argparse
import datetime
import random
import shutil
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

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
                        evidence="written",
                    )
                )
        ease |= {word: ease[word] + 2 / (len(rounds) + 1) for word in words}
    return responses


def rotating(rounds: int) -> list[list[str]]:
    """Eight words for each of `rounds`, of which five were in the round before."""
    return [[WORDS[(3 * number + n) % len(WORDS)] for n in range(8)] for number in range(rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--children", type=int, default=25)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--picture", type=Path, help="Where to write a PNG, instead of timing.")
    given = parser.parse_args()
    rows = rows_of(simulated(given.children, rotating(given.rounds), "Sample class"))
    if given.picture:
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1180, "height": 1400})
            page.set_content(render_report(rows, ABOUT))
            last = page.locator("section:has(.trends)").bounding_box()
            assert last
            page.set_viewport_size({"width": 1180, "height": int(last["y"] + last["height"] + 12)})
            page.screenshot(path=given.picture)
        return
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        render_report(rows, ABOUT)
        seconds.append(time.perf_counter() - start)
    first, later = seconds[0], statistics.median(seconds[1:])
    print(f"{len(rows)} answers: {first:.2f} s the first time, with imports, then {later:.2f} s")


if __name__ == "__main__":
    main()
