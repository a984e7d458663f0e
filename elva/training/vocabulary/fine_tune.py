"""Train a low-rank adapter on the cross-encoder's top, saving as it goes so that it can resume."""

import copy
import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import peft
import safetensors.torch
import torch

from elva.progress import progress
from elva.records import Floats
from elva.scoring.vocabulary.cross_encoder import Top
from elva.scoring.vocabulary.pairs import Pair
from elva.storage import write_atomic

log = logging.getLogger(__name__)

_RANK, _SCALE = 16, 2
_MODULES = r"layers\..*\.(query_proj|key_proj|value_proj|dense)"
_BATCH = 24
_SAVE_EVERY_SECONDS = 60


@dataclass(frozen=True)
class Example:
    pair: Pair
    score: float
    weight: float = 1.0


@dataclass(frozen=True)
class Tuning:
    """One pass over the examples. `start` names the weights that it starts from."""

    label: str
    start: str
    examples: Sequence[Example]
    learning_rate: float
    seed: int = 0

    def checkpoint(self, folder: Path) -> Path:
        """Named by all that decides the result, so that no other training resumes from it."""
        key = repr((self, _RANK, _SCALE, _MODULES, _BATCH))
        return folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.safetensors"

    def batches(self) -> list[list[int]]:
        """Shuffled, with pairs of like length together."""
        generator = np.random.default_rng(self.seed)
        lengths = [len(" ".join(example.pair).split()) for example in self.examples]
        order = np.argsort(lengths + generator.uniform(0, 2, len(lengths))).tolist()
        batches = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
        return [batches[index] for index in generator.permutation(len(batches))]


def fine_tune(
    tuning: Tuning,
    load_top: Callable[[], Top],
    states: Callable[[list[Pair]], list[torch.Tensor]],
    checkpoints: Path,
) -> dict[str, Floats]:
    """The adapter. A training that has finished before loads no network."""
    path, batches = tuning.checkpoint(checkpoints), tuning.batches()
    saved = safetensors.torch.load(path.read_bytes()) if path.exists() else {}
    if int(saved.get("done", 0)) < len(batches):
        saved = _train(tuning, copy.deepcopy(load_top()), states, saved, path)
    adapter = {}
    for name, tensor in saved.items():
        if name.startswith("weights/"):
            name = name.removeprefix("weights/").replace("lora_A.default.weight", "down")
            name = name.replace("lora_B.default.weight", "up")
            adapter[name] = (tensor * (_SCALE if name.endswith(".up") else 1)).half().numpy()
    return adapter


def _train(
    tuning: Tuning,
    top: Top,
    states: Callable[[list[Pair]], list[torch.Tensor]],
    saved: dict[str, torch.Tensor],
    path: Path,
) -> dict[str, torch.Tensor]:
    torch.manual_seed(tuning.seed)
    settings = peft.LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=_MODULES)
    peft.inject_adapter_in_model(settings, top)
    top.head.requires_grad_(True)
    weights = {name: tensor for name, tensor in top.named_parameters() if tensor.requires_grad}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.01)
    for name, tensor in weights.items() if saved else ():
        tensor.data.copy_(saved[f"weights/{name}"])
        moments = {
            key: saved[f"{key}/{name}"].to(tensor.device) for key in ("exp_avg", "exp_avg_sq")
        }
        optimiser.state[tensor] = {"step": saved["done"].float(), **moments}

    batches, done = tuning.batches(), int(saved.get("done", 0))
    quiet, last_saved = not log.isEnabledFor(logging.INFO), time.monotonic()
    steps = range(done, len(batches))
    for step in progress(
        tuning.label, "steps", steps, total=len(batches), initial=done, disable=quiet
    ):
        batch = [tuning.examples[row] for row in batches[step]]
        with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
            predicted = top(states([example.pair for example in batch]))[:, 0].float()
        scores, shares = predicted.new_tensor([(e.score, e.weight) for e in batch]).T
        torch.autograd.backward((shares * (predicted - scores) ** 2).mean())
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        warm_up, decay = (step + 1) / (0.06 * len(batches)), 1 - step / len(batches)
        optimiser.param_groups[0]["lr"] = tuning.learning_rate * min(warm_up, decay)
        optimiser.step()
        optimiser.zero_grad()
        if step == steps[-1] or time.monotonic() - last_saved > _SAVE_EVERY_SECONDS:
            saved = {"done": torch.tensor(step + 1)}
            for name, tensor in weights.items():
                saved[f"weights/{name}"] = tensor.detach().cpu()
                for key in ("exp_avg", "exp_avg_sq"):
                    saved[f"{key}/{name}"] = optimiser.state[tensor][key].cpu()
            write_atomic(path, safetensors.torch.save(saved))
            last_saved = time.monotonic()
    return saved


def _has_bfloat16() -> bool:
    """Where the processor has it, training is over twice as fast. Elsewhere it is slower."""
    return bool(torch.cpu._is_avx512_bf16_supported())
