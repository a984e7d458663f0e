"""Read one sentence of a long recording: its list word, its task and what it is doing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from elva.dialogue import cues
from elva.dialogue.dont_know import Reply, classify
from elva.dialogue.mentions import WordList
from elva.dialogue.prompts import is_praise
from elva.dialogue.utterances import Utterance
from elva.text import words


@dataclass(frozen=True)
class Line:
    """A sentence's reading.

    Attributes:
        phrase: Its folded words, with `@` for the word that it is about.
        word: The list word that it is about, if any.
        heard: That word as transcribed, or what stands in the place of one.
        plain: Whether the word was heard clearly.
        task: The task that it speaks of, if any.
        firm: Whether that task is beyond doubt.
        questions: Whether it has a question mark.
    """

    phrase: str
    word: str
    heard: str
    plain: bool
    task: str
    firm: bool
    questions: bool

    @classmethod
    def of(cls, text: str, known: WordList, prefer: Mapping[str, float] | None = None) -> "Line":
        """The reading of `text`, by the `known` words, of which some it may `prefer`."""
        lead, _, rest = text.partition(",")
        if words(rest) and is_praise(lead):  # "Good, sentence" is not "Good sentence"
            text = rest
        tokens, word, heard, plain = words(text), "", "", False
        if named := known.subject(tokens, prefer or {}):
            word, heard, plain = named.word, " ".join(tokens[named.start : named.end]), named.plain
            own, start, end = tokens[named.start : named.end], named.start, named.end
            start -= len(own) * (tokens[max(start - len(own), 0) : start] == own)  # "Hero, hero."
            end += len(own) * (tokens[end : end + len(own)] == own)
            tokens[start:end] = ["@"]
        phrase = " ".join(tokens)
        return cls(phrase, word, heard, plain, *cues.task_of(phrase), "?" in text)

    @property
    def asks(self) -> bool:
        """Whether an examiner who says it wants something."""
        return cues.asks(self.phrase, self.questions)

    @property
    def is_question(self) -> bool:
        """Whether, whoever says it, it asks for a definition or a sentence."""
        wants = self.questions or cues.requests(self.phrase)
        return wants and (self.firm or bool(self.word and self.task and self.only_patter))

    @property
    def only_patter(self) -> bool:
        """Whether it has no subject but the word."""
        return all(token in cues.PATTER or token == "@" for token in self.phrase.split())


class Worth(IntEnum):
    """How much of an answer a child's speech is."""

    NOTHING = 0
    SMALL_TALK = 1
    GIVING_UP = 2
    ATTEMPT = 3


def worth(said: Sequence[Utterance], word: str) -> Worth:
    """What `said` amounts to as an answer about `word`."""
    if not said:
        return Worth.NOTHING
    text, own = " ".join(utterance.text for utterance in said), words(word)
    if not all(utterance.text for utterance in said):  # speech, but no words could be made out
        return Worth.ATTEMPT
    if cues.is_small_talk(["@" if token in own else token for token in words(text)]):
        return Worth.SMALL_TALK
    return Worth.GIVING_UP if classify(text, own) is Reply.DK else Worth.ATTEMPT
