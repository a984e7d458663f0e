"""The Whisper recogniser. Its work is done in `worker`, a process of its own."""

import atexit
import contextlib
import functools
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elva import hub
from elva.asr.hints import Hint
from elva.asr.recognizer import Transcript
from elva.asr.whisper.conversion import converted, hub_name
from elva.asr.whisper.decoding import Decoding
from elva.devices import Device
from elva.records import Floats

_GPU_NEEDS = 'Whisper needs an NVIDIA driver, and cuBLAS 12 from `pip install ".[gpu]"`'
# Or glibc gives each layer's arrays back to the system, and faults them in again for the next.
_MALLOC = {"MALLOC_MMAP_THRESHOLD_": "16000000", "MALLOC_TRIM_THRESHOLD_": "64000000"}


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
                return list(_worker.ask(folder, device, clips, hints, options))
            except RuntimeError as error:
                if device != "cuda":
                    raise
                _worker.stop()  # what failed on a GPU may hang or keep its memory: start afresh
                raise RuntimeError(f"{error}; {_GPU_NEEDS}") from error

        return _device(self.device).run(ask)

    def release(self) -> None:
        """Free Whisper's memory. It loads again when it is next needed."""
        release()


class _Worker:
    """Started on first use, and again after a crash."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def ask(self, *request: Any) -> Any:
        with self._lock:
            if self._process is None:
                command = [sys.executable, "-P", "-m", "elva.asr.whisper.worker"]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_MALLOC | os.environ
                )
            assert self._process.stdin and self._process.stdout
            try:
                pickle.dump(request, self._process.stdin)
                self._process.stdin.flush()
                reply = pickle.load(self._process.stdout)
            except BaseException as error:
                self.stop()  # or the next request would be given this one's reply
                if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                    raise RuntimeError("the speech recogniser crashed") from error
                raise
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(OSError), process:
                process.kill()


_worker = _Worker()


@atexit.register
def release() -> None:
    """Free Whisper's memory. It loads again when it is next needed."""
    _worker.stop()


@functools.cache
def _device(wanted: str) -> Device:
    return Device(wanted, has_gpu=lambda: bool(_worker.ask("has_gpu")))
