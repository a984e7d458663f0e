"""Recognise what an examiner says: questions about an item, and praise."""

import functools
import re
from collections.abc import Collection
from dataclasses import dataclass

from rapidfuzz import fuzz

from elva.text import fold, is_form_of, words

_GAP = r"[\s,.:;!?¿¡\"“”…-]+"
_W = r"(?P<word>[\w'’]+(?:[\s-][\w'’]+){0,2}?)"
_LAST_W = r"(?P<word>[\w'’]+(?:[\s-][\w'’]+){0,2}?)[\"”]?(?=\s*(?:[,.?!]|$))"
_THE_WORD = "(?:the word )?(?:to )?"
_ASK = "(?:(?:can|could|would|will) you (?:please )?|please |i want you to |try to )?"
_SENTENCE = "(?:a|an|one|the|your own) (?:complete |full |good )?sentences?"
_PATTERNS = (
    (
        "sentence",
        rf"(?:how (?:do|would|can) you )?{_ASK}(?:use|put|say) {_THE_WORD}{_W} in {_SENTENCE}",
    ),
    (
        "sentence",
        rf"{_ASK}(?:make|say|give|tell|think of)(?: me| up)? {_SENTENCE} "
        rf"(?:with|using|that uses|that has|for|about) {_THE_WORD}{_LAST_W}(?: in it)?",
    ),
    ("sentence", rf"{_ASK}(?:make|say|give|tell)(?: me| up)? {_SENTENCE}(?=\s*(?:[.?!]|$))"),
    ("sentence", rf"(?:usa|use|pon) (?:la palabra )?{_W} en una (?:oraci[oó]n|frase)"),
    ("definition", rf"what (?:does|do) it mean (?:to be|to|when something is) {_LAST_W}"),
    ("definition", rf"what (?:does|do|did|is)(?: you think)? {_THE_WORD}{_W} means?(?: to you)?"),
    # The last word of a question fades, and is misheard: "What does erupt me?"
    ("definition", rf"what does {_THE_WORD}{_W} (?:m[ei]\w{{0,2}}|main|meaning)(?=\?)"),
    (
        "definition",
        rf"(?:{_ASK}(?:tell me|explain)|do you know) what {_THE_WORD}{_W} (?:means?|is)\b",
    ),
    (
        "definition",
        rf"(?:what(?: is|['’]s)|{_ASK}(?:tell|give) me) the (?:meaning|definition) of "
        rf"{_THE_WORD}{_LAST_W}",
    ),
    ("definition", rf"{_ASK}(?:define|explain) {_THE_WORD}{_LAST_W}"),
    ("definition", rf"qu[eé] (?:significa|quiere decir) (?:la palabra )?{_LAST_W}"),
    ("definition", r"does it mean(?=\?)"),  # a pause cut off the "what"
    ("bare", rf"what(?: is|['’]s) (?:an? )?{_LAST_W}"),
    ("word", rf"(?:(?:the|your|our) )?(?:next |first |last |new )?word is (?:to )?{_LAST_W}"),
    ("word", rf"(?:the )?(?:next|first|last) (?:one|word)(?: is)? (?:to )?{_LAST_W}"),
)
_LEAD = (
    rf"(?:(?:okay|ok|alright|all right|now|next|and|so|then|again|um|uh|ahora|number \w+"
    rf"|one more time|let['’]?s try (?:again|another one)|listen){_GAP})*"
)
_COMPILED = [
    (kind, re.compile(rf"(?<!\w){_LEAD}{pattern.replace(' ', _GAP)}(?!\w)[\"”?.!,]*", re.I))
    for kind, pattern in _PATTERNS
]
_PRAISE = (
    r"(?:(?:very |really )?(?:good|great|nice)(?: job| work| try| answer| one| thinking)?|well done"
    r"|excellent|awesome|perfect|wonderful|thank you|thanks|okay|ok|alright|all right|muy bien"
    r"|buen trabajo|gracias|that['’]?s (?:okay|ok|fine|right|all right|alright)"
    r"|no problem|take your time"
    r"|anything else|tell me more|(?:let['’]?s )?(?:move on|keep going|try another one)"
    r"|we(?: are|['’]re) (?:all )?(?:done|finished)|all done|next one)"
)
_ONLY_PRAISE = re.compile(rf"\W*(?:{_PRAISE}\W*)+", re.I)
_CLOSING_PRAISE = re.compile(rf"(?<=[.?!])\s+(?:{_PRAISE}(?:[,.!?]+\s*|$))+$", re.I)
# "I don't know what erupt means" and "I can't explain it" hold a question's words, and ask nothing.
_BEFORE_A_CHILDS_ECHO = re.compile(
    r"(know|forgot|remember|sure|s[eé])\W*$"
    r"|(n['’]t|\b(cant|didnt|cannot|not|never|how to|told (me|us)|taught (me|us)))\s+$",
    re.I,
)
_PRONOUNS = ("it", "that", "this", "that word", "this word", "the word", "word", "the same word")
_SOUNDS = {
    "ph": "f",
    "wr": "r",
    "(?<=[pkfsx])ed$": "t",
    "[ts]ion": "jn",
    "[cs]h|d?g(?=[eiy])": "j",
    "c(?=[eiy])|z": "s",
    "[cq]": "k",
    "(?<=[aeiou])r(?![aeiouy])": "",
}


