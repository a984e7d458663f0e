"""Take out of each path the everyday words, places and running numbers that name no child."""

import re
from collections import defaultdict
from collections.abc import Sequence

from elva.intake.children import Clip
from elva.intake.name_parts import Leftover
from elva.text import fold

# These say something about a recording, and may stand next to its child's name.
_REMARKS = frozenset(
    """makeup makeups retest retry retakes redos old older original originals raw done todo graded
    ungraded scored unscored checked finished completed archive archived extra extras other others
    duplicate duplicates normalized cleaned quiz quizzes testing exam interview interviews homework
    oral speaking spanish espanol ingles prueba examen vocabulario palabras respuestas words folder
    folders carpeta""".split()
)
# These could be part of a name, as in `Sample A`, but are none by themselves.
_PLAIN_WORDS = _REMARKS | frozenset(
    """new nueva nuevo name nombre make good bad last later more only need needs grade score check
    review sort sorted absent missing student child kid kids pupil boy boys girl girls alumno
    alumnos estudiante estudiantes anonymous who someone teacher examiner sample samples example
    examples practice demo trial warmup intro instructions directions prompt prompts question
    questions word list mic desktop documents document escritorio descargas documentos music photos
    pictures camera roll media movies shared drive google onedrive dropbox icloud takeout inbox
    attachments email usb card temp tmp stuff work easy smart zoom meet teams seesaw flipgrid canvas
    classdojo schoology telegram signal trim study project results class school today yesterday
    tues weds thurs english science math reading ell esl eld esol""".split()
)
# Each of these is someone's name or initials, unless a plain word is beside it.
_SMALL_WORDS = frozenset("an the in to de del la el my our all no not sin up one sd elva".split())
_LINK = re.compile(r"(?:^|(?<= ))(?:by|of|for|with|from|in a|[Ww]hat does)(?: |$)|^(?:de|con|to)$")
# A folder with only these may be a class.
_SUBJECTS = frozenset("english spanish science math reading ela ell esl eld esol am pm".split())
_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"(?<=[^\W\d_])['’]s$")
_ADDRESS = re.compile(
    r"\d+ .*\b(?:st|street|ave|avenue|rd|road|dr|drive|blvd|ln|lane|way|ct|pkwy|hwy)\.?(?: \d+)?"
    r"|.+ (?:elementary|school|academy)(?: \d+)?|(?:escuela|calle|avenida) .+",
    re.IGNORECASE,
)
_NUMBERED_PLACE = re.compile(
    r"(?:station|cent(?:er|re)|table|mesa|row|team|block|site|cohort|tier|level|set|list|form|card)"
    r"[ _-]*(?:\d\d?|(?<![a-z])[a-z])",
    re.IGNORECASE,
)
_FEWEST_TRACKS = 3
_MOST_TAKES = 3


def drop_plain_words(clips: Sequence[Clip]) -> None:
    """`Desktop`, `practice` and `Oak Elementary 2` are nobody, and `Ana's makeup` is Ana."""
    bilingual = any("spanish" in x.text.lower() for clip in clips for x in clip.chain)
    remarks = _REMARKS | {"english"} if bilingual else _REMARKS
    for clip in clips:
        chain: list[Leftover] = []
        for leftover in clip.chain:
            text = _LINK.sub("", leftover.text).strip()
            found = set(_WORD.findall(fold(text)))
            is_plain = found <= _PLAIN_WORDS | _SMALL_WORDS and not found <= _SMALL_WORDS
            is_outer = leftover.in_folder and leftover is not clip.chain[-1] and not chain
            if found and found <= _SUBJECTS and is_outer:
                clip.groups += (text,)
            elif _NUMBERED_PLACE.fullmatch(text) and (is_outer or leftover is clip.chain[-1]):
                clip.groups += (text,) if is_outer else ()
            elif found == {"boy"} and len(clip.chain) > 1:  # the beginning of the year
                chain.append(leftover)
            elif found and not is_plain and not _ADDRESS.fullmatch(text):
                chain.append(leftover.reading(_without(remarks, text)))
        clip.chain = chain


def _without(remarks: frozenset[str], text: str) -> str:
    """`text`, without the `remarks` at either end."""
    kept = [m for m in _WORD.finditer(text) if fold(m[0]) not in remarks]
    if 0 < len(kept) < len(_WORD.findall(text)):
        text = text[kept[0].start() : kept[-1].end()]
    return _POSSESSIVE.sub("", text)


def drop_running_numbers(clips: Sequence[Clip]) -> None:
    """Numbers that stand alone in their paths are no children if they count tracks or takes."""
    lone = [c for c in clips if len(c.chain) == 1 and c.item and c.chain[0].could_be_count]
    items: dict[int, set[tuple[str, ...]]] = defaultdict(set)
    for clip in lone:
        items[int(clip.chain[0].text)].add(clip.item)
    asked = [items[number] for number in sorted(items)]
    if not asked:
        return
    # Children answer the same items. Each track is another, and a few items have another take.
    distinct = len(set().union(*asked)) == sum(map(len, asked)) >= _FEWEST_TRACKS
    tracks = distinct and min(items) <= 1 and all(len({x[:1] for x in each}) == 1 for each in asked)
    trailing = max(items) <= _MOST_TAKES and not any(clip.chain[0].leads for clip in lone)
    if len(asked) == 1:
        counts = trailing and lone[0].chain[0].text[0] != "0"
    else:
        few_again = asked[1] < asked[0] and 2 * len(asked[1]) <= len(asked[0])
        counts = tracks or (trailing and min(items) <= 1 and few_again)
    if counts:
        for clip in lone:
            clip.chain.clear()
