"""The gradient-descent loop that the small heads share: AdamW, a scheduler and early stopping."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn

EpochHook = Callable[[int, float], None]


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    weight_decay: float
    epochs: int
    patience: int
    batch_size: int
    seed: int = 0


def descend(
    network: nn.Module,
    rows: int,
    loss_of: Callable[[torch.Tensor], torch.Tensor],
    validation_error: Callable[[], float],
    schedule: Schedule,
    on_epoch: EpochHook | None = None,
) -> list[tuple[float, float]]:
    """Leave `network` at its best epoch, and return each epoch's loss and validation error."""
    optimiser = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(
        optimiser, factor=0.5, patience=schedule.patience // 2
    )
    order = torch.Generator().manual_seed(schedule.seed)
    history: list[tuple[float, float]] = []
    best_epoch, best_state = 0, network.state_dict()
    for epoch in range(schedule.epochs):
        network.train()
        batches = torch.randperm(rows, generator=order).tensor_split(
            -(-rows // schedule.batch_size)
        )
        total = 0.0
        for batch in batches:
            optimiser.zero_grad()
            loss = loss_of(batch)
            torch.autograd.backward(loss)
            optimiser.step()
            total += loss.item()
        network.eval()
        with torch.no_grad():
            error = validation_error()
        history.append((total / len(batches), error))
        scheduler.step(error)
        if on_epoch:
            on_epoch(epoch, error)
        if epoch == 0 or error < history[best_epoch][1]:
            best_epoch, best_state = epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= schedule.patience:
            break
    network.load_state_dict(best_state)
    return history
