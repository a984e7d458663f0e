"""Plain-word views of an answer, so that how it was typed never changes how it is judged."""

import functools
import re
import unicodedata

_FILLER = re.compile(r"u+h*m+|u+h+|h+m+|m{2,}|m+h+m+|e+h+m*|e+m{2,}|e+r+m*|a+h+m*|a{2,}m*|o+h+|huh")
_NEGATED = "do does did ca wo is are was were could would should have has had ai"
_CONTRACTIONS = {f"{stem}nt": f"{stem}n't" for stem in _NEGATED.split()} | {
    word.replace("'", ""): word
    for word in "i'm i've you're you've you'll they're that's there's what's he's she's "
    "it's".split()
}

_ENGLISH = frozenset(
    """the an is are was were be it its i im you your youre she they we my his her our that this
    to of in on at for with and or but when if like means not do dont can cant has have who what
    how something someone somebody very go get make near far car star hero superhero
    volcano lava into also too two idea area extra data radio video piano photo zoo""".split()
)
_SPANISH = frozenset(
    """el la los las un una unos es esta estas estan estoy soy eres era que de del al en y o con
    por para cuando como algo alguien muy mi mis tu te se su sus yo lo le si porque mucho mas hace
    haces hacer tiene tienes tengo puede puedes cosas gente bien mal grande fuerte ser ir ver
    mama papa voy aprender imposible heroe volcan nadie donde quien""".split()
)
_SPANISH_SHAPE = re.compile(
    r"(cion(es)?|dad|mente|[aei]ndo|[^aeo]ar|[^aeh]ir|[^aeo][ao]s?|[ai]rse)$"
)
_ENGLISH_SHAPE = re.compile(r"th|sh|w|k|ee|oo|ou|ss|tt|tion|^s[pct]|(ing|[tdgphfy])s?(?<!dad)$")


def fold(text: str) -> str:
    """`text` in lower case, without accents or invisible characters."""
    decomposed = unicodedata.normalize("NFKD", text.replace("´", "'").casefold())
    return "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))


def words(text: str) -> list[str]:
    """The folded words of `text`, without punctuation or fillers; `don't` becomes `dont`."""
    folded = re.sub(r"['’‘`ʼ]", "", fold(text))
    # An export that lost its encoding leaves `ni?o` for `niño`.
    folded = re.sub(r"(?<=[aeiou])[?\ufffd](?=[aeiou](?:s|r|ra|res|na|do|ndo|n)?\b)", "n", folded)
    return [word for word in re.findall(r"[^\W_]+", folded) if not _FILLER.fullmatch(word)]


@functools.lru_cache(maxsize=4096)
def canonical(text: str) -> str:
    """`text` as encoders read it, with contractions spelt as they were in pretraining."""
    return " ".join(_CONTRACTIONS.get(word, word) for word in words(text))


def headword(text: str) -> str:
    """The word `text` as results name it: lower case, without `to`."""
    spaced = " ".join(unicodedata.normalize("NFC", text).lower().replace("_", " ").split())
    return spaced.removeprefix("to ")


def is_form_of(token: str, word: str) -> bool:
    """Whether a folded token inflects or derives from `word`: `measuring`, `erupcion`."""
    if len(word) <= 4:
        stem = re.escape(word.removesuffix("e")) + ("e?" if word.endswith("e") else f"{word[-1]}?")
        return bool(re.fullmatch(f"(super)?{stem}(s|es|ed|ing|er|est|ic|ly)?", token))
    return token.startswith(word[: max(4, len(word) - (1 if len(word) < 7 else 3))])


def answer_language(text: str) -> tuple[str, bool]:
    """`en` or `es`, and whether the answer `text` plainly mixes the two."""
    tokens = words(text)
    english = sum(token in _ENGLISH for token in tokens)
    spanish = sum(token in _SPANISH for token in tokens)
    others = [t for t in tokens if t not in _ENGLISH and t not in _SPANISH]
    lean = sum(bool(_SPANISH_SHAPE.search(t)) - bool(_ENGLISH_SHAPE.search(t)) for t in others)
    lean -= tokens[:1] == ["a"]  # Spanish has the word too, but seldom starts with it
    return "es" if spanish - english + lean / 2 > 0 else "en", min(english, spanish) >= 2
