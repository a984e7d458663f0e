"""Tell what the line breaks of a text mean: nothing in wrapped prose, a full stop in a list."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Sequence

from elva.files import PAGE_NUMBER
from elva.scoring.readability import capitals
from elva.scoring.readability.lexicon import capitalised, lower

_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►▶→✓✔☐❖◆\uf000-\uf0ff]\s*|o\t")
_DASH = re.compile(r"[-–*+]\s+|[-*](?=[^\W\d_])")
_NUMBER = re.compile(r"\(?(\d{1,3}|[a-z](?=[.)]))[-.)]\s+")
_ENDED = re.compile(r"""[.!?…]["'”’)\]]*$""")
_PAUSED = re.compile(r"[,;:–—-]$")
_FULL_STOP = re.compile(
    r"""\.(?<!\b[A-Z]\.)(?<!\b(?i:mr|ms|dr|st)\.)(?<!\b(?i:mrs)\.)(?<!\.\.)["'”’)]*(?:\s|$)"""
)
_FIELDS = "name|date|class|period|teacher|score|ad[ıi]?|soyad[ıi]?|tarih|s[ıi]n[ıi]f[ıi]?|no|numara"
_TO_FILL_IN = re.compile(rf"(?i)(?:\b(?:{_FIELDS})\b|[\s:/#_.…-])++")
_BLANK = re.compile(r"___|\.{5}|……")
_LONGEST_HEADING = 8  # words
_LEAST_LINES = 3
_PAGE_WIDTH = 45  # characters. Narrower text without full stops was broken on purpose
_VERSE_WIDTH = 50

_NEVER_LAST = frozenset("the a an and or but of my your their our its than if ve veya ile".split())
_SELDOM_FIRST = frozenset(
    "and or nor of to that which who whose than with from by into upon like is are was were "
    "has have had ve ile için gibi diye de da dedi demiş".split()
)
_LINKS = frozenset(
    "in on at for as to with from by but where while because until through over under about "
    "will would could should be been".split()
)
# A Turkish sentence ends in its predicate, and these endings and words are seldom one.
_TURKISH_RUN_ON = re.compile(
    r"(n[ıiuü]n|[ıiuü]p|ken|[ae]r[ae]k|[ıiuü]nc[ae]|[dt][ae]n|[yn][ae]|[yn][ıiuü]|l[ae]r[ıiae]"
    r"|[ıiuü]nd[ae]|\w\wl[ae]|s[ıiuü]|\b(bir|bu|çok|için|gibi|sonra|ama|her|daha|en))$"
)


def without_page_numbers(text: str) -> str:
    """`text` without the page numbers, and the running headers beside them, of pasted pages."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    numbers = {n for n, line in enumerate(lines) if PAGE_NUMBER.fullmatch(line)}
    beside = {line for n, line in enumerate(lines) if numbers & {n - 1, n + 1}}
    counts = Counter(lines)
    headers = {line for line in beside if counts[line] > 1 and not _ENDED.search(line)}
    return "\n".join(x for n, x in enumerate(lines) if n not in numbers and x not in headers)


def without_blanks(text: str) -> str:
    """`text` without a worksheet's lines for the child's name, the date and the answers."""
    lines = text.splitlines()
    return "\n".join(x for x in lines if not (_BLANK.search(x) and _TO_FILL_IN.fullmatch(x)))


def cut_short(text: str) -> set[str]:
    """The lines of a few words that had room for more, as a heading has."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    room = 0.8 * max(map(len, lines), default=0)
    return {
        line
        for line, following in itertools.pairwise(lines)
        if len(line.split()) <= _LONGEST_HEADING and len(f"{line} {following.split()[0]}") < room
    }


