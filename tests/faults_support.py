import time

import pytest
import soundfile
from support import SPEECH, scores

from elva.pipelines.core import WINDOW


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def cached(home):
    return {path: path.stat().st_mtime_ns for path in home.glob("transcripts/*/[!.]*")}


@pytest.fixture(scope="session")
def many_clips(tmp_path_factory, elva, shared_home):
    """More distinct clips than are heard at once, and the rows of an unbroken run on them."""
    folder, out = tmp_path_factory.mktemp("clips"), tmp_path_factory.mktemp("unbroken")
    samples, rate = soundfile.read(SPEECH)
    for number in range(WINDOW * 2 + 8):
        soundfile.write(folder / f"{number}_hero_def.wav", samples[number:], rate)
    elva("score", folder, "--asr", "tiny", "--out", out)
    return ("score", str(folder), "--asr", "tiny", "--out", "out"), scores(out)
