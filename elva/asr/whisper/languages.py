"""Choose English or Spanish for a clip, and notice when it has both."""

from collections.abc import Sequence
from dataclasses import replace

from elva.asr.recognizer import Transcript
from elva.asr.whisper.engine import STATES_A_SECOND, Engine, States
from elva.asr.whisper.generation import Encoded
from elva.errors import ModelError

_SHORTEST_SWITCH = 2.0  # seconds of clip. Half of less is too little to tell a language by
_TRACE = 0.005  # of the other language in the whole clip, under which its parts are not asked
_HALVES, _ENDS = ((0, 1 / 2), (1 / 2, 1)), ((0, 1 / 3), (2 / 3, 1))
# Where each language is looked for, and how much is enough. Whisper takes any scrap for English.
_SIGNS = {"es": (_HALVES + _ENDS, 0.05), "en": (_HALVES, 0.5)}
_MOST = (0, 0.7), (0.3, 1)
_UNCHANGED = -3.0  # log odds. Without an end that it needs, a text mostly loses far more


def choose(
    engine: Engine, states: Sequence[States], seconds: list[float], fixed: str
) -> list[Encoded]:
    """The clips with their language, which is `fixed` unless that is empty."""
    blank = Transcript("", fixed or "en")
    clips = [Encoded(*clip, blank) for clip in zip(states, seconds, strict=True)]
    if not engine.vocabulary.multilingual:
        return clips
    for clip, odds in zip(clips, engine.detect(states), strict=True):
        if not odds and fixed:
            return clips
        if not odds:
            raise ModelError(
                "This converted Whisper model lists no languages to choose from. Give "
                "--language, or delete the converted copy so that elva makes it again."
            )
        spanish = odds["es"] / max(odds["es"] + odds["en"], 1e-12)
        language = fixed or ("es" if spanish > 0.5 else "en")
        other, trace = ("en", 1 - spanish) if language == "es" else ("es", spanish)
        switched, clip.may_switch = False, trace > _TRACE and clip.seconds >= _SHORTEST_SWITCH
        if clip.may_switch:
            # A state mostly describes its own moment, so the parts need no encoding of their own.
            count, (spans, enough) = clip.seconds * STATES_A_SECOND, _SIGNS[other]
            parts = [engine.part(clip.states, int(a * count), int(b * count)) for a, b in spans]
            switched = any(part[other] > enough for part in engine.detect(parts))
        clip.blank = Transcript("", language, 1.0 if fixed else 1 - trace, switched=switched)
    return clips


def with_dropped_half(engine: Engine, clip: Encoded, heard: Transcript) -> Transcript:
    """`heard`, as a switch if it is about as likely without one end of a doubtful `clip`."""
    if heard.switched or not (clip.may_switch and heard.text):
        return heard
    text = [engine.vocabulary.tokens.encode(f" {heard.text}")]
    count = clip.seconds * STATES_A_SECOND
    parts = [
        clip.states,
        *(engine.part(clip.states, int(a * count), int(b * count)) for a, b in _MOST),
    ]
    whole, *cut = engine.likelihoods(parts, text * len(parts), heard.language)
    return replace(heard, switched=bool(max(cut) - whole > _UNCHANGED))
