"""Cut one long recording of a child into that child's answers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from elva.asr import audio, listening, vad
from elva.asr.recognizer import Transcript
from elva.asr.speakers import changes, pair
from elva.asr.speakers.encoder import encoder
from elva.asr.voices import examiner_likeness, voice_of
from elva.dialogue.mentions import WordList
from elva.dialogue.prompts import without_closing_praise
from elva.dialogue.roles import EXAMINERS, leaning
from elva.dialogue.turns import Turn, Utterance, turns
from elva.doubts import FAINT, HEARD_AS
from elva.errors import AudioError
from elva.pipelines.core import WINDOW, Phase, Stage
from elva.pipelines.speech import Transcribe, joined
from elva.records import Floats, Recording, Response
from elva.words.items import ItemBank

_TURN_PAUSE = 0.35
_LONGEST_WAIT = 30.0
_RULES = 3  # raise it when a recording would be cut differently, so that no cached cut is reused
_NO_WORDS = "Speech was found, but no words could be made out."
_WHOSE = "The only answer here sounds like the examiner. Listen to it."


@dataclass
class CutSessions(Stage[Response]):
    """Maps each session's recording to its transcribed answers: the one stage that adds records.

    Args:
        items: The words that the examiner may ask about.
        speech: Its recogniser, detector and cache do the listening.
    """

    phase = Phase("Sessions", "sessions", 1)

    items: ItemBank
    speech: Transcribe

    def wants(self, record: Response) -> bool:
        """Whether `record` is an unsettled recording, and not an answer already cut from one."""
        whole = record.answer is None and not record.corrected
        return whole and not record.status and isinstance(record.audio, Recording)

    def __call__(self, records: Sequence[Response]) -> list[Response]:
        """`records`, with each session's answers in its place."""
        return [answer for r in records for answer in (self._answers(r) if self.wants(r) else [r])]

    def release(self) -> None:
        """Free the recogniser's memory."""
        self.speech.release()

    def _answers(self, session: Response) -> list[Response]:
        assert isinstance(session.audio, Recording)
        source = session.audio
        try:
            session = replace(session, audio_digest=audio.digest(source))
            known = [self.speech.hint(word, "") or word for word in sorted(self.items)]
            method = _RULES, encoder() is not None
            key = session.audio_digest, f"{self.speech.settings(source)} {known} {method}"
            if (cuts := self.speech.cache.get(*key, session.student)) is None:
                cuts = self._cut(session, source)
                self.speech.cache.put(*key, cuts, session.student)
        except (AudioError, RuntimeError) as error:
            return [session.failed(str(error))]
        if not cuts:
            return [session.failed("No word of the list was heard in this recording.")]
        offset = source.start or 0
        answers = []
        for cut in cuts:
            times = round(offset + cut["start"], 2), round(offset + cut["end"], 2)
            answer = replace(
                session,
                word=cut["word"],
                task=cut["task"],
                audio=Recording(source.path, *times),
                transcript=cut["text"],
                answer=cut["text"],
                rivals=tuple(cut["rivals"]),
                language=cut["language"],
            ).flagged(*cut["doubts"])
            answers.append(answer.failed(cut["failure"]) if cut["failure"] else answer)
        return answers

    def _cut(self, session: Response, source: Recording) -> list[dict[str, Any]]:
        sound = audio.load(source)
        activity = vad.Activity.of(sound.samples, self.speech.detector)
        spans = activity.spans(_TURN_PAUSE)
        if model := encoder():
            spans = changes.by_speaker(sound.samples, spans, model)
        pieces = vad.excerpts(sound.samples, spans)
        utterances, noises, sounds = [], [], {}
        for first in range(0, len(spans), WINDOW):
            batch = spans[first : first + WINDOW]
            clips = [vad.levelled(piece) for piece in pieces[first : first + WINDOW]]
            heard = self._transcribe(session, clips, batch)
            for span, clip, transcript in zip(batch, clips, heard, strict=True):
                doubts = (FAINT,) if activity.peak(span) < vad.SPEECH else ()
                if joined([transcript], doubts)["text"] != "":  # not noise
                    utterances.append(Utterance(*span, transcript, doubts=doubts))
                    sounds[span] = clip
                else:
                    noises.append(span)
        found = turns(_with_voices(utterances, sound.samples, self.items), self.items)
        self._listen_for_words(found, sounds)
        ends = [turn.start for turn in found[1:]] + [len(sound.samples) / audio.RATE]
        cuts = [_as_cut(turn, end, spans, noises) for turn, end in zip(found, ends, strict=False)]
        if cuts:
            cuts[-1]["doubts"] += sound.doubts
        return cuts

    def _listen_for_words(self, found: list[Turn], sounds: dict[vad.Span, Floats]) -> None:
        """Hear a sentence that lacks its word again, now that the question has named it."""
        wanted = [
            (turn, place, sounds[said.start, said.end], hint)
            for turn in found
            if (hint := self.speech.hint(turn.word, turn.task)) and hint.expected
            if not any(hint.is_in(said.text) for said in turn.said)
            for place, said in enumerate(turn.said)
            if (said.start, said.end) in sounds  # which it is not, if it shares the question's
        ]
        clips, hints = [each[2] for each in wanted], [each[3] for each in wanted]
        again = listening.listen(self.speech.recognizer, clips, hints)
        for (turn, place, _, _), heard in zip(wanted, again, strict=True):
            heard = replace(heard, text=without_closing_praise(heard.text))
            turn.said[place] = replace(turn.said[place], heard=heard)

    def _transcribe(
        self, session: Response, clips: list[Floats], spans: list[vad.Span]
    ) -> list[Transcript]:
        """Cached a batch at a time, so that a stopped run does not start a session again."""
        key = session.audio_digest, f"{self.speech.settings(session.audio)} {spans}"
        if (stored := self.speech.cache.get(*key, session.student)) is None:
            stored = [asdict(heard) for heard in self.speech.recognizer.transcribe(clips)]
            self.speech.cache.put(*key, stored, session.student)
        return [Transcript(**fields | {"rivals": tuple(fields["rivals"])}) for fields in stored]


