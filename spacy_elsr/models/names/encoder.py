"""Finds the nearest names by static vectors, and ranks those again with a transformer."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...cache import BatchCache
from ...concurrency import Lock
from ...hashing import digest
from ..encoders.wordpieces import Pieces, WordPieces
from .bags import BagIndex, Bags
from .synonyms import learn_synonyms

Nearest = list[tuple[int, float]]  # Each name's number, with its cosine.
Rerank = Callable[[list[Pieces]], dict[Pieces, Tensor]]  # A vector for each sequence.

_NAME_PIECES, _WORD_CHARS, _CACHED_WORDS, _CACHED_NAMES = 24, 100, 200_000, 50_000
_NAMES_PER_ENTITY, _SPARE = 2, 4  # Or one entity's many spellings would take every place.
_LEAST_COSINE, _MOST_BEHIND = 0.2, 0.3
_TRANSFORMER_SHARE = 0.6


class NameSearch(NamedTuple):
    """The settings of the search by meaning."""

    nearest: int  # How many names a mention gets. 0 turns the search off.
    entities: int  # How many of the KB's most prominent entities are searched.


NO_NAME_SEARCH = NameSearch(nearest=0, entities=100_000)


class NameEncoder:
    """With no `rerank`, the static table alone decides. Its results never change."""

    def __init__(
        self, search: NameSearch, tokenizer: Tokenizer, table: Tensor, rerank: Rerank | None
    ) -> None:
        self._nearest, self.entities = search
        self._tokenizer, self._wordpieces = tokenizer, WordPieces.of_tokenizer(tokenizer)
        self._table, self._rerank = table, rerank
        self._learned = torch.zeros(0, dtype=torch.long)  # The rows that training has changed.
        self._words: dict[str, list[int]] = {}
        self._vectors: BatchCache[Pieces, Tensor] = BatchCache(_CACHED_NAMES)
        self._lock = Lock()

    def fingerprint(self) -> str:
        """A hash of the tokenizer and the table."""
        tokenizer, table = self._tokenizer.to_str().encode(), self._table.contiguous().numpy()
        return digest([zlib.crc32(tokenizer), zlib.crc32(table.data)])

    def index(self, names: Sequence[str]) -> bytes:
        return BagIndex.build(list(map(self._bag, names)), self._table) if names else b""

    def open(
        self, index: bytes, names: Sequence[str], owners: Sequence[str]
    ) -> Callable[[Sequence[str]], list[Nearest]]:
        """A function that gives each query's nearest names. `owners` has each name's entity."""
        if not names:
            return _nothing
        return partial(self._search, BagIndex(index, self._table), names, owners)

    def pieces(self, names: Iterable[str]) -> list[Pieces]:
        """The names as the transformer takes them."""
        return self._wordpieces.beginnings(names, _NAME_PIECES)

    @property
    def is_trained(self) -> bool:
        return len(self._learned) > 0

    def trained_on(self, names: Sequence[str], owners: Sequence[str]) -> "NameEncoder":
        """A copy in which each entity's names have come together."""
        return self.with_rows(*learn_synonyms(list(map(self._bag, names)), owners, self._table))

    def learned_rows(self) -> dict[str, Tensor]:
        """The arguments of `with_rows` that restore the training."""
        return {"rows": self._learned, "vectors": self._table[self._learned]}

    def with_rows(self, rows: Tensor, vectors: Tensor) -> "NameEncoder":
        if not len(rows):
            return self
        changed = copy(self)
        changed._table = self._table.index_copy(0, rows, vectors.to(self._table.dtype))
        changed._learned = torch.cat([self._learned, rows]).unique()
        return changed

    def _bag(self, name: str) -> list[int]:
        """The name's word pieces. A KB repeats its words, so each is split once."""
        if len(words := self._words) > _CACHED_WORDS:
            words = self._words = {}
        split = self._wordpieces.split
        return [
            row
            for word in name.split()[:_NAME_PIECES]
            for row in words.get(word) or words.setdefault(word, split(word[:_WORD_CHARS])[0])
        ]

    @torch.no_grad()
    def _search(
        self, index: BagIndex, names: Sequence[str], owners: Sequence[str], queries: Sequence[str]
    ) -> list[Nearest]:
        vectors = Bags.of(list(map(self._bag, queries))).vectors(self._table)
        cosines, rows = index.nearest(nn.functional.normalize(vectors), _SPARE * self._nearest)
        pairs = zip(rows.tolist(), cosines.tolist(), strict=True)
        found = [self._best(list(zip(*pair, strict=True)), owners) for pair in pairs]
        if self._rerank is not None:
            found = self._reranked(queries, found, names, self._rerank)
        # Rounding makes the result independent of the size of the batch.
        return [[(row, round(cosine, 3)) for row, cosine in near] for near in found]

    def _best(self, near: Nearest, owners: Sequence[str]) -> Nearest:
        least, seen, kept = max(near[0][1] - _MOST_BEHIND, _LEAST_COSINE), Counter[str](), []
        for row, cosine in sorted(near, key=lambda pair: (-round(pair[1], 4), pair[0])):
            seen[owners[row]] += 1
            if cosine >= least and seen[owners[row]] <= _NAMES_PER_ENTITY:
                kept.append((row, cosine))
        return kept[: self._nearest]

    def _reranked(
        self, queries: Sequence[str], found: list[Nearest], names: Sequence[str], rerank: Rerank
    ) -> list[Nearest]:
        pairs = [(q, names[row]) for q, near in zip(queries, found, strict=True) for row, _ in near]
        if not pairs:
            return found
        with self._lock:
            sides = list(map(self.pieces, zip(*pairs, strict=True)))
            vectors = self._vectors.fetch((pieces for side in sides for pieces in side), rerank)
        own, theirs = (torch.stack([vectors[pieces] for pieces in side]) for side in sides)
        cosines = iter(nn.functional.cosine_similarity(own, theirs).tolist())
        return [
            [(row, static + _TRANSFORMER_SHARE * (next(cosines) - static)) for row, static in near]
            for near in found
        ]


def _nothing(queries: Sequence[str]) -> list[Nearest]:
    return [[] for _ in queries]
