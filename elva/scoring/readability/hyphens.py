"""Join the words that were broken at line ends, and keep true compounds."""

import re

from elva.scoring.readability import lexicon
from elva.scoring.readability.lexicon import WORD, lower

_HYPHEN = "[-\u2010\u2011¬]"
_LETTERS = re.compile(rf"{WORD}(?:-{WORD})*")
_SUSPENDED = ("and", "or", "to", "ve", "veya", "ya")  # as in "two- and three-syllable words"


def without_soft_hyphens(text: str) -> str:
    return re.sub(r"\u00ad-?\s*\n\s*|\u00ad ?", "", text.replace("-\u00ad", "-"))


def rejoined(text: str, language: str) -> str:
    """`text` with each broken word whole on one line."""
    if language == "tr":  # a name breaks at its apostrophe, with or without a hyphen
        text = re.sub(r"(?<=\w['’])-?[ \t]*\n\s*(?=(?:[dt][ae]n?|[ny]?[aeıiuü]n?)\b)", "", text)
    text = re.sub(r"(?<=\w—)\n(?=[a-zçğıöşü])", "", text)
    # Pasting often turns a line's end into a space. Turkish also sets asides -like this- apart.
    has_asides = re.search(r"\s-[^\W\d_]", text)
    gap = r"[ \t]*\n\s*" if has_asides else r"\s+"
    broken = re.compile(rf"(?<![^\W\d_]){WORD}(?:{_HYPHEN}{gap}{WORD})+")
    if not broken.search(text):
        return text
    elsewhere = set(_LETTERS.findall(lower(broken.sub(" ", text), language)))

    # One such word may be a compound with a stray space. Several show a pasted page, and so does
    # one with a part that is no word.
    spaced = [found for found in broken.findall(text) if "\n" not in found]
    sure = {found for found in spaced if _is_one_word(lower(found, language), language)}
    pieces = {part for found in sure for part in re.findall(WORD, lower(found, language))}
    is_pasted = len(sure) > 1 or (language == "en" and not all(map(lexicon.is_english, pieces)))

    def mend(match: re.Match[str]) -> str:
        parts = re.findall(WORD, match[0])
        folded = [lower(part, language) for part in parts]
        if "\n" not in match[0] and (match[0] not in sure or not is_pasted):
            return match[0]
        if any(b[0].isupper() and not a.isupper() for a, b in zip(parts, parts[1:], strict=False)):
            return "-".join(parts)
        in_chain = "-" in (
            text[match.start() - 1 : match.start()],
            text[match.end() : match.end() + 1],
        )
        return ("-" if _is_compound(folded, elsewhere, in_chain, language) else "").join(parts)

    return broken.sub(mend, text)


def _is_one_word(spaced: str, language: str) -> bool:
    """Without a line's end to show it, a hyphen and a space may be a dash."""
    parts = re.findall(WORD, spaced)
    if parts[-1] in _SUSPENDED:
        return False
    if language == "tr":
        return lexicon.likelihood("".join(parts)) > sum(map(lexicon.likelihood, parts))
    return lexicon.is_english("".join(parts))


def _is_compound(parts: list[str], elsewhere: set[str], in_chain: bool, language: str) -> bool:
    whole = "".join(parts)
    if "-".join(parts) in elsewhere or whole in elsewhere:
        return "-".join(parts) in elsewhere
    if language == "tr":
        are_words = all(len(part) > 3 and lexicon.is_common(part) for part in parts)
        return are_words and lexicon.likelihood(whole) < sum(map(lexicon.likelihood, parts))
    if lexicon.is_english(whole) or not all(map(lexicon.is_english, parts)):
        return False
    return in_chain or len(parts[-1]) > 2 or parts[-1] in ("up", "in", "on", "by", "to")
