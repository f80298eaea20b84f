"""Words of like meaning: the nearest whole words in a table of word pieces."""

from collections.abc import Collection
from functools import cached_property
from itertools import accumulate, chain, islice

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..cache import BatchCache

_WORDS = 24_000  # The most frequent, since a vocabulary lists those first.
_LEAST_LIKENESS = 0.35
_SPARE = 2
_WORDS_AT_ONCE = 128
_CACHED_WORDS = 100_000


class TableThesaurus:
    """Gives a word at most `count` synonyms, each with its cosine."""

    def __init__(self, tokenizer: Tokenizer, table: Tensor, count: int) -> None:
        self._tokenizer, self._table, self._count = tokenizer, table, count
        self._known: BatchCache[str, list[tuple[str, float]]] = BatchCache(_CACHED_WORDS)

    def __call__(self, words: Collection[str]) -> dict[str, list[tuple[str, float]]]:
        return self._known.fetch(words, self._look_up)

    @cached_property
    def _entries(self) -> tuple[list[str], Tensor]:
        """The pieces that can be words by themselves, and their directions."""
        probe = self._tokenizer.encode("a a", add_special_tokens=False).tokens[-1]
        mark = probe.removesuffix("a")  # How the vocabulary starts a word.
        pieces = ((self._tokenizer.id_to_token(id) or "", id) for id in range(len(self._table)))
        starts = ((piece.removeprefix(mark), id) for piece, id in pieces if piece.startswith(mark))
        whole = ((word, id) for word, id in starts if len(word) > 1 and word.isalpha())
        entries = dict(islice(whole, _WORDS))
        return list(entries), nn.functional.normalize(self._table[list(entries.values())].float())

    def _ids(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids

    def _look_up(self, words: list[str]) -> dict[str, list[tuple[str, float]]]:
        entries, directions = self._entries
        pieces = list(map(self._ids, words))
        ids = torch.tensor(list(chain.from_iterable(pieces)), dtype=torch.long)
        starts = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
        sums = nn.functional.embedding_bag(
            torch.arange(len(ids)), self._table[ids].float(), starts, mode="sum"
        )
        found: list[list[tuple[str, float]]] = []
        for group in nn.functional.normalize(sums).split(_WORDS_AT_ONCE):
            nearest = (group @ directions.T).topk(min(self._count + _SPARE, len(entries)))
            for cosines, rows in zip(*(part.tolist() for part in nearest), strict=True):
                # Rounding hides the arithmetic noise that the size of a batch brings.
                found.append(
                    [(entries[r], round(c, 2)) for r, c in zip(rows, cosines, strict=True)]
                )
        return {word: self._best(word, near) for word, near in zip(words, found, strict=True)}

    def _best(self, word: str, near: list[tuple[str, float]]) -> list[tuple[str, float]]:
        """A word's own beginning is left to the search by spelling."""
        close = (pair for pair in near if pair[1] >= _LEAST_LIKENESS)
        others = (pair for pair in close if not word.lower().startswith(pair[0].lower()))
        return list(islice(others, self._count))
