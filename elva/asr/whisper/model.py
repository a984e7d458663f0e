"""The Whisper recogniser. Its work is done in `worker`, a process of its own."""

import atexit
import contextlib
import functools
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elva import hub
from elva.asr.hints import Hint
from elva.asr.recognizer import Transcript
from elva.asr.whisper.conversion import converted, hub_name
from elva.asr.whisper.decoding import Decoding
from elva.devices import Device
from elva.errors import ModelError
from elva.records import Floats

_GPU_NEEDS = 'Whisper needs an NVIDIA driver, and cuBLAS 12 from `pip install ".[gpu]"`'
_MALLOC = {
    # Or glibc gives each layer's arrays back to the system, and faults them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": "16000000",
    "MALLOC_TRIM_THRESHOLD_": "64000000",
    "MALLOC_ARENA_MAX": "1",  # or each thread keeps its own peak of encoded clips
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # fewer page faults, where the kernel allows it
}


@dataclass(frozen=True)
class Whisper:
    """A recogniser that runs Whisper.

    Args:
        model: A size, a hub id or a folder.
        language: `en`, `es`, or empty to detect it.
        device: `auto`, `cpu` or `cuda`.
    """

    model: str = "small"
    language: str = ""
    device: str = "auto"

    @property
    def name(self) -> str:
        """The model as a report names it, without the path to a folder."""
        return Path(self.model).name if Path(self.model).is_dir() else self.model

    @property
    def fingerprint(self) -> str:
        """The weights and the decoding options."""
        return f"{hub.revision_of(hub_name(self.model))} {Decoding(self.language)}"

    def transcribe(self, clips: Sequence[Floats]) -> list[Transcript]:
        """One transcript for each of `clips`, which are 16 kHz mono and under 30 seconds."""
        return self.transcribe_hinted(clips, [None] * len(clips))

    def transcribe_hinted(
        self, clips: Sequence[Floats], hints: Sequence[Hint | None]
    ) -> list[Transcript]:
        """The same, listening in each of `clips` for the word of its one of `hints`."""
        if not clips:
            return []
        folder, options = str(converted(self.model)), Decoding(self.language)

        def ask(device: str) -> list[Transcript]:
            try:
                return list(
                    _worker.ask(folder, device, clips, hints, options, fragile=device == "cuda")
                )
            except RuntimeError as error:
                if device != "cuda":
                    raise
                raise RuntimeError(f"{error}; {_GPU_NEEDS}") from error

        return _device(self.device).run(ask)

    def release(self) -> None:
        """Free Whisper's memory. It loads again when it is next needed."""
        release()


class _Worker:
    """Started on first use, and again after a crash. Two threads may have a request in it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._writing, self._reading = threading.Lock(), threading.Lock()
        self.abandoned = False

    def ask(self, *request: Any, fragile: bool = False) -> Any:
        """If `fragile`, a failure ends the process: a GPU's may hang it or keep its memory."""
        process = None
        try:
            with contextlib.ExitStack() as turn:
                with self._writing:
                    process = self._started()
                    assert process.stdin and process.stdout
                    pickle.dump(request, process.stdin)
                    process.stdin.flush()
                    turn.enter_context(self._reading)  # before the next can ask: replies keep order
                reply = pickle.load(process.stdout)
        except BaseException as error:
            self._end(process)  # or the next request would be given this one's reply
            if self.abandoned:
                raise ModelError("The speech recogniser was stopped.") from error
            if isinstance(error, EOFError | OSError | ValueError | pickle.UnpicklingError):
                raise RuntimeError("the speech recogniser crashed") from error
            raise
        if isinstance(reply, Exception):
            self._end(process if fragile else None)
            raise reply
        return reply

    def stop(self) -> None:
        self._end(self._process)

    def _started(self) -> subprocess.Popen[bytes]:
        if self.abandoned:
            raise EOFError
        if not (process := self._process):
            command = [sys.executable, "-P", "-m", "elva.asr.whisper.worker"]
            process = self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_MALLOC | os.environ
            )
        return process

    def _end(self, process: subprocess.Popen[bytes] | None) -> None:
        if process:
            if process is self._process:
                self._process = None
            with contextlib.suppress(OSError), process:
                process.kill()


_worker = _Worker()


@atexit.register
def release() -> None:
    """Free Whisper's memory. It loads again when it is next needed."""
    _worker.stop()


@contextlib.contextmanager
def abandoning() -> Iterator[None]:
    """Make what other threads have asked of Whisper, or ask meanwhile, fail at once."""
    _worker.abandoned = True
    try:
        _worker.stop()
        yield
    finally:
        _worker.abandoned = False


@functools.cache
def _device(wanted: str) -> Device:
    return Device(wanted, has_gpu=lambda: bool(_worker.ask("has_gpu")))
