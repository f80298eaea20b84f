"""An encoder that runs a transformer's layers (ELSR, eq. 1 and 2)."""

from collections.abc import Sequence
from contextlib import nullcontext
from copy import deepcopy
from typing import Any, Self

import numpy
import torch
from spacy_transformers import TransformerModel
from torch import Tensor, nn

from ...batches import batched_by_length
from ...cache import BatchCache
from ...errors import InputError
from ..names import NO_NAME_SEARCH, NameSearch
from .base import NOTHING_TO_STORE, Encoder, States, concatenate
from .precision import has_bert_layers, has_bfloat16, with_bfloat16_layers
from .pretrained import PER_LAYER_SETTINGS, restore_model
from .stored import StoredEncoder
from .whitening import static_table
from .wordpieces import Pieces, WordPieces, bare_tokenizer

_CACHE_BYTES = 256 * 2**20
_FROZEN_CACHE_BYTES = 2 * 2**30
_BATCH_PIECES, _CUDA_BATCH_PIECES = 1024, 32768
# Padding shifts the states, so a sequence's own length decides it, and not its neighbours'.
_LENGTH_STEP = 8


class TransformerEncoder(Encoder):
    """Returns the mean of the hidden states of `layers`, or by default the last layer's."""

    transformer: nn.Module
    # Names are compared by the base model: tuning on contexts spoils it for that.
    untuned: nn.Module

    def __init__(
        self,
        name: str | None,
        *,
        layers: list[int] | None,
        tuned_layers: int | None,
        learn_rate_scale: float,
        mixed_precision: bool,
        name_search: NameSearch = NO_NAME_SEARCH,
        revision: str | None = None,
        synonyms: int = 0,
    ) -> None:
        super().__init__(name, synonyms, name_search, revision=revision)
        self.layers, self.tuned_layers = layers, tuned_layers
        self.learn_rate_scale, self.mixed_precision = learn_rate_scale, mixed_precision
        self._frozen = False
        self._halved: BatchCache[tuple[nn.Module, torch.device], nn.Module] = BatchCache(2)
        self._quantised: BatchCache[nn.Module, StoredEncoder] = BatchCache(2)
        self._cache: BatchCache[Pieces, Tensor] = BatchCache(_CACHE_BYTES, _bytes_of)

    def to_bytes(self) -> bytes:
        return self._source.to_bytes()

    def load_bytes(self, saved: bytes) -> None:
        self.set_model(restore_model(saved))

    def untuned_weights(self) -> dict[str, Tensor]:
        if not self.name_search.nearest:
            return {}
        tuned = (name for name, w in self.transformer.named_parameters() if w.requires_grad)
        return {name: self.untuned.get_parameter(name) for name in tuned}

    def set_model(self, source: TransformerModel) -> None:
        self._source = source
        self.transformer = source.transformer.eval()
        bare = bare_tokenizer(source.tokenizer.backend_tokenizer.to_str())
        self.wordpieces = WordPieces.of_tokenizer(bare)
        self.width = source.transformer.config.hidden_size
        self._select_layers(source.transformer.config)
        if self.name_search.nearest:
            self.untuned = _frozen_copy(self.transformer)
        if self.searches_by_meaning:
            self._set_up_search(bare, static_table(source), self._name_vectors)
        self.forget()

    def _select_layers(self, config: Any) -> None:
        """Drop the layers above the highest one used, and freeze those that are not tuned."""
        depth = config.num_hidden_layers
        top = max(self.layers or [depth])
        if top > depth:
            raise InputError(f"The encoder has {depth} layers, so there is no layer {top}.")
        lists = (m for m in self.transformer.modules() if isinstance(m, nn.ModuleList))
        if (stack := next((layers for layers in lists if len(layers) == depth), None)) is None:
            return
        del stack[top:]
        _set_depth(config, top)
        if self.tuned_layers is not None:
            self.transformer.requires_grad_(False)
            stack[max(top - self.tuned_layers, 0) :].requires_grad_(True)

    @property
    def embedding_table(self) -> Tensor:
        return self._source.transformer.get_input_embeddings().weight

    def prepare(self, sequences: Sequence[Pieces]) -> None:
        self._cache.fetch(sequences, self._encode_for_cache)

    def store(self, descriptions: Sequence[Pieces], names: Sequence[Pieces]) -> None:
        if not self._infers_in_int8:
            raise InputError(NOTHING_TO_STORE)
        self._in_int8(self.transformer).store(descriptions, "Descriptions")
        if names:
            self._in_int8(self.untuned).store(names, "Names")

    def train(self, mode: bool = True) -> Self:
        """The layers never use dropout, which would make cached and fresh states differ in kind."""
        self.training = mode
        return self

    def freeze(self, frozen: bool) -> None:
        """Stop or resume learning. While frozen, training reuses the states of earlier epochs."""
        if frozen != self._frozen:
            self._frozen = frozen
            self._cache = BatchCache(_FROZEN_CACHE_BYTES if frozen else _CACHE_BYTES, _bytes_of)

    def forget(self) -> None:
        self._cache.clear()
        self._halved.clear()
        self._quantised.clear()

    @property
    def is_learning(self) -> bool:
        return not self._frozen and self.tuned_layers != 0

    def forward(self, sequences: Sequence[Pieces]) -> States:
        if self.training and self.is_learning:
            states = self._encode(self.transformer, sequences)
        else:
            states = self._cache.fetch(sequences, self._encode_for_cache)
        vectors = torch.cat([states[sequence] for sequence in sequences]).float()
        pieces = torch.from_numpy(concatenate(sequences)).to(vectors.device)
        return States(vectors, pieces, numpy.arange(len(vectors)))

    @torch.no_grad()
    def _encode_for_cache(self, sequences: list[Pieces]) -> dict[Pieces, Tensor]:
        return {s: states.half() for s, states in self._encode(self.transformer, sequences).items()}

    @torch.no_grad()
    def _name_vectors(self, names: list[Pieces]) -> dict[Pieces, Tensor]:
        states = self._encode(self.untuned, names)
        return {name: own.float().mean(0).cpu() for name, own in states.items()}

    @property
    def _uses_last_layer(self) -> bool:
        return self.layers in (None, [self._source.transformer.config.num_hidden_layers])

    @property
    def _infers_in_int8(self) -> bool:
        is_supported = has_bert_layers(self._source.transformer.config) and self._uses_last_layer
        return self.mixed_precision and self.embedding_table.is_cpu and is_supported

    def _in_int8(self, model: nn.Module) -> StoredEncoder:
        from .int8 import Int8Bert  # Every spaCy program imports this module, and few need that.

        def make(_: object) -> dict[nn.Module, StoredEncoder]:
            return {model: StoredEncoder(Int8Bert(model), pooled=model is not self.transformer)}

        return self._quantised.fetch([model], make)[model]

    def _encode(self, model: nn.Module, sequences: Sequence[Pieces]) -> dict[Pieces, Tensor]:
        if self._infers_in_int8 and not torch.is_grad_enabled():
            return self._in_int8(model)(sequences)
        device = self.embedding_table.device
        budget = _CUDA_BATCH_PIECES if device.type == "cuda" else _BATCH_PIECES
        in_bfloat16 = self.mixed_precision and has_bfloat16(device)
        if in_bfloat16 and not torch.is_grad_enabled():
            key = model, device
            model = self._halved.fetch([key], lambda _: {key: with_bfloat16_layers(key[0])})[key]
        with torch.autocast(device.type, torch.bfloat16) if in_bfloat16 else nullcontext():
            return {
                sequence: rows[: len(sequence)]
                for length, group in batched_by_length(sequences, budget, step=_LENGTH_STEP)
                for sequence, rows in zip(group, self._states(model, group, length), strict=True)
            }

    def _states(self, model: nn.Module, group: list[Pieces], length: int) -> Tensor:
        padding, device = self._source.tokenizer.pad_token_id or 0, self.embedding_table.device
        ids = torch.tensor([s + (padding,) * (length - len(s)) for s in group], device=device)
        mask = (torch.arange(length) < torch.tensor([len(s) for s in group])[:, None]).to(device)
        if self._uses_last_layer:
            return model(input_ids=ids, attention_mask=mask)[0]
        output = model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        return torch.stack([output.hidden_states[layer] for layer in self.layers or ()]).mean(0)


def _frozen_copy(model: nn.Module) -> nn.Module:
    """A copy that shares the weights which are never tuned."""
    shared = {id(weights): weights for weights in model.parameters() if not weights.requires_grad}
    return deepcopy(model, shared).requires_grad_(False)


def _set_depth(config: Any, depth: int) -> None:
    config.num_hidden_layers = depth
    for setting in PER_LAYER_SETTINGS:
        if isinstance(values := vars(config).get(setting), list):
            setattr(config, setting, values[:depth])


def _bytes_of(states: Tensor) -> int:
    return states.nbytes
