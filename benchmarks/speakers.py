"""How often a short utterance goes to the wrong one of two speakers, by each measure of a voice."""

from collections import defaultdict
from itertools import combinations, product
from pathlib import Path

import av
import click
import numpy as np

from benchmarks.common import DATA, print_table, read_csv
from benchmarks.synthetic import speak
from elva import Recording
from elva.asr import audio, vad, voices
from elva.asr.speakers import weights
from elva.asr.speakers.encoder import Encoder, unit
from elva.records import Floats

_KNOWN, _CLIPS = 3, 12  # a speaker's utterances that are given, and the most that are used
_SECONDS = (0.5, 1.0, 30.0)
_SYNTHETIC = {"linda": 1.15, "john": 1.15}


def _speech(samples: Floats) -> Floats:
    spans = vad.Activity.of(samples, vad.Silero()).spans(0.35)
    return samples[round(spans[0][0] * audio.RATE) : round(spans[-1][1] * audio.RATE)]


def _prompts(folder: Path) -> list[Floats]:
    """Asterisk's prompts of two to four seconds. G.722 has no header to be known by."""
    paths = [p for p in sorted(folder.glob("*.g722")) if 16_000 < p.stat().st_size < 32_000]
    clips = []
    for path in paths[::5][:_CLIPS]:
        with av.open(str(path), format="g722") as container:
            frames = [frame.to_ndarray()[0] for frame in container.decode(audio=0)]
        clips.append(_speech(np.concatenate(frames).astype(np.float32) / 32768))
    return clips


def _wrong(one: list[Floats], two: list[Floats], seconds: int, by_model: bool) -> list[bool]:
    """`one` and `two` hold a speaker's prints at each length. The whole ones teach the voices."""
    known = [speaker[-1][:_KNOWN] for speaker in (one, two)]
    tried = np.vstack([speaker[seconds][_KNOWN:] for speaker in (one, two)])
    if by_model:
        first = tried @ (unit(known[0].mean(0)) - unit(known[1].mean(0))) > 0
    else:
        rows = range(_KNOWN), range(_KNOWN, 2 * _KNOWN)
        place = voices.examiner_likeness(np.vstack([*known, tried]), *rows, distinct=0)
        assert place is not None
        first = place[2 * _KNOWN :] > 0.5
    return list(first != (np.arange(len(tried)) < len(one[0]) - _KNOWN))


@click.command()
@click.argument("speech", type=DATA)
@click.option("--adults", type=DATA, help="A folder of folders of G.722 clips, one a speaker.")
@click.option("--snr", default=25, help="Decibels of speech over the white noise that is added.")
def main(speech: Path, adults: Path | None, snr: int) -> None:
    """SPEECH holds children's recordings, and transcripts.csv with `file,speaker,text`."""
    generator, model = np.random.default_rng(0), Encoder(weights.load())
    rows, clips = read_csv(speech / "transcripts.csv"), defaultdict(list)
    for row in rows:
        sound = audio.load(Recording(str(speech / row["file"])))
        clips[row["speaker"]].append(_speech(sound.samples))
    children = [name for name, each in clips.items() if len(each) >= 2 * _KNOWN]
    grown = {path.name: _prompts(path) for path in sorted(adults.iterdir())} if adults else {}
    clips.update(grown)
    texts = (row["text"].lower() for row in rows)
    for name, raised in _SYNTHETIC.items():
        for pitch in (1, raised):
            spoken = (speak(next(texts), name, pitch) for _ in range(_CLIPS))
            clips[f"{name} {pitch}"] = [_speech(sound) for sound in spoken]
    pairs = {
        "Real adult and real child": list(product(grown, children)),
        "Two real children": list(combinations(children, 2)),
        "Two real adults": list(combinations(grown, 2)),
        "Two synthetic voices": [("john 1", "linda 1.15"), ("linda 1", "john 1.15")],
        "One synthetic voice at two pitches": [
            (f"{n} 1", f"{n} {p}") for n, p in _SYNTHETIC.items()
        ],
    }
    prints: dict[tuple[str, bool], list[Floats]] = defaultdict(list)
    for (name, each), seconds in product(clips.items(), _SECONDS):
        cut = [clip[: round(seconds * audio.RATE)] for clip in each]
        noisy = [c + generator.normal(0, c.std() * 10 ** (-snr / 20), len(c)) for c in cut]
        prints[name, True].append(model.prints(noisy))
        prints[name, False].append(np.array([voices.voice_of(vad.levelled(c)) for c in noisy]))

    def share(these: list[tuple[str, str]], seconds: int, by: bool) -> str:
        wrong = [w for a, b in these for w in _wrong(prints[a, by], prints[b, by], seconds, by)]
        return f"{np.mean(wrong):.1%}"

    table = [
        (
            kind,
            len(these),
            *(f"{share(these, s, False)}, {share(these, s, True)}" for s in range(3)),
        )
        for kind, these in pairs.items()
        if these
    ]
    print_table(
        ("Wrong: by pitch and timbre, by the model", "Pairs", "0.5 s", "1 s", "Whole"), table
    )


if __name__ == "__main__":
    main()
