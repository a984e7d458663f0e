"""What the hint gains and risks, on real children, real Spanish and switches between the two."""

import itertools
import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from benchmarks.common import DATA, print_table
from benchmarks.recordings import Clip, asterisk, children, tuxpaint, word_error
from benchmarks.synthetic import VOICES, in_a_room, speak
from elva import Pipeline, Response, Transcribe, Waveform, scoring_pipeline
from elva.asr import audio, vad
from elva.asr.hints import Hint
from elva.asr.listening import Careful
from elva.asr.recognizer import Recognizer
from elva.asr.whisper.conversion import converted
from elva.asr.whisper.model import Whisper
from elva.dialogue.prompts import likeness
from elva.doubts import SWITCHED
from elva.pipelines.job import ScoringJob
from elva.text import words
from elva.words import bank
from elva.words.items import Item

PARTS = ("children", "decoys", "spanish", "switches", "careful")
_SOUNDS_ALIKE = 70
_FOR_CHOOSING = 200  # of the examples with a sound-alike put in
_CONTROL = "Piper, for comparison: the example as it is"


def transcribed(clips: Sequence[Clip], asr: Recognizer, hinted: bool) -> list[Response]:
    items = {clip.target: Item(clip.target, ()) for clip in clips}
    if clips[0].language == "es":  # a child answers in Spanish about an English word
        items = {name: Item("thing", (), spanish=(name,)) for name in items}
    asked = [
        Response(word=c.target if hinted else "", task="sentence", audio=c.audio) for c in clips
    ]
    return list(Pipeline(Transcribe(asr, items=items)).run(asked))


def accuracy(clips: Sequence[Clip], texts: Sequence[str]) -> list[object]:
    missed = sum(words(c.target)[0] not in words(t) for c, t in zip(clips, texts, strict=True))
    return [len(clips), word_error([clip.text for clip in clips], texts), missed]


def compare(sets: dict[str, list[Clip]], ways: dict[str, tuple[Recognizer, bool]]) -> None:
    rows = []
    for name, clips in sets.items():
        for way, settings in ways.items():
            heard = transcribed(clips, *settings)
            rows.append(
                [
                    *(name, way, *accuracy(clips, [r.text for r in heard])),
                    sum(r.language != clips[0].language for r in heard),
                    sum(SWITCHED in r.reasons for r in heard),
                    sum(r.needs_review for r in heard),
                ]
            )
    measures = ["Word error", "Target missed", "Wrong language", "Called a switch", "Doubtful"]
    print_table(["Speech", "", "Clips", *measures], rows)


def peer(clips: Sequence[Clip], asr: str, kept: Path) -> None:
    paths = [clip.path for clip in clips]
    if not kept.exists():
        command = [sys.executable, "-m", "benchmarks.peer", converted(asr), "plain", kept, *paths]
        subprocess.run(list(map(str, command)), check=True)
    heard = json.loads(kept.read_text())
    row = ["Plain faster-whisper", *accuracy(clips, [heard[path.name][0] for path in paths])]
    print_table(["", "Clips", "Word error", "Target missed"], [row])


@dataclass(frozen=True)
class Decoy:
    """A recording, and the `word` that is asked for."""

    word: str
    audio: Waveform


def decoys(clips: Sequence[Clip], count: int, choosing: bool) -> dict[str, list[Decoy]]:
    generator = np.random.default_rng(0)
    senses = [entry[0] for entry in bank.entries()]
    hints = {sense.word: Hint.of(bank.as_item([sense]), "sentence") for sense in senses}
    alike = [(s, w) for s in senses for w in s.confused if likeness(w, s.word) >= _SOUNDS_ALIKE]
    found: dict[str, list[Decoy]] = {}
    for clip in clips:
        unsaid = [word for word, hint in hints.items() if not hint.is_in(clip.text)]
        listed = [s.word for s, word in alike if word in words(clip.text) and s.word in unsaid]
        for kind, chosen in {
            "Real children: any word": [str(generator.choice(unsaid))],
            "Real children: the word most like one said": [
                max(unsaid, key=lambda word: likeness(clip.target, word))
            ],
            "Real children: one of the bank's sound-alikes said": listed[:1],
        }.items():
            found.setdefault(kind, []).extend(Decoy(word, clip.audio) for word in chosen)
    swapped = [(s, re.sub(rf"(?i)\b{s.word}\b", word, s.example)) for s, word in alike]
    swapped = [(sense, text) for sense, text in swapped if not hints[sense.word].is_in(text)]
    first = 0 if choosing else _FOR_CHOOSING
    rows = np.random.default_rng(0).permutation(len(swapped))[first:][:count]
    chosen_texts = {
        "Piper: a sound-alike in the word's own example": [swapped[row] for row in rows],
        _CONTROL: [(swapped[row][0], swapped[row][0].example) for row in rows],
    }
    for kind, texts in chosen_texts.items():
        voices = itertools.cycle(VOICES)
        found[kind] = [
            Decoy(s.word, Waveform(in_a_room([speak(text, next(voices))], generator), audio.RATE))
            for s, text in texts
        ]
    return found


