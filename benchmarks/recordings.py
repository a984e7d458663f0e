"""Real recordings with their texts, in a half for choosing settings and a half for reporting."""

import gzip
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jiwer

from benchmarks.common import read_csv
from elva import Recording, Waveform
from elva.asr import audio
from elva.text import fold

_WORDS = range(4, 16)  # in a Spanish clip, which is about as many as in an answer


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str
    language: str = "en"

    @property
    def target(self) -> str:
        """Its longest word stands in for the one that was asked."""
        return str(max(re.findall(r"[\w']+", self.text.lower()), key=len))

    @cached_property
    def audio(self) -> Waveform:
        return Waveform(audio.load(Recording(str(self.path))).samples, audio.RATE)


def children(folder: Path, choosing: bool) -> list[Clip]:
    """The clips of every other speaker."""
    rows = read_csv(folder / "transcripts.csv")
    speakers = sorted({row["speaker"] for row in rows})[not choosing :: 2]
    return [Clip(folder / row["file"], row["text"]) for row in rows if row["speaker"] in speakers]


def tuxpaint(share: Path, choosing: bool) -> list[Clip]:
    """Every other caption of Debian's tuxpaint-stamps-default."""
    texts = {}
    for path in sorted((share / "tuxpaint").rglob("*_desc_es.ogg"))[not choosing :: 2]:
        captions = path.with_name(path.name.replace("_desc_es.ogg", ".txt"))
        if captions.exists() and (line := re.search(r"(?m)^es.utf8=(.*)", captions.read_text())):
            texts[path] = line[1]
    return _spanish(texts)


def asterisk(share: Path) -> list[Clip]:
    """The prompts of asterisk-core-sounds-es and its -wav. The last 50 chose a setting."""
    listing = share / "doc" / "asterisk-core-sounds-es" / "core-sounds-es.txt.gz"
    lines = re.findall(r"(?m)^([\w/-]+): (.*)", gzip.decompress(listing.read_bytes()).decode())
    folder = share / "asterisk" / "sounds" / "es_MX_f_Allison"
    return _spanish({folder / f"{name}.wav": text for name, text in lines})


def _spanish(texts: dict[Path, str]) -> list[Clip]:
    """Shuffled, without texts that have a note or a digit, which is not what is said."""
    clips = [
        Clip(path, text, "es")
        for path, text in texts.items()
        if path.exists() and len(text.split()) in _WORDS and not re.search(r"[\d(\[<]", text)
    ]
    return random.Random(0).sample(clips, len(clips))


def word_error(truth: Sequence[str], heard: Sequence[str]) -> str:
    def plain(text: str) -> str:
        return " ".join(re.findall(r"\w+", fold(text).replace("'", "")))

    return f"{jiwer.wer(list(map(plain, truth)), list(map(plain, heard))):.1%}"
