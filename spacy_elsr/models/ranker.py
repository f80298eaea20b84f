"""The model: scorers, a combiner and a loss, over one shared encoder."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import safetensors.torch
import srsly
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..kb import Entity
from .batch import Batch, Gold, Ranking
from .cascade import Cascade, spread
from .combiners import Combiner
from .encoded_pairs import MaxLengths, descriptions, read_in_groups
from .encoders.base import Encoder, make_forks_safe
from .encoders.word_vectors import WordVectors
from .scorers.base import (
    CheapScorer,
    FeaturePrior,
    ReadingScorer,
    Scorer,
    Setup,
    TrainingVocab,
    TypingScorer,
)
from .scorers.vocabulary import Vocabulary
from .weights import Weights, installed_weights

Loss = Callable[[Tensor, Tensor], Tensor]
S = TypeVar("S", bound=Scorer)

_PREPARED_ENTITIES = 2000


class Ranker(nn.Module):
    """Ranks each mention's candidates. With no `loss`, only the scorers' own losses train it."""

    vectors: WordVectors

    def __init__(
        self,
        encoder: Encoder,
        scorers: dict[str, Scorer],
        combiner: Combiner,
        loss: Loss | None,
        max_lengths: MaxLengths,
        cascade: Cascade,
        pretrained: bool | str,
    ) -> None:
        """`pretrained` is a file of weights to start from, or true for the installed ones."""
        super().__init__()
        self.encoder = encoder
        self.scorers = nn.ModuleDict(scorers)
        self.combiner, self.loss = combiner, loss
        self.max_lengths, self.cascade = max_lengths, cascade
        self.pretrained = pretrained
        self.setup: Setup | None = None
        # Remembers the device until there are weights: Thinc knows it in one thread only.
        self._placeholder = nn.Buffer(torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self._placeholder.device

    def load_pretrained(self, lang: str, features: dict[str, FeaturePrior]) -> None:
        """Create the untrained weights. The encoder is loaded only if something uses it."""
        scorers = self.scorers_of(Scorer).values()
        if self.encoder.searches_by_meaning or any(scorer.needs_encoder for scorer in scorers):
            self.encoder.load_pretrained(lang)
        setup = self._allocate(features)
        if self.pretrained is True:
            self._start_from(installed_weights(self.encoder.base_id), features)
        elif self.pretrained:
            weights = Weights.read(Path(self.pretrained))
            if unfit := self._start_from(weights, features):
                raise InputError(
                    f"{self.pretrained} was pre-trained with another encoder, or other settings "
                    f"of {' and '.join(unfit)}."
                )
        self.to(self.device)
        self.setup = setup

    def _start_from(self, weights: Weights, features: dict[str, FeaturePrior]) -> list[str]:
        """Take the weights that fit, and return the names of the scorers whose weights do not."""
        if is_same_encoder := weights.encoder_id == self.encoder.base_id:
            self.encoder.add_to_weights(weights.encoder_change)
        unfit = []
        for name, scorer in self.scorers_of(Scorer).items():
            if not (own := _tensors_of(name, scorer, weights.scorers, weights.features, features)):
                continue
            fits = _shapes(own) == _shapes(scorer.state_dict())
            if fits and (is_same_encoder or not scorer.needs_encoder):
                scorer.load_state_dict(own)
                scorer.mark_start()
            else:
                unfit.append(name)
        return unfit

    def initialize(self, vocab: TrainingVocab) -> None:
        for scorer in self.scorers_of(Scorer).values():
            scorer.initialize(vocab)

    def prepare(self, entities: list[Entity]) -> None:
        """Cache the entities' descriptions as word pieces, and the states of the first ones."""
        if self.scorers_of(ReadingScorer):
            pieces = descriptions(self.encoder.wordpieces, self.max_lengths, reversed(entities))
            self.encoder.prepare(pieces[-_PREPARED_ENTITIES:])

    def store(self, entities: list[Entity], names: Iterable[str]) -> None:
        """Encode the entities' descriptions, and the names, into the cache on disk."""
        encoder, read = self.encoder, []
        if self.scorers_of(ReadingScorer):
            read = descriptions(encoder.wordpieces, self.max_lengths, entities)
        encoder.store(read, encoder.name_encoder.pieces(names) if encoder.name_encoder else [])

    def to_bytes(self) -> bytes:
        assert self.setup is not None
        state = {
            "encoder": self.encoder.to_bytes() if hasattr(self.encoder, "wordpieces") else None,
            "name_search": self.encoder.search_to_bytes(),
            "scorers": safetensors.torch.save(self.scorers.state_dict()),
            "start": safetensors.torch.save(self._start()),
            "vocabularies": {name: list(known.row) for name, known in self._vocabularies().items()},
            "features": list(self.setup.features),
        }
        return srsly.msgpack_dumps(state)

    def from_bytes(self, saved: bytes, features: dict[str, FeaturePrior]) -> "Ranker":
        """Restore the weights, and match the saved features to the present ones by name."""
        state = srsly.msgpack_loads(saved)
        if state["encoder"] is not None:
            self.encoder.load_bytes(state["encoder"])
            self.encoder.load_search_bytes(state["name_search"])
        setup = self._allocate(features)
        for name, vocabulary in self._vocabularies().items():
            vocabulary.extend(state["vocabularies"][name])
        tensors, start = (safetensors.torch.load(state[part]) for part in ("scorers", "start"))
        for name, scorer in self.scorers_of(Scorer).items():
            scorer.load_state_dict(_tensors_of(name, scorer, tensors, state["features"], features))
            scorer.start |= _tensors_of(name, scorer, start, state["features"], features)
        self.setup = setup
        return self.to(self.device)

    def _allocate(self, features: dict[str, FeaturePrior]) -> Setup:
        make_forks_safe()
        setup = Setup(self.encoder, self.vectors, features)
        for scorer in self.scorers_of(Scorer).values():
            scorer.allocate(setup)
        return setup

    def forward(self, batch: Batch) -> Ranking:
        if batch.gold is not None:
            batch = batch._replace(mask=self.cascade.sample(batch.mask, batch.gold))
        cheap = {name: scorer(batch) for name, scorer in self.scorers_of(CheapScorer).items()}
        first = self.combiner(cheap, batch.mask)
        shortlist = batch.mask
        if cheap:
            shortlist = self.cascade.choose(first.detach(), batch.mask, training=self.training)

        scores = {name: score.detach() for name, score in cheap.items()}
        costly = self._read(batch, shortlist, self.combiner.total(scores, batch.mask))
        loss = first.new_zeros(())
        types: list[list[str]] = [[] for _ in batch.mentions]
        for name, scorer in self.scorers_of(TypingScorer).items():
            costly[name], types, own_loss = scorer(batch, shortlist)
            loss = loss + own_loss
        scores |= {name: spread(score, shortlist) for name, score in costly.items()}
        final = self.combiner(scores, batch.mask)

        if batch.gold is not None:
            # The cheap scorers have a loss of their own: they must be right alone when unread.
            stages = [first, final] if cheap else [final]
            loss = loss + self._loss(stages, scores, shortlist, batch.gold)
        return Ranking(final.detach().exp(), scores, shortlist.any(1), types, loss)

    def scorers_of(self, kind: type[S]) -> dict[str, S]:
        return {name: s for name, s in self.scorers.items() if isinstance(s, kind)}

    def _start(self) -> dict[str, Tensor]:
        scorers = self.scorers_of(Scorer).items()
        return {
            f"{name}.{key}": own for name, scorer in scorers for key, own in scorer.start.items()
        }

    def _vocabularies(self) -> dict[str, Vocabulary]:
        return {name: m for name, m in self.scorers.named_modules() if isinstance(m, Vocabulary)}

    def _read(self, batch: Batch, shortlist: Tensor, cheap: Tensor) -> dict[str, Tensor]:
        if not (scorers := self.scorers_of(ReadingScorer)):
            return {}
        parts: dict[str, list[Tensor]] = {name: [batch.features.new_zeros(0)] for name in scorers}
        for reading in read_in_groups(self.encoder, self.max_lengths, batch, shortlist, cheap):
            for name, scorer in scorers.items():
                parts[name].append(scorer(reading))
        return {name: torch.cat(scores) for name, scores in parts.items()}

    def _loss(
        self, stages: list[Tensor], scores: dict[str, Tensor], shortlist: Tensor, gold: Gold
    ) -> Tensor:
        losses = torch.zeros_like(gold.weights)
        if self.loss is not None:
            losses = sum((self.loss(stage, gold.answers) for stage in stages), losses)
        for name, scorer in self.scorers_of(ReadingScorer).items():
            own = scorer.own_loss(scores[name]) * shortlist
            losses = losses + own.sum(1) / shortlist.sum(1).clamp(min=1)
        costs = (scorer.weight_cost(gold.shrinkage) for scorer in self.scorers_of(Scorer).values())
        prior = (losses.new_zeros(()) + sum(costs)) / max(gold.distinct_links, 1)
        # The prior adds its gradient, but not its value, to the loss that is reported.
        return losses @ gold.weights + (prior - prior.detach())


def _tensors_of(
    name: str,
    scorer: Scorer,
    tensors: dict[str, Tensor],
    saved_features: Sequence[str],
    features: Iterable[str],
) -> dict[str, Tensor]:
    """One scorer's part of all the scorers' tensors, for the present features."""
    prefix = f"{name}."
    own = {key.removeprefix(prefix): t for key, t in tensors.items() if key.startswith(prefix)}
    for key in own.keys() & scorer.feature_tensors():
        own[key] = _rearranged(own[key], saved_features, features)
    return own


def _shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {key: tensor.shape for key, tensor in tensors.items()}


def _rearranged(weights: Tensor, saved: Sequence[str], present: Iterable[str]) -> Tensor:
    """Reorder the last columns from the saved features to the present. A new one gets zeros."""
    first, zeros = weights.shape[-1] - len(saved), weights.shape[-1]
    column_of = {name: column for column, name in enumerate(saved, first)}
    columns = [*range(first), *(column_of.get(name, zeros) for name in present)]
    return nn.functional.pad(weights, (0, 1))[..., columns]