def judge_decoys(kinds: dict[str, list[Decoy]], asr: str) -> None:
    asked = [
        Response(student=str(number), word=decoy.word, task="sentence", audio=decoy.audio)
        for number, decoy in enumerate(decoy for kind in kinds.values() for decoy in kind)
    ]
    results, rows = iter(ScoringJob(scoring_pipeline(asr=asr)).run(asked)), []
    for name, kind in kinds.items():
        scored = [next(results) for _ in kind]
        turned = [r for r in scored if Hint(r.word).is_in(r.text)]
        silent = [r for r in turned if not r.needs_review]
        rows.append([name, len(kind), len(turned), len(silent), sum(bool(r.score) for r in silent)])
    print_table(["Asked for", "Clips", "Written as the word", "Unflagged", "With credit"], rows)


def switches(english: Sequence[Clip], spanish: Sequence[Clip], asr: Recognizer) -> None:
    """Each clip is a child's English and an adult's Spanish, in either order, with no pause."""

    def speech(clip: Clip) -> np.ndarray:
        samples, edge = clip.audio.samples, int(vad.PADDING * audio.RATE / 2)
        return vad.speech_clips(samples, vad.Activity.of(samples, vad.Silero()))[0][edge:-edge]

    def kept(clip: Clip, heard: Response) -> bool:
        return bool(np.mean([word in words(heard.text) for word in words(clip.text)]) >= 0.5)

    pairs = [pair[:: n % 2 * 2 - 1] for n, pair in enumerate(zip(english, spanish, strict=False))]
    joined = (np.concatenate([speech(clip) for clip in pair]) for pair in pairs)
    heard = list(
        Pipeline(Transcribe(asr)).run(Response(audio=Waveform(j, audio.RATE)) for j in joined)
    )
    whole = [all(kept(c, r) for c in pair) for pair, r in zip(pairs, heard, strict=True)]
    silent = sum(not both and not r.needs_review for both, r in zip(whole, heard, strict=True))
    row = [len(pairs), sum(whole), sum(r.needs_review for r in heard), silent]
    print_table(["Switches", "Both halves kept", "Flagged", "Neither"], [row])


@click.command()
@click.argument("folder", type=DATA)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="[default: all]")
@click.option("--spanish", type=DATA, default="/usr/share", help="Where the two packages are.")
@click.option("--choosing", is_flag=True, help="The half that settings are chosen on.")
@click.option("--clips", "count", default=100, help="From each set, except for `children`.")
@click.option("--asr", default="small")
@click.option(
    "--peer",
    "kept",
    type=click.Path(path_type=Path),
    help="Compare with plain faster-whisper, whose transcripts are kept in this file.",
)
def main(
    folder: Path,
    parts: tuple[str, ...],
    spanish: Path,
    choosing: bool,
    count: int,
    asr: str,
    kept: Path | None,
) -> None:
    """FOLDER holds recordings, and transcripts.csv with `file`, `speaker` and `text`."""
    english, whisper = children(folder, choosing), Whisper(asr)
    ways: dict[str, tuple[Recognizer, bool]] = {
        "No hint": (whisper, False),
        "Hint": (whisper, True),
    }
    if kept:
        peer(english, asr, kept)
    for part in parts or PARTS:
        if part == "children":
            compare({"Children": english}, ways)
        elif part == "decoys":
            judge_decoys(decoys(english, count, choosing), asr)
        elif part == "spanish":
            sets = {"Tux Paint": tuxpaint(spanish, choosing), "Asterisk": asterisk(spanish)}
            compare({name: clips[:count] for name, clips in sets.items()}, ways)
        elif part == "switches":
            switches(english, tuxpaint(spanish, choosing)[:count], whisper)
        else:
            careful = Careful(whisper, Whisper("turbo"))
            compare(
                {"Children": english[:count]}, {"Hint": ways["Hint"], "Careful": (careful, True)}
            )


if __name__ == "__main__":
    main()
