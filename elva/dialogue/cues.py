"""What a sentence is doing, from single words in it. It need not fit any phrasing."""

import re
from collections.abc import Sequence

from elva.dialogue.prompts import likeness

# Words that any test is run with. What is left of a sentence without them is its subject.
PATTER = frozenset(
    """a about again ahead all almost already alright also am an and another answer any anything
    are as ask at back be because before best big both buddy but by called came can cant card come
    comes coming could dear define definition describe did didnt do does doing done dont down easy
    else even ever example explain far few final finally fine finished first for from full get give
    go goes going gonna got gotta guess had hard has have hear heard hello help her here heres hey
    hi him his honey how i id idea ideas if ill im in inside into is it its ive just keep kind know
    last later let lets like list listen little look made make many may maybe me mean meaning means
    might more move moving much my need new next no not now number of off ok okay on once one ones
    only onto or other our out over own please put question ready really remember repeat right rush
    said same say saying says second see sentence sentences share should show so some somebody
    someone something sorry start still sure sweetie take talk talking tell term than that thats
    the their them then there theres these they thing things think thinking third this those three
    through time to today too tough tricky try turn two understand up us use used uses using very
    want wanna was way we well were weve what whatever whats when where which who whole why will
    with word words work working worries worry would write yeah yep yes yet you youd youll your
    youre youve amazing awesome beautiful brilliant cool excellent fantastic good great interesting
    job love lovely nice perfect super terrific thank thanks wonderful wow
    ahora algo alguna aqui asi bien buen buena bueno como con conoces crees cual cuentame dame de
    decir decirme del di dices dila dime ejemplo el en entonces es esa escucha escuchado ese eso
    esta estas este esto excelente explica explicame favor frase genial gracias hacer has haz hola
    idea ingles intenta intentalo la las le listo lista lo los mas mi misma muy nueva oracion otra
    otro palabra palabras para perfecto podrias pon ponla por prueba puedes que quiere quiero sabes
    se si significa significado sigue siguiente sobre su tal te tiempo tu tus ultima un una usa
    usala usando usar usarla vale vamos ver vez y ya""".split()
)
_PRAISING = re.compile(
    r"\b(good|great|nice|nicely|lovely|love|liked?|perfect|excellent|awesome|wonderful|fantastic"
    r"|beautiful|brilliant|amazing|terrific|super|cool|interesting|clever|creative|wow|thanks?"
    r"|well done|what an?|that was|thats|you used|bien|buena?|gracias|genial|excelente|perfect[oa]"
    r"|bonita|me gust[aoó])\b"
)
_REQUEST = re.compile(
    r"\b(tell|give|make|put|say|show|explain|describe"
    r"|(?<!good )(?<!nice )(?<!great )(?<!how you )use(?! of)"
    r"|define|(?<!good )(?<!nice )try|think|need|want|id|would|can you|could you|please|lets|now"
    r"|next|time|turn|how about|what about|whats|what (is|does|do|are)|do you|have you|dime|dame"
    r"|di|haz|pon\w*|usa\w*|explica\w*|cuenta\w*|inventa|intenta|quiero|puedes|ahora|siguiente"
    r"|vamos|favor|(in|into|and) a sentence(?<!used @ in a sentence)|que (es|significa|quiere))\b"
)
_SENTENCE = re.compile(
    r"\b(?<!\bno )(?<!not a )([sc]ent[ae]n(ce|se|ts|t)|an? sentences|oracion|frase|enunciado)\b"
)
_USE = re.compile(
    r"\b(?<!good )(?<!nice )(?<!great )(?<!people )(?<!\bwe )(?<!they )"
    r"(us(e|ing)|usa(r|ndo|rias)?(l[ao])?|utiliza\w*)\b"
    r"(?! (of|your|tus)\b)|@ in it\b|\bin action\b"
    r"|\b(say|tell|make|something|di|dime|algo)\b.* (with|has|uses|includes|con)"
    r" (the word |la palabra )?(@|it\b|(that|this|the|the same|esa) (word|palabra))"
)
_USE_IT = re.compile(r"\b(us(e|ing)|usa\w*) (the word |la palabra )?(@|it\b|th(at|is) word)")
_MEANING = re.compile(
    r"\b((?<!what you )mean|means|meaning|meant|defin\w+|explain|describe"
    r"|own words|significa\w*|quiere decir"
    r"|explica\w*)\b"
)
_ABOUT_USE = re.compile(
    r"\b(examples?|a (\w+ )?story|make (\w+ )?up|phrase|ejemplo|sentences|oraciones|frases)\b"
)
_ABOUT_MEANING = re.compile(
    r"\b(whats|what (is|are|does|kind)|who is|know|heard|understand|tell me about|que es|conoces"
    r"|sabes|escuchado)\b|\bwhat\b.*\b(is|are)$"
)
_TELLING = re.compile(
    r"^(?!.*\b(what|que|if)\b).*((@|\bit|\bthat) (means|significa)|of @ is) \w"
    r"|^(\w+ )?you (really|sure|do|clearly) (know|understand) what @ (means|is)$"
)
_POINTING = re.compile(r"\b(it|that|same|esa|eso|misma|(usa|usar|pon|poner|di)l[ao])\b")
_PROBING = re.compile(
    r"\b(more|else|go on|keep going|why|again|louder|repeat|mas|por que|otra vez|repite)\b"
)
_UNFINISHED = re.compile(
    r"\b(with|does|is|about|for|of|use|using|the|an?|the word|has|uses|to"
    r"|define|con|palabra|es|usa|de|la|una?)$"
)
_MOVING_ON = re.compile(r"\b(now|this time|your turn|next|ahora)\b|^(\w+ )?(and|then|y)\b")
_OPENING = re.compile(
    r"((an?|the|to|i|think|so|and|for|ok|okay|well|now|next|one|number \w+|una?|el|la|creo|que) )*"
    r"@($| (i think )?(is|are|its|thats|es|like|when|whats?)\b)"
)
_DEFINING = re.compile(
    r"@ (\w+ ){0,2}(means?|significa|quiere decir)\b|\bword (is )?@|\bwhat\b.*@"
    r"|\b(meaning|definition) of @"
)
_NAMING_LAST = re.compile(r"\b(thats|that is|its called|is called|eso es|se llama) (an? |una? )?@$")
_IN_GENERAL = re.compile(r"^[^@]*\b(words|they|them|palabras)\b(?<!own words)(?<!your words)[^@]*$")
_TO_A_CHILD = frozenset("you your youre youve lets we were tu te vamos puedes".split())
_SMALL_TALK = frozenset(
    """yes yeah yep yup ok okay alright sure bye goodbye hi hello thanks thank you youre welcome
    i im am do ready good fine huh what sorry wait teacher miss si vale gracias adios hola listo
    lista bien""".split()
)


