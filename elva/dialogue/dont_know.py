"""Tell "don't know" (DK) and no response (NR) from an attempt, in English and Spanish.

An answer is DK only when it gives up and nothing but an excuse is left in it. When something else
is left, and it is not plainly an attempt, the answer is hedged, so that a person decides.
"""

import re
from collections.abc import Collection
from enum import Enum, auto
from itertools import takewhile

from elva.dialogue.excuses import (
    ABOUT_ONESELF,
    ASIDE,
    BECAUSE,
    CIRCUMSTANCE,
    EXCUSE,
    GUESSING,
    UNTAUGHT,
)
from elva.dialogue.giving_up import DESCRIBED, FALTERING, GIVING_UP, REFLEXIVE
from elva.dialogue.notes import is_note
from elva.text import is_form_of, words
from elva.words.items import Item


class Reply(Enum):
    """What a transcript amounts to."""

    ATTEMPT = auto()
    HEDGED_ATTEMPT = auto()  # a person might call it DK
    DK = auto()
    HEDGED_DK = auto()  # a person might find an attempt in its excuse
    NR = auto()
    NOISE = auto()  # only a sound is noted, which may have covered an answer
    NOTE = auto()  # not the child's words


_NO_RESPONSE = re.compile(
    r"n ?r|no (response|answer|reply)|(sin|no) respuesta|no (respondio|contesto)|(este|pues|well) ?"
)
_SILENCE = re.compile(
    r"[\[(*<]\s*(silence|silencio|pause|pausa|blank[ _]audio|no (response|answer))\s*[\])*>]", re.I
)
_SOUND = re.compile(r"[\[(*<]\s*(music|m[uú]sica|noise|laugh\w*|cough\w*|sigh\w*)\s*[\])*>]", re.I)
# Single words that give up when they stand alone, but may be content inside an answer.
_PASSING = re.compile(
    r"((i|ill|yo|la|el) )?(pass|skip|next|paso|siguiente|otra)( (it|this|that|one))*"
    r"( please| por favor)?|(what|que|como|mande)"
)
_ASKING = re.compile(
    r"(whats|what (is|does|do|did|was)|que (es|significa|quiere decir))"
    r"( (an?|the|word|that|this|it|to|un|una|el|la|eso|@))*( means?| again)*"
)
_FUNCTION_WORDS = frozenset(
    """i im ive id me my we he she it its is was am be a an the this that thats these one ones word
    words mean means what whats how to do does did of about on in for with like well so and but or
    because cause cuz since just really even have has had too teacher miss no
    yo que es eso esa ese esta este esto la el lo un una palabra significa como de en con y pero
    porque pues ya si muy maestra""".split()
)
# What is said around giving up.
_FRAME = _FUNCTION_WORDS | frozenset(
    """sentence answer meaning definition meant actually still yet before ever already again now
    right today sorry please mister sir maam ok okay yeah yes nope nah oops ugh aw man gosh dang
    wait maybe honestly exactly totally completely kinda either thanks knew though nothing anything
    oracion significado bueno ay uy hijole chin bien verdad perdon disculpa disculpe maestro profe
    creo todavia tampoco ahora ahorita cual nada gracias""".split()
)
# An answer may start with these and trail off ("someone who... DK"). Later, they are content.
_OPENERS = frozenset("something someone somebody when who you youre algo alguien cuando".split())
_HARMLESS = frozenset("sorry please teacher miss well so ok okay wait maestra perdon pues".split())
# Too common, in giving up and in definitions, for it to matter that both have them.
_COMMON = (
    _FUNCTION_WORDS
    | _OPENERS
    | frozenset(
        """know dont not cant can didnt never at very out up get go got come want think say tell
        make another se te le al del por para mi tu mas mucho hacer""".split()
    )
)
# The word is named ("what erosion means"), and not used ("nobody taught me to measure").
_NAMED = re.compile(
    r"(?P<lead>\b(?:word|palabra|que (?:es|significa|quiere decir)|what is|whats|heard(?: of)?"
    r"|(?:learn|learned|heard|know|us|me) about|meaning of|nothing for|sentence (?:with|for)"
    r"|oracion con)) (?:la |el |una? |an? )?@"
    r"|(?<=what )(?:an? |to )?@(?= (?:means?|meant|is|was)\b)|@(?= in a sentence)"
)
# Only repeated, before or after giving up. A translation in these places is an answer.
_REPEATED = re.compile(
    r"^(?:an? |to |una? )?@(?: @){0,2}(?= (?:i|im|no|ni|is|means|es|significa|dk|idk|thats)\b)"
    r"|(?:(?<=know )|(?<=remember )|(?<=forgot )|(?<=no se ))@(?= because| porque|$)"
)
_ABOUT_THE_WORD = re.compile(r"\b(means?|meaning|word|what it is|significa|palabra|que es)\b")
_UNABLE = re.compile(r"\b(?:cant|cannot|can not|no (?:l[oa] )?puedo)(?: do\b| hacer|$)")
_GAVE_UP, _EXCUSED, _FALTERED = "!", ";", "~"  # stand for phrases, once they are recognised
_MARKS = frozenset((_GAVE_UP, _EXCUSED, _FALTERED))
_EMPTY = _FRAME | _MARKS
_FEW = 2  # words of content: so few cannot be told from an excuse