@dataclass(frozen=True)
class Prompt:
    """A question at `start:end` of a text.

    `kind` is a task, `word` (it only announces the word), or `bare` ("What is X?", which children
    say too). `heard` is the word as transcribed, and is empty for "it".
    """

    kind: str
    heard: str
    start: int
    end: int


def find_prompts(text: str) -> list[Prompt]:
    """The questions in a text, in order."""
    found: list[Prompt] = []
    for kind, pattern in _COMPILED:
        for match in pattern.finditer(text):
            quoted = _BEFORE_A_CHILDS_ECHO.search(text[: match.start()])
            overlaps = any(match.start() < p.end and p.start < match.end() for p in found)
            if not quoted and not overlaps and (kind != "bare" or not words(text[: match.start()])):
                heard = " ".join(words(match.groupdict().get("word") or ""))
                found.append(Prompt(kind, "" if heard in _PRONOUNS else heard, *match.span()))
    return sorted(found, key=lambda prompt: prompt.start)


def match_word(heard: str, known: Collection[str]) -> tuple[str | None, bool]:
    """The known word that was meant, and whether it was heard plainly."""
    bare = re.sub(r"^(an?|the|to) ", "", heard)
    for word in known:
        if " ".join(words(word)) in (heard, bare):
            return word, True
    if forms := [word for word in known if " " not in bare and is_form_of(bare, fold(word))]:
        return max(forms, key=len), len(forms) == 1
    best = max(known, key=lambda word: likeness(heard, word), default=None)
    return (best if best and likeness(heard, best) >= 66 else None), False


def likeness(heard: str, word: str) -> float:
    """How like `word` the words `heard` are, from 0 to 100, by spelling and by sound."""
    return max(
        (fuzz.ratio(h.replace(" ", ""), fold(word)) + fuzz.ratio(_sound(h), _sound(word))) / 2
        for h in (heard, re.sub(r"^(an?|the|to) ", "", heard))
    )


@functools.lru_cache(maxsize=4096)
def _sound(text: str) -> str:
    """A rough spelling by sound, so that "a rupt" is near "erupt"."""
    text = fold(text).replace(" ", "")
    for spelling, sound in _SOUNDS.items():
        text = re.sub(spelling, sound, text)
    return re.sub(r"(.)\1+", r"\1", re.sub("[aeiouyw]+", "a", text))


def is_praise(text: str) -> bool:
    """Whether `text` is only an examiner's praise or patter."""
    return len(text) < 200 and bool(_ONLY_PRAISE.fullmatch(text))


def without_closing_praise(text: str) -> str:
    """`text` without the sentences of praise at its end."""
    return _CLOSING_PRAISE.sub("", text)
