"""The stage that takes a recording to its transcript."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from elva.asr import audio, listening, vad
from elva.asr.cache import TranscriptCache
from elva.asr.hints import Hint
from elva.asr.recognizer import Recognizer, Transcript
from elva.asr.whisper.model import Whisper
from elva.doubts import (
    BRIEF,
    DISTORTED,
    DOUBTFUL_LANGUAGE,
    DOUBTFUL_WORDS,
    FAINT,
    NO_SOUND,
    QUIET,
    SWITCHED,
)
from elva.errors import AudioError
from elva.intake.name_parts import parse_task
from elva.pipelines.core import WINDOW, Phase, Stage
from elva.records import Floats, Recording, Response
from elva.text import words
from elva.words.items import ItemBank
from elva.words.lookup import item_for

MAX_ANSWER_SECONDS = 600
_SHORTEST_SILENCE = 1.0  # seconds; in less, a child has had no chance to speak
_SHORTEST_WORD = 0.5
_READING = threading.Lock()  # a long recording is held whole, so one is read at a time
# What Whisper writes for noise, having learnt from subtitled videos.
_STOCK_PHRASES = frozenset(
    ["you", "thank you", "thanks for watching", "thank you for watching", "bye", "gracias"]
)


@dataclass
class Transcribe(Stage[Response]):
    """Finds and transcribes each recording's speech. No speech gives an empty transcript.

    Args:
        recognizer: Any object with `transcribe(clips)` and a `fingerprint`.
        detector: Finds where someone speaks.
        cache: Keeps transcripts between runs.
        items: The words to listen for. Those of the bank are known without it.
    """

    phase = Phase("Listening", "answers", WINDOW)

    recognizer: Recognizer = field(default_factory=Whisper)
    detector: vad.VoiceDetector = field(default_factory=vad.Silero)
    cache: TranscriptCache = field(default_factory=TranscriptCache, repr=False)
    items: ItemBank = field(default_factory=dict, repr=False)

    def wants(self, record: Response) -> bool:
        """Whether `record` is unsettled, and has audio but no transcript."""
        return not record.status and record.audio is not None and record.transcript is None

    def release(self) -> None:
        """Free the recogniser's memory, if it has a `release` method."""
        listening.release(self.recognizer)

    def about(self, records: Sequence[Response]) -> dict[str, str]:
        """The recogniser's name, if any of `records` has audio."""
        name = listening.name_of(self.recognizer)
        return {"speech": name} if any(record.audio for record in records) else {}

    def settings(self, source: object) -> str:
        """All that the transcript of `source` depends on, apart from the audio's content."""
        span = (source.start, source.end) if isinstance(source, Recording) else (None, None)
        return f"{self.recognizer.fingerprint} {self.detector!r} {span}"

    def hint(self, word: str, task: str) -> Hint | None:
        """What the recogniser is told of an answer to `word` and `task`, if it takes hints."""
        item = item_for(self.items, word) if listening.takes_hints(self.recognizer) else None
        return Hint.of(item, parse_task(task)) if item else None

    def process(self, records: Sequence[Response]) -> list[Response]:
        """`records` with their transcripts, their languages and the doubts about their sound."""
        with _READING:
            results, waiting = self._read(records)
        clips = [clip for found, _ in waiting.values() for clip in found]
        hints = [
            self.hint(records[index].word, records[index].task)
            for index, (found, _) in waiting.items()
            for _ in found
        ]
        transcripts = iter(listening.listen(self.recognizer, clips, hints))
        for index, (found, doubts) in waiting.items():
            record = results[index]
            heard = joined([next(transcripts) for _ in found], doubts)
            self.cache.put(*self._key(record), heard, record.student)
            results[index] = _applied(record, heard)
        return results

    def _read(
        self, records: Sequence[Response]
    ) -> tuple[list[Response], dict[int, tuple[list[Floats], list[str]]]]:
        """`records` with what is cached, and for the rest their clips and their sound's doubts."""
        results, waiting = list(records), {}
        for index, record in enumerate(records):
            assert record.audio is not None
            try:
                results[index] = record = replace(record, audio_digest=audio.digest(record.audio))
                if (heard := self.cache.get(*self._key(record), record.student)) is not None:
                    results[index] = _applied(record, heard)
                else:
                    waiting[index] = self._listen(record)
            except AudioError as error:
                results[index] = record.failed(str(error))
        return results, waiting

    def _key(self, record: Response) -> tuple[str, str]:
        hint = self.hint(record.word, record.task)
        return record.audio_digest, f"{self.settings(record.audio)} {hint}"

    def _listen(self, record: Response) -> tuple[list[Floats], list[str]]:
        assert record.audio is not None
        sound = audio.load(record.audio)
        if len(sound.samples) > MAX_ANSWER_SECONDS * audio.RATE:
            raise AudioError(
                f"One answer is limited to {MAX_ANSWER_SECONDS // 60} minutes. For a recording of "
                "a whole session, use --sessions."
            )
        activity = vad.Activity.of(sound.samples, self.detector)
        clips = vad.speech_clips(sound.samples, activity)
        if sound.doubts and not clips:
            raise AudioError("The recording is cut off before any speech.")
        seconds = len(sound.samples) / audio.RATE
        if seconds < _SHORTEST_SILENCE and not clips:
            raise AudioError(f"The recording stops after {seconds:.2f} s, before any speech.")
        brief = [BRIEF] if seconds < _SHORTEST_WORD else []
        return clips, [*sound.doubts, *brief, *_sound_doubts(sound.samples, activity.peak())]


def _sound_doubts(samples: Floats, peak: float) -> list[str]:
    swing = float(np.ptp(samples))
    if peak < vad.DOUBT:
        return [NO_SOUND] if swing < 1e-4 else []
    doubts = {
        FAINT: peak < vad.SPEECH,
        QUIET: swing < 0.02,
        DISTORTED: np.mean(np.abs(samples) > 0.99) > 0.02,
    }
    return [doubt for doubt, applies in doubts.items() if applies]


def joined(parts: Sequence[Transcript], doubts: Sequence[str]) -> dict[str, Any]:
    """One answer's text, language and doubts from its clips' `parts` and its sound's `doubts`."""
    text = " ".join(part.text for part in parts if part.text)
    stock = " ".join(words(text)) in _STOCK_PHRASES
    unsure = any(part.unsure for part in parts)
    if not parts or (FAINT in doubts and (stock or unsure)):
        return {"text": "", "language": "", "rivals": [], "doubts": list(doubts)}
    found = {
        DOUBTFUL_WORDS: unsure or stock or not words(text),
        DOUBTFUL_LANGUAGE: (
            len({part.language for part in parts}) > 1
            or any(part.language_probability < 0.8 for part in parts)
        ),
        SWITCHED: any(part.switched for part in parts),
    }
    texts = [part.text for part in parts]
    rivals = [
        " ".join([*texts[:index], rival, *texts[index + 1 :]])
        for index, part in enumerate(parts)
        for rival in part.rivals
    ]
    return {
        "text": text if any(character.isalnum() for character in text) else None,
        "language": max(parts, key=lambda part: len(part.text)).language,
        "rivals": rivals,
        "doubts": [*doubts, *(doubt for doubt, applies in found.items() if applies)],
    }


def _applied(record: Response, heard: dict[str, Any]) -> Response:
    if heard["text"] is None:
        return record.failed("Speech was found, but no words could be made out. Listen to it.")
    read = {"transcript": heard["text"], "language": heard["language"]}
    return replace(record, **read, rivals=tuple(heard["rivals"])).flagged(*heard["doubts"])
