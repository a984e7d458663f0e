"""What a cluster's worker keeps in memory: the models of one phase at a time."""

import ctypes
import gc
import sys
import threading
from collections.abc import Sequence
from typing import Any

from elva.pipelines.core import Pipeline, R

_lock = threading.Lock()  # a worker may have been given several threads, and models take one
_resident: Pipeline[Any] | None = None


def run_alone(part: Pipeline[R], batch: Sequence[R]) -> list[R]:
    """Run `part` on `batch`, after freeing what another phase left in this process.

    The worker sees to this itself, since it outlives a run and may serve two at once.
    """
    global _resident
    with _lock:
        previous, _resident = _resident, part
        if previous and previous.stages[0].phase != part.stages[0].phase:
            previous.release()
            del previous
            _unload_scorers()
        return part(batch)


def _unload_scorers() -> None:
    """Their modules cache them past `release`, because a local run goes on to learn with them."""
    for name, module in list(sys.modules.items()):
        if name.startswith("elva.scoring."):
            for member in list(vars(module).values()):
                if hasattr(member, "cache_clear"):
                    member.cache_clear()
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # or glibc keeps what the many small layers have freed
