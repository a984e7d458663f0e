"""The process that runs Whisper.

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
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

import threadpoolctl

from elva.asr.whisper.decoding import Decoder
from elva.asr.whisper.full_window import FullWindow
from elva.asr.whisper.short_window import ShortWindow
from elva.asr.whisper.weights import Weights
from elva.devices import cpu_threads
from elva.errors import ModelError

_LARGE_WIDTH = 1280  # of the encoder in large, in turbo, and in whatever is tuned from them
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
        return Decoder(FullWindow(Path(folder), device, 1), 1)
    try:
        path, threads = Path(folder), cpu_threads()
        large = Weights(path).shape("encoder/conv1/weight")[0] >= _LARGE_WIDTH
        engine = FullWindow(path, device, threads) if large else ShortWindow(path, threads)
        return Decoder(engine, threads)
    except Exception as error:
        raise ModelError(
            f"Cannot load the Whisper model in {folder} ({error}). If elva converted it, delete "
            "that folder and run again."
        ) from error


def _begin(request: tuple[Any, ...], calls: ThreadPoolExecutor) -> Callable[[], Any]:
    """Start on `request`, and give what waits for its reply."""
    try:
        if request == ("has_gpu",):
            import ctranslate2

            return lambda: ctranslate2.get_cuda_device_count() > 0
        folder, device, *asked = request
        return calls.submit(_decoder(folder, device).transcribe, *asked).result
    except Exception as error:
        return functools.partial(_passed_on, error)


def _passed_on(error: Exception) -> Exception:
    return error if isinstance(error, ModelError) else RuntimeError(repr(error))


def _reply(wait: Callable[[], Any], replies: BinaryIO) -> None:
    try:
        reply = wait()
    except Exception as error:
        reply = _passed_on(error)
    try:
        pickle.dump(reply, replies)
        replies.flush()
    except OSError:
        os._exit(0)


def serve() -> None:
    """Answer pickled requests from the parent, in their order, until it closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    sys.modules.update(dict.fromkeys(("torch", "transformers")))  # type: ignore[arg-type]
    # More threads would round the spectrogram differently, and int8 decoding magnifies that.
    threadpoolctl.threadpool_limits(1, "blas")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies
    calls, replying = ThreadPoolExecutor(2), ThreadPoolExecutor(1)
    try:
        while True:
            replying.submit(_reply, _begin(pickle.load(sys.stdin.buffer), calls), replies)
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)


if __name__ == "__main__":
    serve()
