"""Why a record goes to a person.

A doubt is a `str` that reads as its sentence, so logic compares values (`UNSURE in reasons`) and
files hold plain text. Results folders store these sentences: to reword one, pass the old wording
after the new.
"""

import functools
from enum import Enum, auto
from typing import Any, Self


class About(Enum):
    """What is in doubt, which decides whether a corrected transcript settles it."""

    WORDS = auto()  # what was said
    SCORE = auto()  # the judgement of those words, which is made afresh for new ones
    LABELS = auto()  # whose answer this is, and to which item
    ANSWER = auto()  # whether the whole answer is here


class Doubt(str):
    """A sentence for a reviewer, with what logic needs to know about it.

    Attributes:
        kind: A stable name, shared by all the sentences that differ only in their detail.
        about: What is in doubt.
    """

    kind: str
    about: About

    def __new__(cls, text: str, kind: str, about: About) -> Self:
        doubt = super().__new__(cls, text)
        doubt.kind, doubt.about = kind, about
        return doubt

    def __reduce__(self) -> tuple[Any, ...]:
        return Doubt, (str(self), self.kind, self.about)

    @property
    def answered_by_correction(self) -> bool:
        """Whether a person settles this by writing what the child said."""
        return self.about in (About.WORDS, About.SCORE)

    def naming(self, detail: str) -> "Doubt":
        """This doubt with `detail` in the place of its `{}`."""
        return Doubt(self.replace("{}", detail), self.kind, self.about)


_KNOWN: dict[str, Doubt] = {}


def _define(kind: str, about: About, text: str, *formerly: str) -> Doubt:
    doubt = Doubt(text, kind, about)
    _KNOWN.update(dict.fromkeys((text, *formerly), doubt))
    return doubt


def typed(reason: str) -> str:
    """The doubt that reads as `reason`, or `reason` itself if it is not one of elva's."""
    return reason if isinstance(reason, Doubt) else _look_up(reason)


def kind_of(reason: str) -> str:
    """The kind of `reason`, which is empty for a plain sentence."""
    doubt = typed(reason)
    return doubt.kind if isinstance(doubt, Doubt) else ""


@functools.lru_cache(maxsize=1024)
def _look_up(reason: str) -> str:
    if reason in _KNOWN:
        return _KNOWN[reason]
    for wording, doubt in _KNOWN.items():
        before, gap, after = wording.partition("{}")
        if gap and reason.startswith(before) and reason[len(before) :].endswith(after):
            return doubt.naming(reason.removeprefix(before).removesuffix(after))
    return reason


NO_SOUND = _define("no_sound", About.WORDS, "There is no sound at all: was the microphone on?")
FAINT = _define("faint", About.WORDS, "It is not clear that anyone spoke.")
QUIET = _define("quiet", About.WORDS, "The recording is very quiet.")
BRIEF = _define("brief", About.WORDS, "The recording is so short that it may have been cut off.")
DISTORTED = _define("distorted", About.WORDS, "The recording is so loud that it is distorted.")
DOUBTFUL_WORDS = _define(
    "doubtful_words",
    About.WORDS,
    "The words were hard to make out, so the transcript may be wrong.",
)
DOUBTFUL_LANGUAGE = _define(
    "doubtful_language", About.WORDS, "It is not clear whether this is English or Spanish."
)
SWITCHED = _define(
    "switched",
    About.WORDS,
    "This seems to be partly in English and partly in Spanish, so some of it may be missing.",
)
OTHER_READING = _define(
    "other_reading", About.WORDS, "It would score differently if the child said: {}"
)
ONLY_QUESTION = _define("only_question", About.WORDS, "Only the question was heard.")
NO_PAUSE = _define(
    "no_pause",
    About.WORDS,
    "There was no pause between question and answer, so the cut may be wrong.",
)
WHO_SPOKE = _define("who_spoke", About.WORDS, "Some of this may have been said by the examiner.")
TARGET_NOT_HEARD = _define(
    "target_not_heard", About.WORDS, "The target word was not heard, and may have been misheard."
)
NOTE = _define("note", About.WORDS, "The transcript is a note, not an answer: {}")

