"""The process that runs CTranslate2.

torch and CTranslate2 each bring an OpenMP runtime, and two in one process abort on macOS and
Windows. So Whisper runs here, and this process cannot import torch.
"""

import functools
import os
import pickle
import signal
import sys
from typing import Any

import threadpoolctl

from elva.asr.whisper.decoding import Decoder
from elva.devices import cpu_threads
from elva.errors import ModelError


@functools.lru_cache(maxsize=1)
def _decoder(folder: str, device: str) -> Decoder:
    try:
        return Decoder(folder, device, cpu_threads())
    except Exception as error:
        raise ModelError(
            f"Cannot load the Whisper model in {folder} ({error}). If elva converted it, delete "
            "that folder and run again."
        ) from error


def _answer(request: tuple[Any, ...]) -> Any:
    if request == ("has_gpu",):
        import ctranslate2

        return ctranslate2.get_cuda_device_count() > 0
    folder, device, clips, options = request
    return _decoder(folder, device).transcribe(clips, options)


def serve() -> None:
    """Answer pickled requests from the parent until it closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    sys.modules.update(dict.fromkeys(("torch", "transformers")))  # type: ignore[arg-type]
    # More threads would round the spectrogram differently, and int8 decoding magnifies that.
    threadpoolctl.threadpool_limits(1, "blas")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies
    try:
        while True:
            request = pickle.load(sys.stdin.buffer)
            try:
                reply = _answer(request)
            except Exception as error:
                reply = error if isinstance(error, ModelError) else RuntimeError(repr(error))
            pickle.dump(reply, replies)
            replies.flush()
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)


if __name__ == "__main__":
    serve()