def punctuated(text: str, language: str, short: set[str]) -> str:
    """`text` without bullets, and with a full stop wherever only a line break ended a sentence.

    `short` holds the lines that were `cut_short` before broken words were joined.
    """
    if text.lstrip().startswith("•"):  # a list that lost its line breaks
        text = text.replace(" •", "\n•")
    lines, items = _without_markers([line.strip() for line in text.splitlines() if line.strip()])
    if len(lines) < 2:
        return "".join(lines)
    layout = _Layout(lines, items, language)
    ends, mended = layout.sentence_ends(short), []
    for n, line in enumerate(lines):
        if n in items or n - 1 in ends:
            line = capitalised(line, language)
        elif layout.is_verse and layout.has_case and n - 1 in layout.unended:
            line = layout.uncapitalised(n)
        mended.append(f"{line.rstrip(',;: ')}." if n in ends and not _ENDED.search(line) else line)
    return "\n".join(mended)


class _Layout:
    """The evidence in a text's lines. Each set holds the numbers of lines."""

    def __init__(self, lines: Sequence[str], items: set[int], language: str) -> None:
        self.lines, self.items, self.language = lines, items, language
        self.text = "\n".join(lines)
        self.has_case = not capitals.is_in_capitals(self.text)
        self.names = capitals.names_within_lines(self.text)
        self.small = {n for n, line in enumerate(lines) if line.lstrip("\"'“‘(")[:1].islower()}
        self.unended = {n for n, line in enumerate(lines[:-1]) if not _ENDED.search(line)}
        self.before_capital = {n for n in self.unended if n + 1 not in self.small}
        self.running = {n for n in self.unended if self._runs_on(n)}
        self.width = max(map(len, lines))
        self.full = self._full()
        # Verse and lists open each line with a capital. Only verse runs on from line to line.
        least = max(_LEAST_LINES, 0.8 * len(self.unended), 0.3 * len(lines))
        self.is_lined = len(self.before_capital) >= least
        is_narrow = statistics.median(map(len, lines)) <= _VERSE_WIDTH
        runs_on = len(self.running) >= 0.3 * len(self.unended)
        self.is_verse = self.is_lined and is_narrow and runs_on and not items

    def sentence_ends(self, short: set[str]) -> set[int]:
        """The lines that end a sentence, whether or not they say so."""
        last, stops = len(self.lines) - 1, len(_FULL_STOP.findall(self.text))
        final_stops = sum(bool(_FULL_STOP.search(x) and _ENDED.search(x)) for x in self.lines)
        if stops <= len(self.lines) / 8 and stops <= len(self.text.split()) / 80:
            ends = self._ends_without_stops() | {last}
        elif self.is_verse or not self.has_case:
            ends = set()
        elif self.is_lined and stops == final_stops:  # a list with some of its full stops
            ends = self.before_capital | {last}
        else:
            ends = self._lists_amid_prose()
        if self.items and self.small:  # wrapped items, which only their markers divide
            first, final = min(self.items), max(self.items)
            ends = {n for n in ends if n < first or (n > final and n not in self.full)}
        ends = ends | self._headings(short)
        return {n for n in ends if not self._is_unfinished(n)} | self._item_ends()

    def uncapitalised(self, n: int) -> str:
        return capitals.uncapitalised(self.lines[n], self.names, self.language)

    def _headings(self, short: set[str]) -> set[int]:
        """The last line of each heading, which stands between sentences on one line or two."""
        if self.is_verse:
            return set()
        bare = {n for n in self.before_capital if not re.search("[.!?]", self.lines[n])}
        cut = {n for n in bare - self.running if self.lines[n] in short}
        opening = {n for n in bare if n - 1 not in self.unended and self.lines[n] in short}
        last = (n for n in cut if n + 1 not in cut and opening & {n, n - 1})
        # A name on the next line has its capital anyway, so the heading must show its own.
        return {
            n
            for n in last
            if self.lines[n].split()[-1][0].isupper()
            or self.uncapitalised(n + 1) != self.lines[n + 1]
        }

    def _ends_without_stops(self) -> set[int]:
        if not self.has_case or len(self.small) > 0.85 * len(self.lines):
            ends = self.unended - (self.full if self.width >= _PAGE_WIDTH else set())
        elif self.small & {n + 1 for n in self.full}:  # wrapped, so a capital may be a name's
            named = {n for n in self.full if self.uncapitalised(n + 1) == self.lines[n + 1]}
            ends = self.before_capital - named
        else:
            ends = self.before_capital
        if not self.is_verse:
            return ends
        joined = {n for n in ends if _LINKS & {self._word(n, -1), self._word(n + 1, 0)}}
        return ends - self.running - joined

    def _lists_amid_prose(self) -> set[int]:
        """Runs of lines that each open with a capital, and have no full stop."""

        def stands_alone(n: int) -> bool:
            return not (_FULL_STOP.search(self.lines[n]) or self.small & {n, n + 1})

        groups = itertools.groupby(range(len(self.lines)), stands_alone)
        runs = (set(run) & self.unended for alone, run in groups if alone)
        doubtful = self.running | (self.full if len(self.small) > 0.3 * len(self.lines) else set())
        lists = (r for r in runs if len(r) >= _LEAST_LINES and len(r & doubtful) < len(r) / 2)
        return {n for run in lists for n in run}

    def _item_ends(self) -> set[int]:
        """The line before each item, and the last line of the last item, which may be wrapped."""
        if not self.items:
            return set()
        last = max(self.items)
        full = self.full if self.width >= _PAGE_WIDTH else set()
        while last in self.unended and (last + 1 in self.small or last in full):
            last += 1
        return {n - 1 for n in self.items if n} | {last}

    def _full(self) -> set[int]:
        """The lines that had no room for the next word, if that is how many of them end."""
        full = {
            n
            for n, (line, following) in enumerate(itertools.pairwise(self.lines))
            if len(f"{line} {following.split()[0]}") > 0.9 * self.width
        }
        return full if len(full) >= max(_LEAST_LINES, 0.35 * len(self.lines)) else set()

    def _word(self, n: int, place: int) -> str:
        return lower(self.lines[n].split()[place], self.language)

    def _is_unfinished(self, n: int) -> bool:
        return bool(_PAUSED.search(self.lines[n])) or self._word(n, -1) in _NEVER_LAST

    def _runs_on(self, n: int) -> bool:
        turkish = self.language == "tr" and _TURKISH_RUN_ON.search(self._word(n, -1))
        return bool(turkish) or self._is_unfinished(n) or self._word(n + 1, 0) in _SELDOM_FIRST