def task_of(phrase: str) -> tuple[str, bool]:
    """The task that `phrase` speaks of, if any, and whether that is beyond doubt.

    Here and below, a phrase is a sentence's folded words, with `@` for the list word in it.
    """
    if _SENTENCE.search(phrase):
        return "sentence", True
    use, meaning = _USE.search(phrase), _MEANING.search(phrase)
    if _IN_GENERAL.search(phrase) and not points_back(phrase):
        return "", False
    if use and meaning:  # "Now that you know what it means, use it"
        return "sentence" if use.start() > meaning.start() else "definition", False
    if meaning:
        return "definition", True
    if use:
        return "sentence", bool(_USE_IT.search(phrase))
    if _ABOUT_USE.search(phrase) or _may_be_misheard(phrase):
        return "sentence", False
    return "definition" if _ABOUT_MEANING.search(phrase) else "", False


def _may_be_misheard(phrase: str) -> bool:
    """Whether `phrase` ends in something like "a sentence"."""
    last = re.search(r"\b(?:a|the|in|and) ([sc]\w{4,})( please)?$", phrase)
    if re.search(r"\b(en|y) una \w+cion$", phrase):
        return True
    return last is not None and last[1] not in PATTER and likeness(last[1], "sentence") >= 55


def asks(phrase: str, question_mark: bool) -> bool:
    """Whether an examiner who says `phrase` wants something, and is not praising or telling."""
    if question_mark:
        return True
    if _TELLING.search(phrase):
        return False
    return bool(_REQUEST.search(phrase)) or (bool(task_of(phrase)[0]) and not praises(phrase))


def requests(phrase: str) -> bool:
    """Whether `phrase` has the words of a request, and does not give a meaning."""
    return bool(_REQUEST.search(phrase)) and not _TELLING.search(phrase)


def praises(phrase: str) -> bool:
    """Whether `phrase` has a word of approval."""
    return bool(_PRAISING.search(phrase))


def points_back(phrase: str) -> bool:
    """Whether `phrase` speaks of a word already named."""
    return bool(_POINTING.search(phrase))


def probes(phrase: str) -> bool:
    """Whether `phrase` asks for more of the same answer."""
    return bool(_PROBING.search(phrase))


def moves_on(phrase: str) -> bool:
    """Whether `phrase` turns to something new."""
    return bool(_MOVING_ON.search(phrase))


def opens_with_word(phrase: str) -> bool:
    """Whether `phrase` is the word alone, or begins to say what it is."""
    return bool(_OPENING.match(phrase))


def defines(phrase: str) -> bool:
    """Whether a child who says `phrase` names the word so as to give its meaning."""
    return opens_with_word(phrase) or bool(_DEFINING.search(phrase)) or names_last(phrase)


def names_last(phrase: str) -> bool:
    """Whether `phrase` ends by saying which word has just been described."""
    return bool(_NAMING_LAST.search(phrase))


def is_unfinished(phrase: str) -> bool:
    """Whether `phrase` stops where a word must follow."""
    return bool(_UNFINISHED.search(phrase))


def is_patter(tokens: Sequence[str]) -> bool:
    """Whether `tokens` are mostly the talk that runs a test, and address or praise a child."""
    mostly = sum(token in PATTER or token == "@" for token in tokens) >= 0.75 * len(tokens)
    return mostly and (not _TO_A_CHILD.isdisjoint(tokens) or praises(" ".join(tokens)))


def is_small_talk(tokens: Sequence[str]) -> bool:
    """Whether `tokens` only agree, greet or echo the word."""
    return all(token in _SMALL_TALK or token == "@" for token in tokens)
