"""Finds a word's synonyms: the nearest whole words in a table of word-piece embeddings."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...batches import batched
from ...cache import BatchCache
from ..top_k import top_of_columns
from .precision import has_bfloat16

_MAX_WORDS = 24_000  # The most frequent, since a vocabulary lists those first.
_MIN_COSINE = 0.35
_SPARE = 2  # Further neighbours, since `_best` drops the word itself.
_BATCH_WORDS, _BATCH_ROWS = 64, 1024
_CACHED_WORDS = 100_000


class _Entries(NamedTuple):
    """The pieces that are whole words, with their unit vectors."""

    words: list[str]
    ids: Tensor
    unit_vectors: Tensor


class TableThesaurus:
    """Gives a word at most `count` synonyms, each with its cosine."""

    def __init__(self, tokenizer: Tokenizer, table: Tensor, count: int) -> None:
        self._tokenizer, self._table, self._count = tokenizer, table, count
        self._cache: BatchCache[str, list[tuple[str, float]]] = BatchCache(_CACHED_WORDS)

    def __call__(self, words: Collection[str]) -> dict[str, list[tuple[str, float]]]:
        return self._cache.fetch(words, self._look_up)

    @cached_property
    def _entries(self) -> _Entries:
        probe = self._tokenizer.encode("a a", add_special_tokens=False).tokens[-1]
        mark = probe.removesuffix("a")  # What marks the start of a word, such as "▁".
        pieces = ((self._tokenizer.id_to_token(id) or "", id) for id in range(len(self._table)))
        starts = ((piece.removeprefix(mark), id) for piece, id in pieces if piece.startswith(mark))
        whole = ((word, id) for word, id in starts if len(word) > 1 and word.isalpha())
        entries = dict(islice(whole, _MAX_WORDS))
        ids = torch.tensor(list(entries.values()), dtype=torch.long)
        dtype = torch.bfloat16 if has_bfloat16(ids.device) else torch.float32
        unit_vectors = [self._unit_vectors(part).to(dtype) for part in ids.split(_BATCH_ROWS)]
        return _Entries(list(entries), ids, torch.cat(unit_vectors))

    def _unit_vectors(self, ids: Tensor) -> Tensor:
        return nn.functional.normalize(self._table[ids].float(), dim=-1)

    def _look_up(self, words: list[str]) -> dict[str, list[tuple[str, float]]]:
        found = chain.from_iterable(map(self._nearest, batched(words, _BATCH_WORDS)))
        return {word: self._best(word, near) for word, near in zip(words, found, strict=True)}

    def _nearest(self, words: list[str]) -> Iterator[list[tuple[str, float]]]:
        """Find each word's neighbours in low precision, and rank the closest in 32 bits."""
        entries, vectors = self._entries, self._vectors(words)
        count = min(self._count + _SPARE, len(entries.words))
        approximate = entries.unit_vectors @ vectors.to(entries.unit_vectors.dtype).T
        _, rows = top_of_columns(approximate, min(2 * count, len(entries.words)))
        exact = (self._unit_vectors(entries.ids[rows]) @ vectors[..., None])[..., 0]
        cosines, best = exact.topk(count)
        for near, values in zip(rows.gather(1, best).tolist(), cosines.tolist(), strict=True):
            # Rounding makes the result independent of the size of the batch.
            yield [(entries.words[r], round(c, 2)) for r, c in zip(near, values, strict=True)]

    def _vectors(self, words: list[str]) -> Tensor:
        pieces = [self._tokenizer.encode(word, add_special_tokens=False).ids for word in words]
        ids = torch.tensor(list(chain.from_iterable(pieces)), dtype=torch.long)
        starts = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
        sums = nn.functional.embedding_bag(
            torch.arange(len(ids)), self._table[ids].float(), starts, mode="sum"
        )
        return nn.functional.normalize(sums)

    def _best(self, word: str, near: list[tuple[str, float]]) -> list[tuple[str, float]]:
        """Keep the close neighbours, except prefixes of the word: lexical search finds those."""
        close = (pair for pair in near if pair[1] >= _MIN_COSINE)
        others = (pair for pair in close if not word.lower().startswith(pair[0].lower()))
        return list(islice(others, self._count))
