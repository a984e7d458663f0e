"""Tell "don't know" (DK) and no response (NR) from an attempt, in English and Spanish.

An answer is DK only when it gives up and nothing but an excuse is left in it.
"""

import re
from collections.abc import Collection
from enum import Enum, auto

from elva.dialogue.excuses import BECAUSE, EXCUSE, GUESSING, UNTAUGHT
from elva.dialogue.notes import is_note
from elva.text import words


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
_ADVERB = r"(?:(?:really|even|quite|actually|still|just|exactly|totally|too|so|very) )*"
_NEVER = r"(?:never|not|havent|didnt|dont think (?:i|ive|we|weve))(?: have)?(?: ever)?"
_GIVING_UP = re.compile(
    r"\b(?:"
    + "|".join(
        [
            r"d ?k|idk|dunno|donno|shrugs?|beats me|who knows|i give up|i got nothing",
            rf"(?:dont|do not|don|doesnt|does not|didnt|did not|not) {_ADVERB}"
            r"(?:know|remember|recall|understand|get (?:it|that|this))",
            r"i no know|no know|i dont no",
            rf"(?:cant|cannot|can not) {_ADVERB}"
            r"(?:remember|recall|think of (?:one|any\w*|it|a \w+))",
            rf"i (?:cant|cannot|can not) (?:explain|say) it|not {_ADVERB}sure|unsure",
            r"(?:no|dont have (?:a|an|any)) (?:idea|clue)|forgot(?:ten)?|i forget",
            rf"{_NEVER} (?:heard|hear|learned|learnt|learn|seen)(?: of| about)?",
            r"(?:can|could|may) (?:we|i|you) (?:please |just )?(?:skip|pass|move on|do another)",
            r"(?:lets|want to|wanna) skip|(?:go to )?(?:the )?next (?:one|word|question)",
            r"no (?:me )?(?:lo |la )?(?:se|sabo|sabia|acuerdo|recuerdo|entiendo|conozco)",
            r"nose(?= que)|no (?:estoy|toy) segur[oa]|(?:ni|no tengo(?: ni)?) idea|quien sabe",
            r"(?:se me|me|lo|la) (?:ha )?olvid(?:o|e|ado|aron)|se me fue",
            r"(?:nunca|no) (?:la |lo )?(?:he |habia )?(?:escuchado|oido|escuche|oi|aprendido)",
            r"(?:podemos|puedo) (?:saltar\w*|pasar)",
        ]
    )
    + r")\b"
)
# Single words that give up when they stand alone, but may be content inside an answer.
_PASSING = re.compile(
    r"((i|ill|yo|la|el) )?(pass|skip|next|paso|siguiente|otra)( (it|this|that|one))*"
    r"( please| por favor)?|(what|que|como|mande)"
)
_ASKING = re.compile(
    r"(whats|what (is|does|do|did|was)|que (es|significa|quiere decir))"
    r"( (an?|the|word|that|this|it|to|un|una|el|la|eso|@))*( means?| again)*"
)
# Here the child describes not knowing, as in "when you don't know something".
_ABOUT_OTHERS = re.compile(
    r"\b(you|he|she|someone|somebody|who|@) (dont|doesnt|do not|does not|didnt|cant) \w"
    r"|\b(you|he|she|someone|somebody|the @) forgot"
    r"|\b(something|someone|when|that) (i|we) (dont|never)"
    r"|\b(que|cuando) no se [a-z]|\b(because|porque) .*@|@ .*\b(because|porque)\b"
    r"|\bknow how to (do|@)|\b(know|forgot|remember) (an?|the|my|to) @"
)
_FRAME = frozenset(
    """i im ive id me my we he she it its is was am be a an the this that thats these one word words
    sentence answer meaning definition mean means meant what whats how to do does did say use make
    explain put of about in for with like well so and but or because just really actually even still
    yet before ever already have has had again anymore now right today sorry please teacher miss
    mister sir maam ok okay yeah yes no nope oops wait maybe think guess honestly exactly kind sort
    kinda at all either too thanks let see knew
    yo que es eso esa ese esta este esto la el lo un una palabra oracion significa significado
    quiere decir como de en y pero pues bueno ay ya si muy bien verdad perdon siento disculpa
    maestra maestro creo todavia tampoco ahora ahorita cual por favor
    gracias""".split()
)
# An answer may start with these and trail off ("someone who... DK"). Later, they are content.
_OPENERS = frozenset("something someone somebody when who you youre algo alguien cuando".split())
_HARMLESS = frozenset("sorry please teacher miss well so ok okay wait maestra perdon pues".split())


_NAMING = re.compile(
    r"(?<=what )(?:an? )?@(?= (?:means?|is)\b)|(?:(?<=word )|(?<=palabra )|(?<=significa )"
    r"|(?<=decir )|(?<=que es ))(?:la |el |una? )?@|^@(?= (?:i|no)\b)|(?<=about )@"
    r"|(?<=know )@(?= because)|@(?= in a sentence)|(?<=sentence with )@"
)
_IN_PASSING = re.compile(r"\b(?:(?:in|at) (?:school|class)|en (?:la )?(?:escuela|clase)|aun)\b")
_ABOUT_THE_WORD = re.compile(
    r"\b(means?|meaning|word|what \S+ is|significa|decir|palabra|que es)\b"
)
_ABOUT_ONESELF = re.compile(r" (i|im|ive|we|my|our|yo|mi|me|nos|estoy|estaba|soy|tengo)\b")


def classify(text: str, target: Collection[str] = ()) -> Reply:
    """What a transcript amounts to.

    Args:
        text: The transcript, without the examiner's words.
        target: The folded tokens of `text` that are the item's own word.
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
    phrase = " ".join(tokens).replace("thank you", "thanks")
    gives_up = _PASSING.fullmatch(core) or _ASKING.fullmatch(core.removeprefix("@ "))
    if gives_up or _gives_up(phrase) or _gives_up_with_excuse(phrase):
        return Reply.DK
    if is_note(said, target):
        return Reply.NOTE
    statement, *reasons = BECAUSE.split(phrase, maxsplit=1)
    if reasons and _gives_up(statement) and not GUESSING.search(reasons[0]):
        excuse = _ABOUT_THE_WORD.search(statement) or _ABOUT_ONESELF.match(reasons[0])
        return Reply.HEDGED_DK if excuse else Reply.HEDGED_ATTEMPT
    rest, found = _GIVING_UP.subn(" ", " ".join(words(text)))
    return Reply.HEDGED_ATTEMPT if found and len({*rest.split()} - _FRAME) <= 2 else Reply.ATTEMPT


def _gives_up(phrase: str) -> bool:
    """Whether it gives up, and says nothing else."""
    if _ABOUT_OTHERS.search(" ".join(token for token in phrase.split() if token not in _HARMLESS)):
        return False
    before, *after = _GIVING_UP.split(phrase)
    rest = {*before.split()} - _OPENERS | {*" ".join(after).split()}
    return bool(after) and rest <= _FRAME | {"@", "skip", "pass"}


def _gives_up_with_excuse(phrase: str) -> bool:
    # The word may be named ("what erosion means"), but not used ("nobody taught me to measure").
    named = _NAMING.sub(" ", phrase)
    rest = EXCUSE.sub(" ", UNTAUGHT.sub(" dk ", named))
    return "@" not in named and _gives_up(_IN_PASSING.sub(" ", BECAUSE.sub(" ", rest)))