def _without_markers(lines: list[str]) -> tuple[list[str], set[int]]:
    """The lines without their bullets or numbers, and which of them had one."""
    markers = {n: found for n, line in enumerate(lines) if (found := _BULLET.match(line))}
    dashes = {n: found for n, line in enumerate(lines) if (found := _DASH.match(line))}
    # A dash also opens speech, which has its own punctuation, and may land first in a wrapped line.
    bare = [n for n in dashes if n + 1 in dashes and not _ENDED.search(lines[n])]
    if bare or len(dashes) >= max(2, 0.9 * sum(bool(_ENDED.search(line)) for line in lines)):
        markers |= dashes
    numbered = {n: found for n, line in enumerate(lines) if (found := _NUMBER.match(line))}
    places = {n: int(m[1]) if m[1].isdigit() else ord(m[1]) - 96 for n, m in numbered.items()}
    for a, b in itertools.pairwise(numbered):
        if places[b] == places[a] + 1 and (places[a] == 1 or a in markers or b == a + 1):
            markers |= {a: numbered[a], b: numbered[b]}
    plain = [line[markers[n].end() :] if n in markers else line for n, line in enumerate(lines)]
    kept = [n for n, line in enumerate(plain) if line]
    items = {place for place, n in enumerate(kept) if n in markers or (n and not plain[n - 1])}
    return [plain[n] for n in kept], items
