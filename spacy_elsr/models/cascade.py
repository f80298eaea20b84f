"""Which candidates are worth the cost of reading."""

from typing import NamedTuple

import torch
from torch import Tensor

from .batch import Gold

_LEAST_CHANCE = 0.003
_READ_ANYWAY = 0.05  # In training, so that the encoder also meets easy mentions.


class Cascade(NamedTuple):
    """A mention's best `shortlist` are read, unless an answer has passed `decided`.

    With no `shortlist`, all are read. Training keeps `negatives` wrong candidates, or else all.
    """

    decided: float
    shortlist: int | None
    negatives: int | None

    def choose(self, log_probabilities: Tensor, mask: Tensor, *, training: bool) -> Tensor:
        is_open = log_probabilities.amax(1).exp() <= self.decided
        if training:
            is_open |= torch.rand(is_open.shape, device=mask.device) < _READ_ANYWAY
        if self.shortlist is None:
            return mask & is_open[:, None]
        chances = log_probabilities[:, :-1].exp()
        # By value and not by rank, so that equal candidates are read together.
        last = chances.topk(min(self.shortlist, mask.shape[1])).values[:, -1:]
        least = (chances.amax(1, keepdim=True) / 2).clamp(max=_LEAST_CHANCE)
        return mask & is_open[:, None] & (chances >= torch.maximum(0.999 * last, least))

    def sample(self, mask: Tensor, gold: Gold) -> Tensor:
        """A mention that has no right candidate, or no wrong one, makes no pair and keeps none."""
        if self.negatives is None:
            return mask
        right = gold.answers[:, :-1]
        wrong = mask & ~right
        draws = torch.rand(mask.shape, device=mask.device) + wrong
        drawn = draws.argsort(1, descending=True).argsort(1) < self.negatives
        return (right | (wrong & drawn)) & (right.any(1) & wrong.any(1))[:, None]


def spread(scores: Tensor, shortlist: Tensor) -> Tensor:
    """A candidate off the shortlist gets the lowest score on it, so it overtakes none unread."""
    table = scores.new_full(shortlist.shape, torch.inf).masked_scatter(shortlist, scores)
    lowest = table.amin(1, keepdim=True).nan_to_num(posinf=0)
    return torch.where(shortlist, table, lowest)
