"""Recognise what stands in a table in the place of an answer: notes, errors and stray marks.

None of these is the child's doing, so none may become an unflagged 0.
"""

import re
from collections.abc import Collection

from elva.text import fold, words

# #REF!, #N/A, #¿NOMBRE?, a column too narrow (#####), and LibreOffice's Err:502
_SHEET_ERROR = re.compile(r"#[¡¿]?[\w/ ]+[!?]|#n/[ad]|#[a-z_/0]+|err:\d+")
_BRACKETED = re.compile(r"(?:(?:\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\})[\s.,]*)+")
_UNHEARD = (
    r"inaudible|unintelligible|ininteligible|indistinct|indiscernible|undecipherable|garbled"
    r"|cross ?talk|x{3,}|unk"
)
_EQUIPMENT = (
    r"(?:audio|recording|recorder|mic|microphone|transcript|transcription|grabacion|microfono)"
)
_NOTE = re.compile(
    rf"\b(?:{_UNHEARD}|unclear|absent|absence|ausente|untested|unassessed|withdrawn|withdrew"
    r"|no show|opted out|no consent|ran out of time|technical (?:issue|problem|difficult|error)\w*"
    r"|(?:not|never|wasnt|didnt|couldnt) (?:be |yet |been )?(?:ask(?:ed)?|test(?:ed)?|assess(?:ed)?"
    r"|administer(?:ed)?|record(?:ed)?|transcribed?|audible|applicable|collected|attempted)"
    rf"|(?:no|sin|no hay|missing|bad|poor|lost|blank|empty|corrupt\w*) (?:{_EQUIPMENT}|data|datos)"
    rf"|(?:{_EQUIPMENT}|file|data) (?:is |was )?(?:missing|lost|failed|failure|error|issue|problem"
    r"|corrupt\w*|blank|empty|off|muted|cuts? (?:off|out)|not (?:found|working)|didnt work)"
    r"|no (?:se )?(?:evaluad[oa]|evaluo|grabo|pregunto|asistio|aplica))\b"
)
# Each of these is a note for most words, and a fair answer for a few: "moved" for migrate.
_MAYBE_NOTE = re.compile(
    r"\b(?:n ?[ad]|nan|none|null|nil|undefined|x{1,2}|tb[da]|todo|pending|test(?:ing)?|asdf\w*|abs"
    r"|blank|empty|missing|missed|unknown|error|void|omit(?:ted)?|skipped|refused|declined"
    r"|sick|ill|out|moved|transferred|left|pulled|excused|exempt|incomplete|discontinued|stopped"
    r"|interrupted|crying|cried|mumbl\w+|muffled|static|noise|noisy|overlap\w*|fire drill"
    r"|not (?:here|present|available|done|given|reached|in|at)|no (?:sound|time|speech)"
    r"|too (?:quiet|soft|faint|shy)|cuts? (?:off|out)|same as above|ditto"
    r"|see (?:above|below|notes?)|no (?:answer|response|reply)"
    r"|(?:cant|cannot|couldnt|could not|unable to|hard to) (?:hear|make out|understand|tell)"
    r"|(?:didnt|did not|wouldnt|would not) (?:answer|respond|speak|talk|finish|participate)"
    r"|falto|enferm[oa]|no (?:vino|quiso|se (?:oye|escucha|entiende))|en blanco|pendiente)\b"
)
_AROUND_A_NOTE = frozenset(
    """student child kid pupil he she they the this that it item question word answer response
    audio recording file was were is been has to for of on in at from due and too very mostly partly
    partially completely totally largely all mainly today day week school class home early away
    recorded given heard shy background speech voice only just yet again
    monday tuesday wednesday thursday friday
    estudiante alumno alumna nino nina el la a de por estuvo estaba esta hoy ese dia clase casi
    todo respuesta""".split()
)
_ADULT_WORDING = re.compile(
    rf"^(?:student|pupil|estudiante|alumn[oa]|(?:\w+ )?note|nota|examiner) "
    rf"|^{_EQUIPMENT}\b|\b{_EQUIPMENT}$"
)
_LONGEST_NOTE = 10  # words
_NOT_SPEECH = re.compile(
    r"\([^()]*\)\.?|\*[^*]*\*|=.*|\w+://\S+|.*\.(?:wav|mp3|m4a|mp4|ogg|webm)|[^\W\d]\.?"
)


def is_note(text: str, target: Collection[str] = ()) -> bool:
    """Whether `text` is surely not a child's words. `target` holds its tokens that are the word."""
    folded = fold(text).strip()
    if _SHEET_ERROR.fullmatch(folded) or _BRACKETED.fullmatch(folded):
        return True
    if not any(map(str.isalnum, folded)):  # a dash, a full stop or an emoji
        return bool(text.strip())
    phrase = _phrase(text, target)
    rest, found = _NOTE.subn(" ", phrase)
    return bool(found) and _only_surroundings(_MAYBE_NOTE.sub(" ", rest))


def may_be_note(text: str, target: Collection[str] = ()) -> bool:
    """Whether `text` could be a note, or has one among its words. `target` is as in `is_note`."""
    folded, phrase = fold(text).strip(), _phrase(text, target)
    if _NOT_SPEECH.fullmatch(folded) or text.strip() in ("TRUE", "FALSE"):
        return True
    if re.search(rf"\b(?:{_UNHEARD})\b", phrase) or any(
        re.search(r"\?", aside) or _NOTE.search(aside) or _MAYBE_NOTE.search(aside)
        for aside in re.findall(r"[\[(<]([^\[\]()<>]*)[\])>]", folded)
    ):
        return True
    if len(phrase.split()) > _LONGEST_NOTE or "@" in phrase:
        return False
    rest, found = _MAYBE_NOTE.subn(" ", phrase)
    return bool(
        (found and _only_surroundings(rest))
        or _NOTE.search(phrase)
        or _ADULT_WORDING.search(phrase)
    )


def _phrase(text: str, target: Collection[str]) -> str:
    return " ".join("@" if token in target else token for token in words(text))


def _only_surroundings(rest: str) -> bool:
    return all(token in _AROUND_A_NOTE or token.isdigit() for token in rest.split())
