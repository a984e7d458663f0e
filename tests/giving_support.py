"""Recordings in the forms that browsers send, and the steps of giving the test."""

import functools
import io

import av
import numpy as np
import soundfile
from playwright.sync_api import expect
from support import SPEECH

from elva.web.giving.sitting import mark

_FORMS = {
    "chrome": ("webm", "libopus", {"live": "1"}),  # no duration and no index
    "safari": ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov+default_base_moof"}),
    "firefox": ("ogg", "libopus", {}),
}
# Stands in for the device's voices, which a headless Chromium lacks, and logs what happens when.
VOICES = """
    window.happened = [];
    const voices = [
        {name: "Cloud", lang: "en-US", localService: false, default: true},
        {name: "Nube", lang: "es-US", localService: false, default: false},
        {name: "Here", lang: "en-GB", localService: true, default: false},
        {name: "Aquí", lang: "es-MX", localService: true, default: false},
    ];
    window.unfinished = [];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.getVoices = () => voices;
    speechSynthesis.speak = (said) => {
        happened.push([said.voice.name, said.text]);
        window.holdSpeech ? unfinished.push(said) : setTimeout(said.onend);
    };
"""


@functools.cache
def recorded(browser="chrome", volume=1.0, seconds=None):
    """A sample answer as `browser` would send it. Each `volume` makes another take."""
    samples, rate = soundfile.read(SPEECH, dtype="float32")
    samples = np.resize(samples, seconds * rate) if seconds else samples
    frame = av.AudioFrame.from_ndarray(samples[None] * np.float32(volume), "flt", "mono")
    frame.sample_rate = rate
    form, codec, options = _FORMS[browser]
    with av.open(sound := io.BytesIO(), "w", form, options) as container:
        stream = container.add_stream(codec, 48000, {"compression_level": "0"}, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode()])
    return sound.getvalue()


def send(client, space, given, child, sound=b"", **fields):
    """Post a take as the page does."""
    usual = {"book": mark(space.book), "word": "hero", "task": "definition", "date": "2025-09-23"}
    url = f"/give/{given.id}/{child.id}/takes"
    return client.post(url, query_string=usual | fields, data=sound)


def stored(space):
    """Each answer's child, word, task and status, once scoring is done."""
    assert space.scoring.wait()
    return [
        (row.machine.student, row.machine.word, row.machine.task, row.status)
        for row in space.book.rows()
    ]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_question(page, question):
    expect(page.locator("#question")).to_have_text(question)


def wait_for_kept_sound(page, seconds=1):
    """Until the browser's own storage has that many `seconds` of the take."""
    page.evaluate(
        """async (seconds) => {
            const done = (request) => new Promise((resolve) => (request.onsuccess = resolve))
                .then(() => request.result);
            const database = await done(indexedDB.open("elva-takes"));
            const all = () => done(database.transaction("takes").objectStore("takes").getAll());
            while (!(await all()).some((take) => take.chunks.length > seconds)) {
                await new Promise((resolve) => setTimeout(resolve, 100));
            }
        }""",
        seconds,
    )
