"""Losses for ordered labels."""

import torch
from torch.nn import functional


def soft_kappa(probabilities: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Quadratic weighted kappa, with predicted probabilities in the place of counts."""
    levels = torch.arange(probabilities.shape[1], device=labels.device, dtype=probabilities.dtype)
    weights = (levels[:, None] - levels) ** 2
    observed = functional.one_hot(labels, len(levels)).to(probabilities.dtype).T @ probabilities
    expected = observed.sum(1, keepdim=True) * observed.sum(0) / len(labels)
    kappa: torch.Tensor = 1 - (weights * observed).sum() / (weights * expected).sum().clamp(1e-8)
    return kappa


def kappa_loss(logits: torch.Tensor, labels: torch.Tensor, epsilon: float = 1e-6) -> torch.Tensor:
    return torch.log(1 - soft_kappa(logits.softmax(1), labels) + epsilon)


def coral_loss(logits: torch.Tensor, levels: torch.Tensor) -> torch.Tensor:
    """Logit k answers "is the level above k?". Levels count from 0."""
    above = levels[:, None] > torch.arange(logits.shape[1], device=levels.device)
    total = functional.binary_cross_entropy_with_logits(logits, above.float(), reduction="sum")
    return total / len(levels)


def ordinal_triplet_loss(points: torch.Tensor, levels: torch.Tensor, margin: float) -> torch.Tensor:
    """A text must lie nearer to its own level than to another, by `margin` for each level apart."""
    distance = torch.cdist(points, points)
    apart = (levels[:, None] - levels).abs()
    is_self = torch.eye(len(levels), dtype=torch.bool, device=levels.device)
    triplets = ((apart == 0) & ~is_self)[:, :, None] & (apart > 0)[:, None, :]
    shortfall = (distance[:, :, None] - distance[:, None, :] + margin * apart[:, None, :]).relu()
    return (shortfall * triplets).sum() / triplets.sum().clamp(1)
