"""What a child is asked, and the teacher's own recordings of it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from elva.asr import audio
from elva.records import TASKS, Recording
from elva.storage import write_atomic
from elva.store.gradebook import Gradebook
from elva.web.giving.sound import Sound

_WORDING = {
    ("en", "definition"): ("What does ", " mean?"),
    ("en", "sentence"): ("Use ", " in a sentence."),
    ("es", "definition"): ("¿Qué significa ", "?"),
    ("es", "sentence"): ("Usa ", " en una oración."),
}
_VOICE_FOLDER = "prompts"


class Options(msgspec.Struct, frozen=True):
    """How a round is given."""

    tasks: Literal["both", "definition", "sentence"] = "both"
    language: Literal["en", "es"] = "en"
    voice: Literal["device", "own"] = "device"


def options_of(book: Gradebook, round_id: int) -> Options:
    """How `round_id` is given: as was chosen for it, or else for the nearest round before it."""
    chosen = {int(key): value for key, value in book.settings().get("giving", {}).items()}
    nearest = max((number for number in chosen if number <= round_id), default=0)
    return msgspec.convert(chosen.get(nearest, {}), Options)


def set_options(book: Gradebook, round_id: int, options: Options) -> None:
    """Give `round_id` with `options`, and leave the other rounds of `book` as they are."""
    with book.transaction():
        chosen = {str(given.id): options_of(book, given.id) for given in book.rounds.all()}
        book.update_settings(giving=chosen | {str(round_id): options})


@dataclass(frozen=True)
class Prompt:
    """One question."""

    word: str
    task: str
    language: str

    @property
    def wording(self) -> tuple[str, str]:
        """What comes before the word, and after it."""
        return _WORDING[self.language, self.task]


def prompts_of(book: Gradebook, round_id: int) -> list[Prompt]:
    """The questions of `round_id`, in the order that they are asked."""
    options = options_of(book, round_id)
    tasks = TASKS if options.tasks == "both" else (options.tasks,)
    words = book.rounds.get(round_id).words
    return [Prompt(word, task, options.language) for word in words for task in tasks]


def voice_file(book: Gradebook, prompt: Prompt) -> Path:
    """Where the teacher's recording of `prompt` is, if she has made one. Rounds share it."""
    name = hashlib.sha256(prompt.word.encode()).hexdigest()[:16]
    return book.db.codec.folder / _VOICE_FOLDER / f"{name}-{prompt.task}-{prompt.language}.wav"


def save_voice(book: Gradebook, prompt: Prompt, sound: Sound) -> None:
    """Keep `sound` as the teacher's `prompt`, in a form that every device plays."""
    path = voice_file(book, prompt)
    given = path.with_suffix(sound.suffix)
    write_atomic(given, sound.content)
    try:
        write_atomic(path, audio.as_wav(Recording(str(given))))
    finally:
        given.unlink(missing_ok=True)
