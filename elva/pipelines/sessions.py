"""Cut one long recording of a child into that child's answers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from elva.asr import audio, listening, vad
from elva.asr.recognizer import Transcript
from elva.asr.voices import examiner_likeness, voice_of
from elva.dialogue.prompts import is_praise, without_closing_praise
from elva.dialogue.turns import Turn, Utterance, is_question, turns
from elva.doubts import FAINT, HEARD_AS
from elva.errors import AudioError
from elva.pipelines.core import WINDOW, Phase, Stage
from elva.pipelines.speech import Transcribe, joined
from elva.records import Floats, Recording, Response
from elva.words.items import ItemBank

_TURN_PAUSE = 0.35
_LONGEST_WAIT = 30.0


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
            key = session.audio_digest, f"{self.speech.settings(source)} {known}"
            if (cuts := self.speech.cache.get(*key, session.student)) is None:
                cuts = self._cut(session, source)
                self.speech.cache.put(*key, cuts, session.student)
        except (AudioError, RuntimeError) as error:
            return [session.failed(str(error))]
        if not cuts:
            return [session.failed("No question about a word was heard in this recording.")]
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
            if cut["text"] is None:
                answer = answer.failed("Speech was found, but no words could be made out.")
            answers.append(answer)
        return answers

    def _cut(self, session: Response, source: Recording) -> list[dict[str, Any]]:
        sound = audio.load(source)
        activity = vad.Activity.of(sound.samples, self.speech.detector)
        spans = activity.spans(_TURN_PAUSE)
        pieces = vad.excerpts(sound.samples, spans)
        utterances, voices, sounds = [], [], {}
        for first in range(0, len(spans), WINDOW):
            batch = spans[first : first + WINDOW]
            clips = [vad.levelled(piece) for piece in pieces[first : first + WINDOW]]
            heard = self._transcribe(session, clips, batch)
            for span, clip, transcript in zip(batch, clips, heard, strict=True):
                doubts = (FAINT,) if activity.peak(span) < vad.SPEECH else ()
                if joined([transcript], doubts)["text"] != "":  # not noise
                    utterances.append(Utterance(*span, transcript, doubts=doubts))
                    voices.append(voice_of(clip))
                    sounds[span] = clip
        found = turns(_with_speakers(utterances, np.array(voices)), self.items)
        self._listen_for_words(found, sounds)
        ends = [turn.start for turn in found[1:]] + [len(sound.samples) / audio.RATE]
        cuts = [_as_cut(turn, end) for turn, end in zip(found, ends, strict=False)]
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


def _with_speakers(utterances: list[Utterance], voices: Floats) -> list[Utterance]:
    """Questions show the examiner's voice, and what follows them mostly shows the child's."""
    questions = [row for row, utterance in enumerate(utterances) if is_question(utterance)]
    replies = [
        row + 1
        for row in questions
        if row + 1 < len(utterances) and row + 1 not in questions
        if not is_praise(utterances[row + 1].text)
    ]
    likeness = examiner_likeness(voices, questions, replies)
    if likeness is None:
        return utterances
    return [replace(u, examiner=float(x)) for u, x in zip(utterances, likeness, strict=True)]


def _as_cut(turn: Turn, next_question: float) -> dict[str, Any]:
    doubts = [*turn.doubts, *(doubt for utterance in turn.said for doubt in utterance.doubts)]
    if not turn.word:
        doubts.append(HEARD_AS.naming(turn.asked))
    if turn.said:
        start, end = turn.said[0].start - vad.PADDING, turn.said[-1].end + vad.PADDING
    else:  # the question and the wait after it, for a reviewer to hear
        start, end = turn.start, min(next_question, turn.end + _LONGEST_WAIT)
    heard = joined([utterance.heard for utterance in turn.said], [d for d in doubts if d != FAINT])
    heard["doubts"] += [FAINT] if FAINT in doubts else []
    return {"word": turn.word, "task": turn.task, "start": max(start, 0), "end": end, **heard}
