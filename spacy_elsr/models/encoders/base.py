"""The base class of the encoders. One encoder serves both sentences and descriptions."""

import os
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy
import safetensors.torch
import torch
from numpy.typing import NDArray
from spacy_transformers import TransformerModel
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...errors import InputError
from ...hashing import digest
from ..names import NO_NAME_SEARCH, NameEncoder, NameSearch, Rerank
from .pretrained import ENGLISH, MULTILINGUAL, load_checkpoint
from .thesaurus import TableThesaurus
from .wordpieces import Pieces, WordPieces

NOTHING_TO_STORE = (
    "This linker has nothing to encode ahead. That needs a BERT or a RoBERTa that is read "
    "at its top layer, with mixed_precision, on a CPU."
)
_EMBEDDING_NORM = 6.0  # About the norm of a GloVe vector.


class States(NamedTuple):
    """An encoder's output for some sequences. Positions with equal states may share a row."""

    vectors: Tensor  # rows, width
    pieces: Tensor  # rows: each row's word piece
    rows: NDArray  # The row of each position of the concatenated sequences.


class Encoder(nn.Module):
    """Turns sequences of word pieces into vectors.

    It has no weights until `load_pretrained` or `load_bytes`, so loading a saved pipeline
    downloads nothing.
    """

    width: int
    wordpieces: WordPieces
    thesaurus: TableThesaurus | None = None
    name_encoder: NameEncoder | None = None
    learn_rate_scale = 0.0
    base_id = ""  # Tells the loaded base model from others, whatever its name or folder.

    def __init__(
        self,
        name: str | None,
        synonyms: int,
        name_search: NameSearch = NO_NAME_SEARCH,
        *,
        revision: str | None = None,
    ) -> None:
        """The thesaurus gives up to `synonyms` for a word."""
        super().__init__()
        if synonyms < 0:
            raise InputError(f"synonyms is a count from 0 up, not {synonyms}.")
        if name_search.nearest < 0 or name_search.entities < 1:
            raise InputError("nearest_names is a count from 0 up, and searched_entities from 1.")
        self.name, self.revision = name, revision
        self.synonyms, self.name_search = synonyms, name_search

    @property
    def searches_by_meaning(self) -> bool:
        return bool(self.synonyms or self.name_search.nearest)

    def load_pretrained(self, lang: str) -> None:
        """Load the named model, or else the default one for the language."""
        name = self.name or (ENGLISH if lang == "en" else MULTILINGUAL)
        source = load_checkpoint(name, self.revision)
        self.set_model(source)
        self.base_id = f"{type(self).__name__} {_fingerprint(source.transformer)}"

    def set_model(self, source: TransformerModel) -> None:
        """Take the tokenizer and the weights from a loaded model."""
        raise NotImplementedError

    def _set_up_search(
        self, tokenizer: Tokenizer, table: Tensor, rerank: Rerank | None = None
    ) -> None:
        if self.synonyms:
            self.thesaurus = TableThesaurus(tokenizer, table, self.synonyms)
        if self.name_search.nearest:
            self.name_encoder = NameEncoder(self.name_search, tokenizer, table, rerank)

    def to_bytes(self) -> bytes:
        raise NotImplementedError

    def load_bytes(self, saved: bytes) -> None:
        raise NotImplementedError

    def untuned_weights(self) -> dict[str, Tensor]:
        """The base model's values of the tuned weights, if the search by meaning needs them."""
        return {}

    def search_to_bytes(self) -> bytes | None:
        """What the search by meaning needs besides `to_bytes`."""
        if self.name_encoder is None:
            return None
        return safetensors.torch.save(self.untuned_weights() | self.name_encoder.learned_rows())

    @torch.no_grad()
    def load_search_bytes(self, saved: bytes | None) -> None:
        if self.name_encoder is not None and saved is not None:
            tensors = safetensors.torch.load(saved)
            self.name_encoder = self.name_encoder.with_rows(tensors["rows"], tensors["vectors"])
            for name, weights in self.untuned_weights().items():
                weights.copy_(tensors.get(name, weights))

    def forward(self, sequences: Sequence[Pieces]) -> States:
        """Encode the sequences, which must be distinct."""
        raise NotImplementedError

    @torch.no_grad()
    def add_to_weights(self, changes: dict[str, Tensor]) -> None:
        for name, change in changes.items():
            weights = self.get_parameter(name)
            weights.add_(change.to(weights.device))

    def prepare(self, sequences: Sequence[Pieces]) -> None:
        """Encode the sequences ahead, if that is costly."""

    def store(self, descriptions: Sequence[Pieces], names: Sequence[Pieces]) -> None:
        """Encode a KB's texts into the cache on disk."""
        raise InputError(NOTHING_TO_STORE)

    def freeze(self, frozen: bool) -> None:
        """Stop or resume learning."""

    def forget(self) -> None:
        """Clear the cached states, after the weights have changed."""

    @property
    def embedding_table(self) -> Tensor:
        raise NotImplementedError

    @property
    def embedding_width(self) -> int:
        return self.embedding_table.shape[1]

    def embed(self, ids: Tensor) -> Tensor:
        """Look up the pieces' input embeddings, scaled to one norm and with no gradient."""
        distinct, inverse = ids.unique(return_inverse=True)
        vectors = nn.functional.normalize(self.embedding_table.detach()[distinct].float())
        return nn.functional.embedding(inverse, _EMBEDDING_NORM * vectors)


def _fingerprint(transformer: nn.Module) -> str:
    """A hash of the first values of each weight. A checkpoint may leave its pooler random."""
    weights = (w for name, w in transformer.named_parameters() if "pooler" not in name)
    return digest(sorted(w.flatten()[:8].tolist() for w in weights))


def concatenate(sequences: Sequence[Pieces]) -> NDArray:
    return numpy.fromiter(chain.from_iterable(sequences), dtype=numpy.int64)


@cache
def make_forks_safe() -> None:
    """Limit forked children to one thread: they would hang on the parent's OpenMP threads."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