def _with_voices(utterances: list[Utterance], samples: Floats, items: ItemBank) -> list[Utterance]:
    """The words show roughly who is who, and the voices learnt from that decide."""
    known = WordList(items)
    leanings = np.array([leaning(utterance, known) for utterance in utterances])
    clips = changes.sounds(samples, [(u.start, u.end) for u in utterances])
    if model := encoder():
        seconds = np.array([u.end - u.start for u in utterances])
        odds = pair.log_odds(model.prints(clips), seconds, leanings)
    else:
        asking, telling = (
            np.flatnonzero(x).tolist() for x in (leanings >= EXAMINERS, leanings < 0)
        )
        place = examiner_likeness(np.array([voice_of(clip) for clip in clips]), asking, telling)
        odds = None if place is None else 8 * (place.clip(0, 1) - 0.5)
    if odds is None:
        return utterances
    chances = pair.chance(odds).tolist()
    return [replace(u, examiner=chance) for u, chance in zip(utterances, chances, strict=True)]


def _as_cut(
    turn: Turn, next_question: float, spans: list[vad.Span], noises: list[vad.Span]
) -> dict[str, Any]:
    doubts = [*turn.doubts, *(doubt for utterance in turn.said for doubt in utterance.doubts)]
    if not turn.word:
        doubts.append(HEARD_AS.naming(turn.asked))
    if turn.said:
        start, end = _padded(turn.said[0].start, turn.said[-1].end, spans)
    else:  # the question and the wait after it, for a reviewer to hear
        start, end = turn.start, min(next_question, turn.end + _LONGEST_WAIT)
        doubts += [FAINT] if any(start < noise < end for noise, _ in noises) else []
    heard = joined([utterance.heard for utterance in turn.said], [d for d in doubts if d != FAINT])
    heard["doubts"] += [FAINT] if FAINT in doubts else []
    failure = _NO_WORDS if heard["text"] is None else ""
    if turn.said and all(utterance.sounds_like_examiner for utterance in turn.said):
        failure = _WHOSE  # neither a score nor an NR would be safe
    times = {"start": max(start, 0), "end": end}
    return {"word": turn.word, "task": turn.task, "failure": failure, **times, **heard}


def _padded(start: float, end: float, spans: list[vad.Span]) -> vad.Span:
    """Padded no further than halfway to the speech on either side."""
    before = [(start + min(last, start)) / 2 for first, last in spans if first < start]
    after = [(end + max(first, end)) / 2 for first, last in spans if last > end + 1e-6]
    return max([start - vad.PADDING, *before]), min([end + vad.PADDING, *after])
