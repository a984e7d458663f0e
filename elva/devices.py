"""Choose between CPU and GPU, and survive a GPU that fails after loading."""

import logging
import os
from collections.abc import Callable
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")

DEVICES = ("auto", "cpu", "cuda")


def cpu_threads() -> int:
    """How many threads a model may use. `OMP_NUM_THREADS` sets it."""
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(limit) > 0:
        return int(limit)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)


def torch_has_gpu() -> bool:
    """Whether torch can use CUDA."""
    import torch

    return torch.cuda.is_available()


class Device:
    """Runs work on the GPU until it first fails there, and on the CPU from then on."""

    def __init__(self, wanted: str = "auto", has_gpu: Callable[[], bool] = torch_has_gpu) -> None:
        self._name = wanted
        self._has_gpu = has_gpu

    def run(self, work: Callable[[str], T]) -> T:
        """Call `work` with the device's name, and again with `cpu` if the GPU fails."""
        if self._name == "auto":
            self._name = "cuda" if self._has_gpu() else "cpu"
        if self._name == "cuda":
            # A CUDA mismatch shows at the first computation, and as many kinds of exception.
            try:
                return work("cuda")
            except Exception as error:
                log.warning("The GPU failed (%s). Going on with the CPU.", error)
                self._name = "cpu"
        return work("cpu")
