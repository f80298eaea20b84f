"""Entity vectors: learned for the entities of the training set, and derived for others (§6.2)."""

import zlib
from collections.abc import Sequence
from itertools import compress

import numpy
import torch
from torch import Tensor, nn

from ....cache import BatchCache
from ....kb import Entity
from ..vocabulary import Vocabulary
from .description import DescriptionEncoder
from .settings import INIT_STD, GuptaSettings
from .words import WordTable

_CACHED_ENTITIES = 50_000
_FITTING_STEPS = 20
_L2_PENALTY = 1.0


class EntityEncoder(nn.Module):
    """Looks up an entity's learned vector, or derives one from its description and types."""

    def __init__(self, words: WordTable, settings: GuptaSettings) -> None:
        super().__init__()
        self.settings = settings
        self.learned = Vocabulary(settings.width, INIT_STD)
        self.types = Vocabulary(settings.width, INIT_STD)
        self.descriptions = DescriptionEncoder(words, settings)
        self.type_offsets = None if settings.fit_types else Vocabulary(settings.width, 0.0)
        self._cache: BatchCache[Entity, Tensor] = BatchCache(_CACHED_ENTITIES)

    def forget(self) -> None:
        """Clear the cache of derived vectors, after the weights have changed."""
        self._cache.clear()

    def forward(self, entities: Sequence[Entity], dropped: Sequence[bool]) -> Tensor:
        """Return the entities' vectors. A `dropped` one is derived even if it has been learned."""
        rows = self.learned.row
        is_new = [drop or e.id not in rows for e, drop in zip(entities, dropped, strict=True)]
        old = [rows[entity.id] for entity, new in zip(entities, is_new, strict=True) if not new]
        cold = self._cold_start(list(compress(entities, is_new)))
        order = torch.tensor(is_new, dtype=torch.long).argsort(stable=True).argsort()
        return torch.cat([self.learned.vectors[old], cold])[order.to(cold.device)]

    def _cold_start(self, entities: list[Entity]) -> Tensor:
        if not entities:
            return self.learned.vectors[:0]
        if self.training:
            return self._derive(entities)
        found = self._cache.fetch(
            entities, lambda new: dict(zip(new, map(Tensor.clone, self._derive(new)), strict=True))
        )
        return torch.stack([found[entity] for entity in entities])

    def _derive(self, entities: list[Entity]) -> Tensor:
        uses_types = self.settings.starts_from("types") and bool(self.types.row)
        if self.settings.starts_from("description"):
            vectors = self.descriptions(entities)
        elif uses_types and self.type_offsets is not None:
            # A random start would drown the offsets, which are small.
            vectors = self.learned.vectors.new_zeros(len(entities), self.settings.width)
        else:
            vectors = _random_vectors(entities, self.settings.width).to(self.learned.vectors.device)
        if uses_types:
            targets = self.types.indicators([entity.types for entity in entities])
            if self.type_offsets is not None:
                return vectors + targets @ self.type_offsets.vectors
            return vectors + fit_types(vectors.detach(), self.types.vectors.detach(), targets)
        return vectors


def fit_types(start: Tensor, types: Tensor, targets: Tensor) -> Tensor:
    """Find the offsets from `start` that minimise the entity-type loss, with an L2 penalty.

    Each row takes a fixed number of gradient steps, so its result does not depend on the batch.
    An entity with no known type gets an offset of zero.
    """
    spectral_norm = torch.linalg.matrix_norm(types.cpu(), 2)  # MPS has no SVD.
    rate = 1 / (spectral_norm**2 / 4 + _L2_PENALTY)
    # An offset is a weighted sum of type vectors, so only those weights need fitting.
    gram, logits = types @ types.T, start @ types.T
    weights = torch.zeros_like(targets)
    for _ in range(_FITTING_STEPS):
        errors = (logits + weights @ gram).sigmoid() - targets
        weights -= rate * (errors + _L2_PENALTY * weights)
    return weights @ types * targets.any(1, keepdim=True)


def _random_vectors(entities: list[Entity], width: int) -> Tensor:
    """Random vectors that depend on the ids alone."""
    generators = (numpy.random.default_rng(zlib.crc32(entity.id.encode())) for entity in entities)
    vectors = numpy.stack([g.standard_normal(width, dtype=numpy.float32) for g in generators])
    return INIT_STD * torch.from_numpy(vectors)
