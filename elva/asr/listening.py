"""Ask any recogniser, with hints if it takes them, and have a second one hear doubtful clips."""

from collections.abc import Sequence
from dataclasses import dataclass

from elva.asr.hints import Hint
from elva.asr.recognizer import Recognizer, Transcript
from elva.records import Floats


def takes_hints(recognizer: Recognizer) -> bool:
    """Whether `recognizer` has `transcribe_hinted(clips, hints)`."""
    return hasattr(recognizer, "transcribe_hinted")


def listen(
    recognizer: Recognizer, clips: Sequence[Floats], hints: Sequence[Hint | None]
) -> list[Transcript]:
    """What `recognizer` hears in `clips`, each of which has one of `hints`."""
    if not clips:
        return []
    if any(hints) and (hinted := getattr(recognizer, "transcribe_hinted", None)):
        return list(hinted(clips, hints))
    return recognizer.transcribe(clips)


def name_of(recognizer: Recognizer) -> str:
    """`recognizer` as a report names it."""
    return str(getattr(recognizer, "name", type(recognizer).__name__))


def release(recognizer: Recognizer) -> None:
    """Free the memory of `recognizer`, if it has a `release` method."""
    if free := getattr(recognizer, "release", None):
        free()


@dataclass(frozen=True)
class Careful:
    """A recogniser that gives `second` the clips that `first` is in doubt about."""

    first: Recognizer
    second: Recognizer

    @property
    def name(self) -> str:
        """Both models."""
        return f"{name_of(self.first)}, then {name_of(self.second)}"

    @property
    def fingerprint(self) -> str:
        """Both models, with their options."""
        return f"{self.first.fingerprint}, then {self.second.fingerprint}"

    def transcribe(self, clips: Sequence[Floats]) -> list[Transcript]:
        """One transcript for each of `clips`."""
        return self.transcribe_hinted(clips, [None] * len(clips))

    def transcribe_hinted(
        self, clips: Sequence[Floats], hints: Sequence[Hint | None]
    ) -> list[Transcript]:
        """One transcript for each of `clips`, each of which has one of `hints`."""
        heard = listen(self.first, clips, hints)
        rows = [row for row, hint in enumerate(hints) if _in_doubt(heard[row], hint)]
        again = listen(self.second, [clips[row] for row in rows], [hints[row] for row in rows])
        for row, second in zip(rows, again, strict=True):
            if second.text:
                heard[row] = second
        return heard

    def release(self) -> None:
        """Free both models' memory."""
        release(self.first)
        release(self.second)


def _in_doubt(heard: Transcript, hint: Hint | None) -> bool:
    if heard.unsure or not heard.text:
        return True
    readings = (heard.text, *heard.rivals)
    return hint is not None and hint.expected and not all(map(hint.is_in, readings))
