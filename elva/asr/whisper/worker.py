"""The process that runs CTranslate2.

torch and CTranslate2 each bring an OpenMP runtime, and two in one process abort on macOS and
Windows. So Whisper runs here, and this process cannot import torch.
"""

import ctypes
import functools
import importlib.metadata
import os
import pickle
import signal
import sys
from typing import Any

import threadpoolctl

from elva.asr.whisper.decoding import Decoder
from elva.devices import cpu_threads
from elva.errors import ModelError

_CUBLAS = ("libcublasLt.so.12", "libcublas.so.12", "cublasLt64_12.dll", "cublas64_12.dll")


def _load_cublas() -> None:
    """CTranslate2 asks for it by bare name, which finds pip's copy only once that is loaded."""
    for package in importlib.metadata.distributions(name="nvidia-cublas-cu12"):
        files = {file.name: file for file in package.files or ()}
        for name in _CUBLAS:
            if name in files:
                ctypes.CDLL(str(files[name].locate()))


@functools.lru_cache(maxsize=2)  # --careful takes turns with two
def _decoder(folder: str, device: str) -> Decoder:
    if device == "cuda":  # a failure here is the GPU's. If it is the model's, the CPU will say so
        _load_cublas()
        return Decoder(folder, device, cpu_threads())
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
    folder, device, *asked = request
    return _decoder(folder, device).transcribe(*asked)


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