def classify(text: str, target: Collection[str] = (), defining: Item | None = None) -> Reply:
    """What a transcript amounts to.

    Args:
        text: The transcript, without the examiner's words.
        target: The folded tokens of `text` that are the item's own word.
        defining: The item, if a definition was asked for: "I'm too tired" may define `exhausted`.
    """
    said, sounds = _SOUND.subn(" ", _SILENCE.sub(" ", text))
    tokens = ["@" if token in target else token for token in words(said)]
    if re.fullmatch(r"[\s¿]*\?[\s?]*", text):
        return Reply.DK
    if not tokens and said == text and is_note(text):
        return Reply.NOTE
    if not tokens or _NO_RESPONSE.fullmatch(" ".join(tokens)):
        return Reply.NOISE if sounds else Reply.NR
    core = " ".join(token for token in tokens if token not in _HARMLESS)
    phrase = " ".join(_NAMED.sub(r"\g<lead> it", " ".join(tokens)).split())
    if not _translates(target, defining):
        phrase = _REPEATED.sub("it", phrase)
    asks = _PASSING.fullmatch(core) or _ASKING.fullmatch(core.removeprefix("@ "))
    marked = [_GAVE_UP] if asks else _mark(phrase)
    echoes = not _MARKS.isdisjoint(marked) and _echoes(tokens, defining)
    if _GAVE_UP in marked:
        reply = _weigh_giving_up(marked, echoes)
    elif echoes and not ABOUT_ONESELF.search(phrase):  # "it's too hard", for `impossible`
        reply = Reply.ATTEMPT
    else:
        reply = _weigh_rest(marked, echoes)
    if reply is not Reply.DK and is_note(said, target):
        return Reply.NOTE
    rest, found = GIVING_UP.subn(" ", " ".join(words(text)))
    if reply is Reply.ATTEMPT and found and len({*rest.split()} - _FRAME) <= _FEW:
        return Reply.HEDGED_ATTEMPT
    return reply


def _translates(target: Collection[str], item: Item | None) -> bool:
    own = words(f"{item.word} {item.base}") if item else []
    return bool(own) and not all(any(is_form_of(t, word) for word in own) for t in target)


def _echoes(tokens: list[str], item: Item | None) -> bool:
    """Whether one of the tokens is also in a right answer to the item."""
    said, unable = {*tokens} - _COMMON, _UNABLE.search(" ".join(tokens))
    if not (item and (said or unable)):
        return False
    samples = (*item.samples, *item.written)
    right = (sample.text for sample in samples if sample.task == "definition" and sample.score)
    meaning = {*words(" ".join((*item.definitions, *item.spanish, *right)))}
    if unable and meaning & {"cant", "cannot", "able"}:
        return True
    return any(is_form_of(token, word) for word in meaning - _COMMON for token in said)


def _mark(phrase: str) -> list[str]:
    """The tokens, with a mark in the place of each phrase that attempts nothing."""
    phrase = REFLEXIVE.sub("described", DESCRIBED.sub("described", phrase))
    phrase = EXCUSE.sub(_EXCUSED, UNTAUGHT.sub(f"{_GAVE_UP} {_EXCUSED}", phrase))
    phrase = GIVING_UP.sub(_GAVE_UP, phrase)
    if _EXCUSED in phrase:
        phrase = CIRCUMSTANCE.sub("", phrase)
    return FALTERING.sub(_FALTERED, phrase).split()


def _content(marked: list[str]) -> list[str]:
    return [token for token in ASIDE.sub("", " ".join(marked)).split() if token not in _EMPTY]


def _weigh_giving_up(marked: list[str], echoes: bool) -> Reply:
    at = marked.index(_GAVE_UP)
    before = [token for token in _content(marked[:at]) if token not in _OPENERS]
    content = before + _content(marked[at:])
    if not content:
        return Reply.HEDGED_ATTEMPT if echoes else Reply.DK
    if {*content} == {"@"} and content == before:  # starts with the word, and trails off
        return Reply.HEDGED_DK
    remarks = _remarks(marked)
    if "@" in content or any(map(_guesses, remarks)):
        few = sum(token not in _OPENERS for token in content) <= _FEW
        return Reply.HEDGED_ATTEMPT if few else Reply.ATTEMPT
    about_the_word = bool(_ABOUT_THE_WORD.search(" ".join(marked)))
    if not (echoes or before) and all(_is_excuse(remark, about_the_word) for remark in remarks):
        return Reply.HEDGED_DK
    return Reply.HEDGED_ATTEMPT


def _weigh_rest(marked: list[str], echoes: bool) -> Reply:
    """What an answer that never plainly gives up amounts to."""
    if _MARKS.isdisjoint(marked):
        return Reply.ATTEMPT
    content = _content(marked)
    if _EXCUSED in marked and len(content) <= _FEW:
        return Reply.HEDGED_ATTEMPT if content or echoes else Reply.HEDGED_DK
    tries = "@" in content or any(map(_guesses, _remarks(marked)))
    return Reply.ATTEMPT if tries else Reply.HEDGED_ATTEMPT


def _remarks(marked: list[str]) -> list[str]:
    """The stretches that say something unrecognised. Faltering starts one: "I can't read"."""
    stretches = re.split(f"[{_GAVE_UP}{_EXCUSED}]|(?={_FALTERED})", " ".join(marked))
    return [stretch.strip() for stretch in stretches if _content(stretch.split())]


def _guesses(remark: str) -> bool:
    """Whether it leads into an answer that is not about the child."""
    lead = GUESSING.search(remark)
    if not lead or remark.startswith(_FALTERED) or ABOUT_ONESELF.match(remark, lead.end() + 1):
        return False
    return bool(_content(remark[lead.end() :].split()))


def _is_excuse(remark: str, about_the_word: bool) -> bool:
    """Whether it starts about the child, or says why the word is not known."""
    opening = " ".join(takewhile(_EMPTY.__contains__, remark.split()))
    person = ABOUT_ONESELF.search(remark)
    return (
        remark.startswith(_FALTERED)
        or bool(person and person.start() <= len(opening) + 1)
        or (about_the_word and bool(BECAUSE.search(opening)))
    )
