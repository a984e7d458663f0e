"""Choose English or Spanish for a clip, and notice when it has both."""

from collections.abc import Sequence

from elva.asr.recognizer import Transcript
from elva.asr.whisper.engine import STATES_A_SECOND, Engine, States
from elva.errors import ModelError

_SHORTEST_SWITCH = 2.0  # seconds of clip. Half of less is too little to tell a language by
_TRACE = 0.005  # of the other language in the whole clip, under which its parts are not asked
_HALVES, _ENDS = ((0, 1 / 2), (1 / 2, 1)), ((0, 1 / 3), (2 / 3, 1))
# Where each language is looked for, and how much is enough. Whisper takes any scrap for English.
_SIGNS = {"es": (_HALVES + _ENDS, 0.05), "en": (_HALVES, 0.5)}


def choose(
    engine: Engine, states: Sequence[States], seconds: list[float], fixed: str
) -> list[Transcript]:
    """Transcripts that so far hold only their language, which is `fixed` unless that is empty."""
    if not engine.vocabulary.multilingual:
        return [Transcript("")] * len(seconds)
    blanks = []
    for row, odds in enumerate(engine.detect(states)):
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
            # A state mostly describes its own moment, so the parts need no encoding of their own.
            count, (spans, enough) = seconds[row] * STATES_A_SECOND, _SIGNS[other]
            parts = [engine.part(states[row], int(a * count), int(b * count)) for a, b in spans]
            switched = any(part[other] > enough for part in engine.detect(parts))
        blanks.append(Transcript("", language, 1.0 if fixed else 1 - trace, switched=switched))
    return blanks
