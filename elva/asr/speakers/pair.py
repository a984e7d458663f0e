"""Share a recording's voice prints between two speakers, or find that there is only one."""

import numpy as np

from elva.asr.speakers.encoder import unit
from elva.records import Floats

# Two halves of one person's speech are more alike than this, and an adult and a child far less.
_ONE_VOICE = 0.94
_ONE_VOICE_AT_ITS_WIDEST = 0.9  # when the halves were chosen to differ
_LEAST_SPREAD = 0.13  # of one speaker's prints along the line to the other's, which has length 1
_STRANGER = 0.15  # a print this much less like either speaker than is usual may be a third's
_SUREST = 7.0


def log_odds(prints: Floats, seconds: Floats, leaning: Floats | None = None) -> Floats | None:
    """For each of `prints`, the log odds by voice that the first of two speakers made it.

    Args:
        prints: The encoder's unit vectors.
        seconds: How much speech each was made from.
        leaning: Log odds from other evidence, which say who is first. Without them, either is.

    Returns:
        None if there are not two voices to be told apart.
    """
    if len(prints) < 4:
        return None
    trust = np.clip(seconds / 1.2, 0.25, 1)
    limit = _ONE_VOICE_AT_ITS_WIDEST if leaning is None else _ONE_VOICE
    if leaning is None:
        centred = (prints - np.average(prints, 0, trust)) * trust[:, None]
        widest = np.linalg.svd(centred, full_matrices=False)[2][0]
        leaning, first = np.zeros(len(prints)), (centred @ widest > 0).astype(float)
    else:
        first = chance(2 * leaning)
    for _ in range(6):
        shares = np.stack([first, 1 - first])
        if shares.sum(1).min() < 1.3:
            return None
        odds = _against_the_rest(prints, shares, trust)
        # Soft shares, or words that count for much, would keep the two voices blurred.
        first = chance(3 * odds + leaning)
    is_first = first > 0.5
    groups = [(prints[rows], trust[rows]) for rows in (is_first, ~is_first)]
    if min(len(group) for group, _ in groups) < 2 or _likeness(groups) > limit:
        return None
    return odds


def chance(odds: Floats) -> Floats:
    """Log `odds` as probabilities."""
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def _against_the_rest(prints: Floats, shares: Floats, trust: Floats) -> Floats:
    """Each print is left out of the voices that it is compared with, or it would confirm itself."""
    weights = shares * trust
    voices = unit((weights @ prints)[:, None] - weights[:, :, None] * prints)
    nearness = (voices * prints).sum(2)
    lean = nearness[0] - nearness[1]
    high, low = weights @ lean / weights.sum(1)
    if high <= low:
        return np.zeros(len(prints))
    place = (lean - low) / (high - low)
    variance = (weights * (place - [[1], [0]]) ** 2).sum() / len(prints)
    odds = np.clip((place - 0.5) * trust / max(variance, _LEAST_SPREAD**2) / 2, -_SUREST, _SUREST)
    nearest = nearness.max(0)
    strange = nearest < np.median(nearest) - _STRANGER / np.sqrt(trust)
    return np.asarray(np.where(strange, odds.clip(-0.5, 0.5), odds))


def _likeness(groups: list[tuple[Floats, Floats]]) -> float:
    """The cosine between two voices, corrected for how few prints there are of each."""
    means = [trust @ prints / trust.sum() for prints, trust in groups]
    own = [
        (np.sum((trust @ prints) ** 2) - trust @ trust) / (trust.sum() ** 2 - trust @ trust)
        for prints, trust in groups
    ]
    return float(means[0] @ means[1] / np.sqrt(max(own[0] * own[1], 1e-9)))
