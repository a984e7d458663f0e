"""Choose English or Spanish for a clip, and notice when it has both."""

from collections.abc import Callable

from elva.asr.recognizer import Transcript
from elva.errors import ModelError
from elva.records import Floats

Detect = Callable[[Floats], list[dict[str, float]]]  # encoder states, to each row's languages

_STATES_A_SECOND = 50
_SHORTEST_SWITCH = 2.0  # seconds of clip. Half of less is too little to tell a language by
_TRACE = 0.005  # of the other language in the whole clip, under which its halves are not asked
_PLAINLY = 0.5


def choose(detect: Detect, states: Floats, seconds: list[float], fixed: str) -> list[Transcript]:
    """Transcripts that so far hold only their language, which is `fixed` unless that is empty."""
    blanks = []
    for row, odds in enumerate(detect(states)):
        if not odds and fixed:
            return [Transcript("", fixed)] * len(seconds)
        if not odds:
            raise ModelError(
                "This converted Whisper model lists no languages to choose from. Give "
                "--language, or delete the converted copy so that elva makes it again."
            )
        spanish = odds["es"] / max(odds["es"] + odds["en"], 1e-12)
        language = fixed or ("es" if spanish > 0.5 else "en")
        other, trace = ("en", 1 - spanish) if language == "es" else ("es", spanish)
        switched = False
        if trace > _TRACE and seconds[row] >= _SHORTEST_SWITCH:
            # A state mostly describes its own moment, so the halves need no encoding of their own.
            half = int(seconds[row] * _STATES_A_SECOND) // 2
            halves = states[row, : 2 * half].reshape(2, half, -1)
            switched = any(part[other] > _PLAINLY for part in detect(halves))
        blanks.append(Transcript("", language, 1.0 if fixed else 1 - trace, switched=switched))
    return blanks
