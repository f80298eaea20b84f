"""From the scorers' scores to log-probabilities of the candidates and NIL."""

import torch
from torch import Tensor, nn


class Combiner(nn.Module):
    """`weights` has a factor for any of the scorers."""

    def __init__(self, weights: dict[str, float]) -> None:
        super().__init__()
        self.weights = weights

    def total(self, scores: dict[str, Tensor], mask: Tensor) -> Tensor:
        total = torch.zeros(mask.shape, device=mask.device).masked_fill(~mask, -torch.inf)
        for name, score in scores.items():
            total = total + self.weights.get(name, 1.0) * score
        return total


class SoftmaxCombiner(Combiner):
    """The sum of a candidate's scores is its log-odds against NIL."""

    def forward(self, scores: dict[str, Tensor], mask: Tensor) -> Tensor:
        return nn.functional.pad(self.total(scores, mask), (0, 1)).log_softmax(1)


class SigmoidCombiner(Combiner):
    """ELSR's ψ: each candidate has a probability of its own, and there is no NIL.

    Rivals can all come close to 1, so linking gives each one's share of the odds instead.
    """

    def forward(self, scores: dict[str, Tensor], mask: Tensor) -> Tensor:
        odds = self.total(scores, mask)
        if self.training:
            return _without_nil(nn.functional.logsigmoid(odds), mask)
        return _without_nil(odds, mask).log_softmax(1)


class NoisyOrCombiner(Combiner):
    """Gupta's eq. 2. Each score is a log-probability and an independent reason. There is no NIL."""

    def forward(self, scores: dict[str, Tensor], mask: Tensor) -> Tensor:
        either = torch.zeros(mask.shape, device=mask.device)
        for name, score in scores.items():
            chance = self.weights.get(name, 1.0) * score.exp()
            either = either + chance - either * chance
        return _without_nil(either.clamp(min=torch.finfo(either.dtype).tiny).log(), mask)


def _without_nil(values: Tensor, mask: Tensor) -> Tensor:
    """NIL is left only for a mention that has no candidate."""
    possible = torch.cat([mask, ~mask.any(1, keepdim=True)], 1)
    return nn.functional.pad(values, (0, 1)).masked_fill(~possible, -torch.inf)
