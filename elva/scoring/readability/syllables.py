"""Count a word's syllables from its spelling."""

import functools
import re

from elva.scoring.readability.lexicon import lower
from elva.text import fold

_CONSONANT = "[^aeiouy]"
# Each match is a vowel that is written and not said.
_SILENT = re.compile(
    "|".join(
        (
            rf"(?<={_CONSONANT})(?<![^aeiouylrw]l)(?<![tc]r)e$",  # make, but not table or metre
            rf"(?<={_CONSONANT})(?<![cgsxz])(?<![cs]h)(?<![^aeiouylrw]l)(?<![tc]r)es$",  # makes
            rf"(?<={_CONSONANT})(?<![td])(?<![^aeiouylrw]l)(?<![cd]r)ed$",  # baked
            r"(?<=[aeiou][gq]|n[g]|[sr]q)ue[sd]?$",  # league, tongue
            r"(?<=[aeiouy][^aeiouy]|[nrd][cgsv])e(?=ly$|ful|less|ness|ments?$|ty$|wh|work|land)",
            r"(?<=^som)e(?=[^aeiouyr])|(?<=^ev)e(?=ning)|(?<=^ther)e(?=fo|by)|(?<=^ev)e(?=ry.)|(?<=^bus)i(?=ness)",
            r"(?<=^hom|^lif|^fir|^saf|^tim|^sid|^bas|^for)e(?=[^aeiouydsrln]..)",
            r"(?<=^hous|^hors)e(?=[^aeiouyds]..)|(?<=ic)a(?=lly$)",
        )
    )
)
# Each match is a syllable that has no run of vowels to itself.
_EXTRA = re.compile(
    "|".join(
        (
            r"(?<![ctsgx])(?<!ll)(?<!sh)(?<![aiou]n)(?<!hav)i(?=o)",  # lion, but not nation
            r"(?<![ctsg])(?<!ll)i(?=a(?!ge))|(?<=[ctg])i(?=at)|(?<=^g)i(?=ant)|i(?=u)",  # piano
            r"(?<![gq])u(?=a|o|en|el\b|et|in\b|id(?!e))",  # usual, fluent
            r"[aeiouy](?=ings?$)|(?<=[aeiou])y(?=[aiou]|e(?![sd]?$|b|l))",  # going, player
            r"(?<=[aeiou].)i(?=ers?$|est$)|(?<=[aeiou]..)i(?=ers?$|est$)",  # easier
            r"(?<=qu|.d|oc|ar|nx)i(?=et)|(?<=sc|.r|.d|cl|al)(?<!fr)i(?=en[tc])|(?<=^sc)i(?=en)",
            r"(?<=[aeiou][rdn])e(?=a(s|n|ns)?$)|(?<=cr)e(?=at(?!u))|(?<=^r)e(?=ali|act)",
            r"(?<=[dtmlrgh])e(?=o(?!u))|(?<=s)e(?=um)|(?<=p)o(?=e[mt])|(?<=th)e(?=at[er])",
            r"(?<=[aeiouy]s|th)m(?=s?$)|(?<=[^aeiouy])n't$|(?<=[sxz])'s$|(?<=[cs]h)'s$",
            r"(?<=an|er)y(?=one)|(?<=^m)ay(?=be$)|(?<=^el)e(?=ment)|^o(?='c)",
        )
    )
)


@functools.lru_cache(maxsize=50_000)
def english_syllables(word: str) -> int:
    """Runs of vowels, less the silent ones, and more for those that are said apart."""
    return max(1, sum(map(_english_part, re.findall(r"[a-z]+(?:'[a-z]+)?", fold(word)))))


def _english_part(word: str) -> int:
    if word in ("mr", "mrs", "dr"):
        return 2
    stem = word.partition("'")[0]
    said = len(re.findall("[aeiouy]+", stem)) - len(_SILENT.findall(stem))
    return max(1, said + len(_EXTRA.findall(word)))


def turkish_syllables(word: str) -> int:
    """Every Turkish syllable has exactly one vowel."""
    return max(1, len(re.findall("[aeıioöuüâîû]", lower(word, "tr"))))
