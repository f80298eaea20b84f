"""Scores a candidate by aligning the mention's context with the entity's description."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .interaction import POOLINGS, Side, match
from .reading import Reading
from .scorer import ReadingScorer, Setup, silent_mlp

# A piece's place is the band of its distance from the mention, or else the document's lead.
_BANDS = (-9, -4, -2, -1, 0, 1, 3, 8)
_LEAD = len(_BANDS) + 1
_PLACE_WEIGHTS = (-1.0, -0.5, 0.0, 0.5, 2.0, 0.5, 0.0, -0.5, -1.0, -1.0)


class ElsrSettings(NamedTuple):
    width: int | None
    hidden: int
    pooling: str
    operations: list[str]
    mark_mention: bool
    word_dropout: float
    penalty: float


class Marker(nn.Module):
    """Marks the mention after the encoder, so that a sentence's mentions share one pass."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(len(_PLACE_WEIGHTS), width))
        self.weights = nn.Parameter(torch.tensor(_PLACE_WEIGHTS))
        self.bands = nn.Buffer(torch.tensor(_BANDS))

    def forward(self, context: Side, reading: Reading) -> Side:
        places = torch.bucketize(reading.distance, self.bands)
        places = torch.cat([places, torch.full_like(reading.lead, _LEAD)], 1)
        weights = self.weights[places].masked_fill(context.weights == 0, -torch.inf).softmax(1)
        return Side(context.states + nn.functional.embedding(places, self.vectors), weights)


class ElsrScorer(ReadingScorer):
    def __init__(self, settings: ElsrSettings) -> None:
        super().__init__()
        self.settings = settings

    def allocate(self, setup: Setup) -> None:
        width = self.settings.width or setup.encoder.width
        self.narrow = nn.Sequential()
        if self.settings.width:
            norm = nn.LayerNorm(width)
            # Keeps the dot products of eq. 3 in the range where a softmax still has gradients.
            nn.init.constant_(norm.weight, 1.5 * width**-0.25)
            self.narrow.extend([nn.Linear(setup.encoder.width, width, bias=False), norm])
        self.marker = Marker(width) if self.settings.mark_mention else None
        probe = Side(torch.zeros(1, 1, width), torch.ones(1, 1))
        self.mlp = silent_mlp(self._match(probe, probe).shape[1], self.settings.hidden, dropout=0)

    def forward(self, reading: Reading) -> Tensor:
        states = self.narrow(reading.states)
        context = self._side(states, torch.cat([reading.sentence, reading.lead], 1))
        if self.marker is not None:
            context = self.marker(context, reading)
        context = Side(*(part.index_select(0, reading.mention_of) for part in context))
        return self.mlp(self._match(context, self._side(states, reading.description))).squeeze(-1)

    def own_loss(self, scores: Tensor) -> Tensor:
        """The MLP could learn a small corpus by heart, so a large score has a price."""
        return self.settings.penalty * scores**2

    def _match(self, context: Side, description: Side) -> Tensor:
        pool = POOLINGS[self.settings.pooling]
        return match(*pool(context, description), self.settings.operations)

    def _side(self, states: Tensor, texts: Tensor) -> Side:
        kept = texts > 0
        if self.training:
            kept &= torch.rand(texts.shape, device=texts.device) >= self.settings.word_dropout
            kept[:, 0] = True  # No text may be empty.
        return Side(nn.functional.embedding(texts, states), kept / kept.sum(1, keepdim=True))
