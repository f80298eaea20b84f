"""Scores candidates by cosines of the encoder's states, which need no training."""

import torch
from torch import Tensor, nn

from .reading import Reading
from .scorer import ReadingScorer, Setup, silent_mlp

# For each cosine, its untrained weight and the value at which it speaks neither for nor against.
COSINES = {
    "sentence": (3.0, 0.2),
    "lead": (3.5, 0.12),
    "mention": (1.0, 0.42),
    "neighbours": (1.0, 0.05),
    "name": (1.0, 0.85),
    "mention_aligned": (0.0, 0.85),
    "name_aligned": (0.0, 0.85),
}
_NEIGHBOURS = 4
_TINY = 1e-6


class SimilarityScorer(ReadingScorer):
    def __init__(self, *, width: int, dropout: float) -> None:
        super().__init__()
        self.width, self.dropout = width, dropout

    def allocate(self, setup: Setup) -> None:
        weights, neutral = torch.tensor(list(COSINES.values())).T
        self.weights = nn.Parameter(weights.clone())
        self.neutral = nn.Buffer(neutral.clone())
        inputs = len(COSINES) + len(setup.evidence_weights)
        self.correction = silent_mlp(inputs, self.width, self.dropout)

    def forward(self, reading: Reading) -> Tensor:
        excess = cosines(reading) - self.neutral
        # Cosines vary far less than the evidence does, so they are stretched for the MLP.
        inputs = torch.cat([5 * excess, reading.evidence], -1)
        return excess @ self.weights + self.correction(inputs).squeeze(-1)


def cosines(reading: Reading) -> Tensor:
    """P, len(COSINES). Four contexts against the description, and then name against name."""
    distance = reading.distance.abs()
    contexts = [
        reading.sentence,
        reading.lead,
        reading.sentence * (distance == 0),
        reading.sentence * ((distance > 0) & (distance <= _NEIGHBOURS)),
    ]
    context = torch.stack([reading.mean(text) for text in contexts], 1)[reading.mention_of]
    to_description = torch.cosine_similarity(
        context, reading.mean(reading.description)[:, None], -1
    )
    return torch.cat([to_description, _between_names(reading)], 1)


def _between_names(reading: Reading) -> Tensor:
    """The cosine of the two means, and how well each name's pieces are matched in the other."""
    unlike = reading.names[0][:, 0] > 0
    own, closest = (nn.functional.embedding(name[unlike], reading.states) for name in reading.names)
    own_size, closest_size = own.norm(dim=-1), closest.norm(dim=-1)
    pairs = own @ closest.mT / (own_size[..., None] * closest_size[:, None]).clamp(min=_TINY)
    values = [
        torch.cosine_similarity(own.sum(1), closest.sum(1), -1),
        (pairs.amax(2) * own_size).sum(1) / own_size.sum(1).clamp(min=_TINY),
        (pairs.amax(1) * closest_size).sum(1) / closest_size.sum(1).clamp(min=_TINY),
    ]
    return own.new_ones(len(unlike), len(values)).index_put((unlike,), torch.stack(values, 1))
