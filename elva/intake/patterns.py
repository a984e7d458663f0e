"""How names write a round or a class, and what recorders, apps and copying add to them."""

import re

from elva.intake.dates import MONTH, YEAR

_GAP = "[ _.#-]*"


def _whole(pattern: str) -> re.Pattern[str]:
    """`pattern`, where it is neither inside a word nor the start of a longer number."""
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])(?!(?<=\d)\d)", re.IGNORECASE)


_SEASON = "fall|autumn|winter|spring|summer|otoño|invierno|primavera|verano"
_DATED = f"(?:{_SEASON}|{MONTH}|[bme]oy|pre|post|mid)"
ROUND = _whole(
    rf"{_DATED}(?:[ -]?{YEAR}(?:-(?:20)?\d\d)?| ?['’]\d\d)|(?<!\d){YEAR} (?:{_SEASON})|(?-i:BOY)"
    rf"|{_DATED}_{YEAR}(?=[ _-]+[^\W_])"
    r"|(?:week|wk|unit|round|term|quarter|semester|trimester|lesson|cycle|semana|unidad)"
    rf"{_GAP}\d\d?|session{_GAP}[1-9]|follow[ _-]up|(?:beginning|middle|end)[ _-]of[ _-]year"
    r"|january|february|july|sept(?:ember)?|oct(?:ober)?|nov(?:ember)?|december|enero|febrero"
    r"|septiembre|octubre|noviembre|diciembre"
)
# Each of these names a wave in one folder and a child in another.
WAVE_OR_CHILD = _whole(rf"autumn|winter|summer|otoño|invierno|primavera|verano|boy|{MONTH}|[tw]\d")
QUARTER = _whole(r"q[1-4]")
_ROOM = (
    r"class(?:room)?|(?:home)?room|rm|grade|period|section|group|clase|sal[oó]n|aula|grupo|grado"
)
CLASS = _whole(
    rf"(?:{_ROOM}){_GAP}(?:[1-9]\d\d|\d\d?(?:[a-z]|-[a-z])?)|(?:{_ROOM})(?:[ _-]+[a-z]|(?-i:[A-Z]))"
    r"|(?:\d(?:st|nd|rd|th)|first|second|third|fourth|fifth)[ _-]*(?:grade|period)"
    r"|kinder(?:garten)?(?![^_/])|kindergarten"
)
PRE_K = _whole(r"pre[ _-]?k(?:inder(?:garten)?)?|pre-?school")
_TEACHER = (
    r"(?:mrs?|ms|mx|miss|sra?|srta|maestr[ao])(?:[ _.-]+|(?=(?-i:[A-Z][a-z])))"
    r"(?!forms?|teams|excel|word)(?:[od]['’]|(?:van|von|de la|del|de) )?[^\W\d_]{2,}"
)
_THEIR_CLASS = r"(?:['’]s)?(?:[ _-]class)?"
TEACHER = _whole(_TEACHER + _THEIR_CLASS)
TEACHERS_FOLDER = _whole(rf"{_TEACHER}(?:[ -][^\W\d_]{{2,}})?{_THEIR_CLASS}")
NAMED_ROOM = _whole(f"{_ROOM}|school|elementary|academy|escuela")
CODES = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![^\W_])(?=\d*[a-f])[0-9a-f]{16,}"
    r"|(?<!\d)1[5-9]\d{8}(?:\d{3})?(?!\d)"  # seconds since 1970
    r"|^[23]\d[01]\d[0-3]\d_\d{3,6}$"  # a dictaphone's day and count
    # The day of a download is not the day of the test.
    r"|(?:takeout|drive-download)?-\d{8}T\d{6}Z(?:-\d+)*|onedrive_[\d_-]+"
    r"|\([^()]*conflicted copy[^()]*\)|-(?:desktop|laptop)-\w{7,8}\b|_\d+_assignsubmission\w*"
    r"|^(?:dcim|rec_file|\d{3}(?-i:[A-Z_]{5})|(?-i:FOLDER_?[\dA-E]+|STEREO|MULTI))$"
    r"|^(?:(?:untitled|new) folder|folder|nueva carpeta) ?\d*$"
    r"|^(?:ste-|mono-|r\d\d_|dr\d{4}_|g[xh]0|ma[hq])\d{3,5}$|^voice \d{6}_\d{6}|(?<=\d)_sd$"
    r"|rpreplay_final\d+|vocaroo[ _]\w+$|^zoom_\d$|\d{3,4}x\d{3,4}$|^win_(?=20)|(?<=\d)_pro$"
    r"|^[^\W\d_]+['’]s (?:iphone|ipad|phone|macbook|laptop)",
    re.IGNORECASE,
)
CLOCK = re.compile(
    r"(?:[ _T-]|[ ,]*at |[ ]a las )?(?:[0-2]\d[0-5]\d[0-5]\d(?:\d{3})?(?:Z(?:-\d{3})*)?"
    r"|\d\d?([.:_-])[0-5]\d\1[0-5]\d|\d\d?[.:h][0-5]\d)(?!\d)(?:\s?[ap]\.?m\b)?",
    re.IGNORECASE,
)
_RECORDER = (
    r"(?:(?:new|my|nueva|voice|audio|sound|screen|whatsapp|standard)[ _-]*)*"
    r"(?:recordings?|record|grabaci[oó]n(?:es)?|audios?|voice|voz|(?<=voice.)memos?|memos"
    r"|memo(?= \d)|notes?|videos?|sound|clips?|track|untitled|file|nota de voz|sin t[ií]tulo)"
)
COUNTED_RECORDER = _whole(rf"{_RECORDER}{_GAP}\d*")
NOISE = _whole(
    r"(?:img|vid|mvi|mov|pxl|dsc[fn]?|rec|zoom|aud|ptt|wa|gmt|tascam|gopr|dji)[_-]?\d{3,}"
    r"|(?:ds|ws|vn|dm)\d{6}|(?-i:IMG|VID|PXL|AUD|PTT|GMT|REC)|whatsapp(?: ptt)?"
    rf"|(?:ipad|iphone|tablet|chromebook|laptop|device|recorder|mic(?= ?\d))(?:{_GAP}\d\d?)?"
    r"|copy(?: \(\d+\))? of|copia de|(?:copy|copia)(?: \d\d?)?"
    rf"|(?:(?:first|second|third|\d(?:st|nd|rd|th))[ _-])?(?:take|try|attempt|retake|redo"
    rf"|toma(?= ?\d)|intento|version)(?:{_GAP}\d\d?)?|(?-i:v)\d"
    rf"|(?:day|part|batch|sheet|hoja|item|word|question|q){_GAP}\d\d?[a-z]?"
    rf"|{_RECORDER}(?:{_GAP}[1-9])?|(?<!\d){YEAR}-(?:20)?[1-3]\d"
    r"|sessions?|final|edited|trimmed|converted|again|backup|exports?|(?:down|up)loads?|data|misc"
    r"|vocab(?:ulary)?|tests?|assessments?|answers|(?:form )?responses|students|children|files"
    r"|unknown|unnamed|unsorted|new folder|(?:mon|tues|wednes|thurs|fri)day"
    r"|wav|mp3|m4a|mp4|(?:mono|stereo)(?:[ _-](?:16000|44100|48000))?|(?<!\d)(?:16|44|48)k(?:hz)?"
)
AS_A_TAKE = re.compile(r"[ _-]?\d\d?(?!\d)| of ")  # after `attempt`, or `copy`
MARKS = re.compile(
    r"\(\d+\)|(?<!\d)\d\d?(?::\d\d(?::\d\d)?|(?:[.:]\d\d){1,2} ?[ap]m\b)"
    r"|(?<![a-z])(?:student|child|pupil)[ _-]+(?=\d)",
    re.IGNORECASE,
)
