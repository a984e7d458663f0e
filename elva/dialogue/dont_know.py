"""Tell "don't know" (DK) and no response (NR) from an attempt, in English and Spanish.

An answer is DK only when it gives up and nothing else is left in it. When in doubt it is scored.
"""

import re
from collections.abc import Collection

from elva.text import words

_NO_RESPONSE = re.compile(
    r"n ?r|no (response|answer|reply)|(sin|no) respuesta|no (respondio|contesto)|(este|pues|well) ?"
)
_STAGE_NOTE = re.compile(
    r"[\[(*<]\s*(silence|silencio|pause|pausa|blank[ _]audio|no (response|answer)|music|m[uú]sica"
    r"|noise|laugh\w*|cough\w*|sigh\w*)\s*[\])*>]",
    re.IGNORECASE,
)
_UNHEARD = re.compile(
    r"(inaudible|unintelligible|ininteligible|unclear|absent|ausente|not asked|x{3,})"
)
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


def classify(text: str, target: Collection[str] = ()) -> str:
    """`DK`, `NR`, `unheard` (a transcriber's note) or `attempt`.

    `target` holds the folded tokens of `text` that are the item's own word.
    """
    tokens = ["@" if token in target else token for token in words(_STAGE_NOTE.sub(" ", text))]
    if re.fullmatch(r"\s*[-–—_/]+\s*", text):  # in a sheet, a dash often means "not asked"
        return "unheard"
    if not tokens:
        return "DK" if re.fullmatch(r"[\s¿]*\?[\s?]*", text) else "NR"
    if _NO_RESPONSE.fullmatch(" ".join(tokens)):
        return "NR"
    core = " ".join(token for token in tokens if token not in _HARMLESS)
    if _UNHEARD.fullmatch(core):
        return "unheard"
    if _PASSING.fullmatch(core) or _ASKING.fullmatch(core.removeprefix("@ ")):
        return "DK"
    if _ABOUT_OTHERS.search(core):
        return "attempt"
    before, *after = _GIVING_UP.split(" ".join(tokens).replace("thank you", "thanks"))
    rest = {*before.split()} - _OPENERS | {*" ".join(after).split()}
    return "DK" if after and rest <= _FRAME | {"@", "skip", "pass"} else "attempt"


def is_hedged(text: str) -> bool:
    """Whether a short attempt also gives up, so that a person might call it DK."""
    rest, found = _GIVING_UP.subn(" ", " ".join(words(text)))
    return bool(found) and len({*rest.split()} - _FRAME) <= 2