HEDGED = _define("hedged", About.SCORE, "This could be an answer or a way to say “I don't know”.")
MIXED_LANGUAGES = _define(
    "mixed_languages",
    About.SCORE,
    "The answer mixes English and Spanish, or its language is unclear.",
)
UNSURE = _define("unsure", About.SCORE, "The model is not sure of this score.")
HOLLOW = _define(
    "hollow",
    About.SCORE,
    "This may say the opposite, or use the right words without showing the meaning.",
)
NOT_VALIDATED = _define(
    "not_validated",
    About.SCORE,
    "The model was not trained on this item, so its score is not validated.",
)
UNTRAINED_LANGUAGE = _define(
    "untrained_language", About.SCORE, "The model was not trained on this language."
)
PLACEHOLDER = _define("placeholder", About.SCORE, "This may be a placeholder and not an answer.")
TOO_LONG = _define("too_long", About.SCORE, "The answer is much longer than those the model knows.")
OTHER_SCRIPT = _define(
    "other_script", About.SCORE, "The answer is not written in English or Spanish."
)

NO_WORD = _define(
    "no_word", About.LABELS, "No single word of the item bank was named for this answer."
)
UNKNOWN_WORD = _define(
    "unknown_word", About.LABELS, "The word {} is not in the item bank. Describe it with --items."
)
NO_DEFINITION = _define(
    "no_definition",
    About.LABELS,
    "The word {} has no entry in the word bank and no definition. Give it one in your list.",
)
NOT_LISTED = _define(
    "not_listed",
    About.LABELS,
    "The word {} is not in the item bank that file names are matched against. "
    "List it with --items.",
)
NO_TASK = _define(
    "no_task",
    About.LABELS,
    "Its name or row does not say whether the task is definition or sentence.",
)
NO_CHILD = _define("no_child", About.LABELS, "Its name does not say which child this is.")
UNNAMED_CHILD = _define(
    "unnamed_child",
    About.LABELS,
    "No child is named for this answer. Name one in its row, its folder or its file's name.",
)
WHICH_CHILD = _define("which_child", About.LABELS, "It is not clear whether the child is {}.")
NOT_IN_CLASS = _define("not_in_class", About.LABELS, "It is labelled {}, who is not in this class.")
DUPLICATE = _define("duplicate", About.LABELS, "This child has more than one answer to this item.")
NAMES_OTHER_ITEM = _define(
    "names_other_item", About.LABELS, "Its name or row gives another item than --word or --task."
)
ASKS_OTHER_ITEM = _define(
    "asks_other_item", About.LABELS, "The question in the recording seems to ask another item."
)
MISHEARD = _define(
    "misheard",
    About.LABELS,
    "The examiner's question was not heard clearly, so this may be another item.",
)
WHICH_TASK = _define(
    "which_task", About.LABELS, "It is not clear whether this is the definition or the sentence."
)
WHICH_WORD = _define(
    "which_word", About.LABELS, "Nobody asked a question here, so this may be about another word."
)
HEARD_AS = _define("heard_as", About.LABELS, "The question was heard as: {}")
INTERRUPTED = _define(
    "interrupted",
    About.LABELS,
    "The examiner said something else here, which may have been another question.",
)

CUT_OFF = _define(
    "cut_off",
    About.ANSWER,
    "The recording is damaged or cut off, so part of the answer may be missing.",
)
CHANGED = _define(
    "changed",
    About.ANSWER,
    "A person scored an earlier version of this answer. It has changed since.",
)

# A passage's
SHORT_TEXT = _define("short_text", About.SCORE, "The text is short, so its grade is rough.")
TURKISH_ESTIMATE = _define(
    "turkish_estimate", About.SCORE, "The built-in grader's Turkish grades are an estimate."
)
WITHOUT_KOZTAM = _define(
    "without_koztam",
    About.SCORE,
    "KOZTAM could not be downloaded or loaded, so the built-in grader gave this grade.",
)
SCANNED_PAGES = _define(
    "scanned_pages",
    About.ANSWER,
    "The PDF is partly scanned. These pages are only pictures, and were not read: {}.",
)
EMPTY_PAGES = _define(
    "empty_pages",
    About.ANSWER,
    "These pages of the PDF are blank or damaged, and gave no text: {}.",
)
NOT_TURKISH = _define(
    "not_turkish", About.SCORE, "KOZTAM was trained on Turkish, and this text is not."
)
