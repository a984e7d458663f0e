"""Give a text in capitals its ordinary case. The encoders read capitals as rare words."""

import functools
import itertools
import re

from elva.scoring.readability import lexicon
from elva.scoring.readability.lexicon import WORD, capitalised, lower

_WORD = re.compile(rf"{WORD}(?:['’]{WORD})*")
_LEAST_WORDS = 8
_LEAST_RUN = 15  # words. A title or a shout in ordinary prose is shorter, and is left alone
_MOST_UNDOTTED = 6
_TITLES = frozenset("mr mrs ms dr st prof doç".split())
_SAYING = frozenset(
    "said says asked asks cried shouted called replied answered exclaimed thought "
    "dedi dedim dediler der demiş demişler deyince diye diyor diyerek".split()
)
_AFTER_A_SUBJECT = frozenset("is was has had can went saw likes looked".split())
_DETERMINERS = frozenset("the a an my your his her its our their some no".split())
_SENTENCE_START = r"""[.!?…]["'”’)]*(?:\s+[-–—]?\s*["'“‘(]*)?$|[,:]\s+["“‘']$"""
_QUOTED_END = re.compile(r"""[!?…]["'”’]\s+$""")


def is_in_capitals(text: str) -> bool:
    """Whether nearly every word is in capitals, or starts with one."""
    words = _WORD.findall(text)
    return len(words) >= _LEAST_WORDS and sum(w[0].isupper() for w in words) > 0.9 * len(words)


def recased(text: str, language: str) -> str:
    """`text` with capitals only on names and first words, wherever it was all in capitals."""
    words = list(_WORD.finditer(text))
    if not is_in_capitals(text):
        runs = (list(run) for up, run in itertools.groupby(words, lambda w: w[0].isupper()) if up)
        words = [word for run in runs if len(run) >= _LEAST_RUN for word in run]
    spelt = _lowered([word[0] for word in words], language)
    names = _names(spelt, language) | _TITLES
    # Turkish puts no comma before speech.
    start = re.compile(_SENTENCE_START + (r'|\s["“]$' if language == "tr" else ""))
    pieces, end = [], 0
    for word, plain, previous in zip(words, spelt, ["", *spelt], strict=False):
        before = text[max(0, word.start() - 12) : word.start()]
        tells_who_spoke = _QUOTED_END.search(before) and plain in _SAYING
        is_initial = _is_initial(plain) and text.startswith(".", word.end())
        goes_on = tells_who_spoke or (_is_initial(previous) and before.rstrip().endswith("."))
        opens = not previous or (start.search(before) and not goes_on)
        is_name = _stem(plain) in names and not before[-1:].isdigit()
        if opens or is_name or is_initial or previous in _TITLES:
            plain = capitalised(plain, language)
        pieces += [text[end : word.start()], plain]
        end = word.end()
    return "".join([*pieces, text[end:]])


def names_within_lines(text: str) -> set[str]:
    """The words that have a capital where neither a sentence nor a line begins."""
    return {word for word in re.findall(rf"(?<=[\w,] ){WORD}", text) if word[0].isupper()}


def uncapitalised(line: str, names: set[str], language: str) -> str:
    """`line` without its opening capital, unless `names` or the lexicon gives the word one."""
    first = _WORD.match(line)
    if not first or first[0][1:] != first[0][1:].lower() or _stem(first[0]) in names:
        return line
    plain = lower(first[0], language)
    return line if _names([plain], language) else plain + line[first.end() :]


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word not in "io"  # English I and Turkish o may end a sentence


def _stem(word: str) -> str:
    return word if re.search("n['’]t$", word) else re.split("['’]", word)[0]


def _names(words: list[str], language: str) -> set[str]:
    """Which of the lower-case `words`, in their text's order, are names."""
    stems = [_stem(word) for word in words]
    names = {stem for stem in set(stems) if lexicon.is_name(stem, language)}
    inflected = {stem for stem, word in zip(stems, words, strict=True) if stem != word}
    if language != "en":
        return names | inflected  # in Turkish, only names take an apostrophe before an ending
    pairs = list(itertools.pairwise(stems))
    subjects = {a for a, b in pairs if b in _AFTER_A_SUBJECT} | inflected
    speakers = {b for a, b in pairs if a in _SAYING}
    nouns = {b for a, b in pairs if a in _DETERMINERS}
    things = {
        n for n in nouns - {"i"} if lexicon.is_english(n) and not n.endswith(lexicon.NATIONALITIES)
    }
    return (names - things) | set(filter(lexicon.is_rare_english, (subjects | speakers) - nouns))


def _lowered(words: list[str], language: str) -> list[str]:
    # Software set to English writes both i and ı as I. In Turkish, i is the commoner.
    letters = "".join(words)
    if language == "tr" and letters.count("İ") < 0.15 * letters.count("I"):
        dotted = " ".join(map(functools.cache(_with_dots), words))
        # The question's particle follows the last vowel of the word before it.
        dotted = re.sub(r"(?<=[aı])([^aeıioöuü ]* )mi\b", r"\1mı", dotted)
        return dotted.split()
    return [lower(word, language) for word in words]


def _with_dots(word: str) -> str:
    """The likeliest Turkish word that `word` is, with each I as i or ı."""
    if word.count("I") > _MOST_UNDOTTED:
        return lower(word, "en")
    letters = ["iı" if letter == "I" else lower(letter, "tr") for letter in word]
    return max(map("".join, itertools.product(*letters)), key=_turkish_likelihood)


def _turkish_likelihood(word: str) -> tuple[float, float]:
    """A word too rare to be listed goes by its pieces, which other languages share, and harmony."""
    vowels = "".join(re.findall("[aeıioöuü]", re.sub("yor.*", "", word)))
    clashes = len(re.findall("[aıou](?=[eiöü])|[eiöü](?=[aıou])", vowels))
    likelihood = max(map(lexicon.likelihood, (word, capitalised(word, "tr"))))
    return lexicon.turkish_frequency(word), likelihood - 3 * clashes + 1.5 * word.count("ı")
