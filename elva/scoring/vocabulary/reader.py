"""The fine-tuned cross-encoder, behind the vector cache. torch is imported only on a miss."""

import functools
import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from elva import hub
from elva.progress import progress
from elva.records import Floats
from elva.scoring.encoder import ANSWER_CACHE, device_for
from elva.scoring.vector_cache import VectorCache
from elva.scoring.vocabulary.pairs import Pair

if TYPE_CHECKING:
    import torch

    from elva.scoring.vocabulary.cross_encoder import Top, Trunk

log = logging.getLogger(__name__)

TOP_SHARE = 0.25  # of the layers, which the second adapter changes again
_WINDOW = 256


@dataclass(frozen=True)
class Adapter:
    """`layers.N.MODULE.up` and `.down` are a low-rank change to a module. `head.*` is the head."""

    tensors: Mapping[str, Floats] = field(compare=False, repr=False)
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        content = b"".join(self.tensors[name].tobytes() for name in sorted(self.tensors))
        object.__setattr__(self, "digest", hashlib.sha256(content).hexdigest())


@dataclass(frozen=True)
class Reading:
    """A row a pair. The last three come from the first adapter alone, which has seen no rating."""

    tuned_score: Floats
    written_score: Floats
    last: Floats
    middle: Floats


@dataclass(frozen=True)
class Reader:
    """`adapters` are the one tuned on written answers, then any that finishes it on ratings.

    `keep_states` caches the trunk's output too. It is large, and only training reads it again.
    """

    name: str
    adapters: tuple[Adapter, ...]
    device: str = "auto"
    keep_states: bool = False

    def read(self, pairs: Sequence[Pair]) -> Reading:
        cache = VectorCache(ANSWER_CACHE)
        depths = range(1, len(self.adapters) + 1)
        keys = {(p, d): self._key("top", self.adapters[:d], p) for p in pairs for d in depths}
        rows = cache.get(list(keys.values()))
        missing = list(dict.fromkeys(p for (p, _), key in keys.items() if key not in rows))
        quiet = len(missing) < 100 or not log.isEnabledFor(logging.INFO)
        with progress("Reading", "answers", total=len(missing), disable=quiet) as bar:
            for start in range(0, len(missing), _WINDOW):
                window = missing[start : start + _WINDOW]
                wanted = {d: [p for p in window if keys[p, d] not in rows] for d in depths}
                # Rounded as the cache rounds, so that a rerun gives the same scores.
                fresh = {keys[k]: row.astype(np.float16) for k, row in self._rows(wanted)}
                cache.put(fresh)
                rows.update(fresh)
                bar.update(len(window))
        first = np.array([rows[keys[pair, 1]] for pair in pairs], np.float32)
        tuned = np.array([rows[keys[pair, depths[-1]]][0] for pair in pairs], np.float32)
        return Reading(tuned, first[:, 0], *np.hsplit(first[:, 1:], 2))

    def states(self, pairs: Sequence[Pair]) -> list["torch.Tensor"]:
        import torch

        def compute(wanted: Sequence[Pair]) -> list[torch.Tensor]:
            return device_for(self.device).run(lambda on: self._parts(on)[0].states(wanted))

        if not self.keep_states:
            return compute(pairs)
        cache = VectorCache(ANSWER_CACHE)
        keys = {pair: self._key("trunk", self.adapters[:1], pair) for pair in pairs}
        flat = cache.get(list(keys.values()))
        if missing := [pair for pair, key in keys.items() if key not in flat]:
            computed = zip(missing, compute(missing), strict=True)
            fresh = {keys[pair]: state.numpy().ravel() for pair, state in computed}
            cache.put(fresh)
            flat.update(fresh)
        width = len(self.adapters[0].tensors["head.weight"][0])
        return [torch.tensor(flat[keys[pair]]).view(-1, width) for pair in pairs]

    def top(self, device: str, depth: int = 1) -> "Top":
        """The top, with the first `depth` adapters in it."""
        if depth == 1:
            return self._parts(device)[1]
        return _finished(self.name, self.adapters[:depth], device)

    def _rows(self, wanted: Mapping[int, list[Pair]]) -> Iterator[tuple[tuple[Pair, int], Floats]]:
        """For each number of adapters, the score of each pair. One adapter adds the two vectors."""
        pairs = list(dict.fromkeys(pair for some in wanted.values() for pair in some))
        trunk = dict(zip(pairs, self._trunk(pairs), strict=True))
        for depth, some in wanted.items():
            if not some:
                continue
            found = self._top(depth, [trunk[pair] for pair in some])
            for pair, row in zip(some, found, strict=True):
                middle = np.asarray(trunk[pair]).mean(0, dtype=np.float32)
                yield (pair, depth), np.r_[row, middle] if depth == 1 else row[:1]

    def _trunk(self, pairs: list[Pair]) -> list[Any]:
        return self.states(pairs)

    def _top(self, depth: int, states: list[Any]) -> Floats:
        return device_for(self.device).run(lambda on: self.top(on, depth).read(states))

    def _parts(self, device: str) -> tuple["Trunk", "Top"]:
        return _adapted(self.name, self.adapters[0], device)

    def _key(self, part: str, adapters: tuple[Adapter, ...], pair: Pair) -> bytes:
        return hashlib.sha256(repr((self._revision, part, adapters, pair)).encode()).digest()

    @functools.cached_property
    def _revision(self) -> str:
        return hub.revision_of(self.name)


@functools.lru_cache(maxsize=2)
def _adapted(name: str, adapter: Adapter, device: str) -> tuple["Trunk", "Top"]:
    from elva.scoring.vocabulary.cross_encoder import split

    trunk, top = split(name, TOP_SHARE)
    trunk.merge(adapter.tensors)
    top.merge(adapter.tensors)
    return trunk.to(device), top.to(device)


@functools.lru_cache(maxsize=2)
def _finished(name: str, adapters: tuple[Adapter, ...], device: str) -> "Top":
    import copy

    top = copy.deepcopy(_adapted(name, adapters[0], device)[1])
    for adapter in adapters[1:]:
        top.merge(adapter.tensors)
    return top
