"""Losses for ordered labels."""

import torch
from torch.nn import functional


def soft_kappa(probabilities: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Quadratic weighted kappa, with predicted probabilities in the place of counts."""
    levels = torch.arange(probabilities.shape[1], device=labels.device, dtype=probabilities.dtype)
    costs = (labels[:, None] - levels).square()
    # By chance, a prediction meets every label alike, so it pays the mean cost.
    observed, expected = (probabilities * costs).sum(), (probabilities * costs.mean(0)).sum()
    kappa: torch.Tensor = 1 - observed / expected.clamp(1e-8)
    return kappa


def kappa_loss(logits: torch.Tensor, labels: torch.Tensor, epsilon: float = 1e-6) -> torch.Tensor:
    return torch.log(1 - soft_kappa(logits.softmax(1), labels) + epsilon)


def contrastive_loss(
    points: torch.Tensor, labels: torch.Tensor, temperature: float
) -> torch.Tensor:
    """The supervised contrastive loss: by cosine, a point should pick out those with its label.

    A point whose label no other has is only something for the rest to move away from.
    """
    directions = functional.normalize(points)
    is_self = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    # Not minus infinity, which would give NaN when multiplied by a mask.
    picks = (directions @ directions.T / temperature).masked_fill(is_self, -1e9).log_softmax(1)
    alike = (labels[:, None] == labels) & ~is_self
    partners = alike.sum(1)
    return -((picks * alike).sum(1) / partners.clamp(1)).sum() / (partners > 0).sum().clamp(1)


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
