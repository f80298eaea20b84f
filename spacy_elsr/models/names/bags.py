"""A name as a bag of rows of a table of static vectors, whose sum is the name's vector."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy
import safetensors.torch
import torch
from torch import Tensor, nn

from ...batches import batched
from ..top_k import top_of_columns

_NAMES_AT_ONCE, _QUERIES_AT_ONCE = 10_000, 32


class Bags(NamedTuple):
    rows: Tensor  # Of all the names, end to end.
    offsets: Tensor  # Where each name's rows begin.

    @classmethod
    def of(cls, bags: Sequence[Sequence[int]]) -> "Bags":
        rows = numpy.fromiter(chain.from_iterable(bags), dtype=numpy.int64)
        sizes = numpy.fromiter(map(len, bags), dtype=numpy.int64)
        return cls(torch.from_numpy(rows), torch.from_numpy(sizes.cumsum() - sizes))

    def sums(self, table: Tensor) -> Tensor:
        return nn.functional.embedding_bag(self.rows, table, self.offsets, mode="sum")

    def vectors(self, table: Tensor) -> Tensor:
        """The sums in 32 bits. Only the rows in use are converted."""
        used, rows = self.rows.unique(return_inverse=True)
        return Bags(rows, self.offsets).sums(table[used].float())


class BagIndex:
    """Finds the nearest names exactly, and stores no vector for them.

    A query's product with a name is the sum of its products with the name's few rows.
    """

    def __init__(self, built: bytes, table: Tensor) -> None:
        parts = safetensors.torch.load(built)
        self._bags, self._table = (
            Bags(parts["rows"], parts["offsets"]),
            table[parts["used"]].float(),
        )
        self._scales = parts["scales"][:, None]

    @staticmethod
    def build(bags: Sequence[Sequence[int]], table: Tensor) -> bytes:
        whole = Bags.of(bags)
        used, rows = whole.rows.unique(return_inverse=True)
        groups = (Bags.of(group).vectors(table) for group in batched(bags, _NAMES_AT_ONCE))
        scales = torch.cat([own.norm(dim=1) for own in groups]).clamp(min=1e-9).reciprocal()
        return safetensors.torch.save(
            {"used": used, "rows": rows.int(), "offsets": whole.offsets.int(), "scales": scales}
        )

    def nearest(self, queries: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """The cosines and the numbers of the names that are nearest to each unit vector."""
        count = min(count, len(self._bags.offsets))
        products = (self._table @ part.T for part in queries.split(_QUERIES_AT_ONCE))
        found = (top_of_columns(self._bags.sums(own).mul_(self._scales), count) for own in products)
        cosines, numbers = zip(*found, strict=True)
        return torch.cat(cosines), torch.cat(numbers)
