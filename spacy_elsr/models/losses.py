"""Each loss maps log-probabilities and the right answers, both M by K + 1, to M values.

A mention whose right answers are all ruled out, as NIL is by some combiners, has no loss.
"""

import torch
from torch import Tensor


def softmax_loss(log_probabilities: Tensor, gold: Tensor) -> Tensor:
    """Cross-entropy, where any of several answers may be right."""
    right = gold & log_probabilities.isfinite()
    floor = torch.finfo(log_probabilities.dtype).min
    return torch.where(right.any(1), -log_probabilities.masked_fill(~right, floor).logsumexp(1), 0)


def margin_loss(log_probabilities: Tensor, gold: Tensor) -> Tensor:
    """ELSR's eq. 9: the right answer's probability should pass each wrong one's by 1."""
    probabilities, possible = log_probabilities.exp(), log_probabilities.isfinite()
    wrong = ~gold & possible & (gold & possible).any(1, keepdim=True)
    shortfall = (1 - (probabilities * gold).amax(1, keepdim=True) + probabilities).relu()
    return (shortfall * wrong).sum(1) / wrong.sum(1).clamp(min=1)
