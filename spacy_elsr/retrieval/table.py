"""The evidence of many pools in one array, so that each column is computed once for them all."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import numpy
from numpy.typing import ArrayLike, NDArray

from .evidence import COLUMN, COLUMNS, NAME, WEIGHTS, Floats
from .pool import Pool


class Table:
    """A row for each match of each pool. No pool is empty."""

    def __init__(self, pools: list[Pool], columns: Floats) -> None:
        self.pools, self.columns = pools, columns
        self.sizes = numpy.array([len(pool.ids) for pool in pools], dtype=int)
        self.starts = self.sizes.cumsum() - self.sizes
        self.pool_of = numpy.repeat(numpy.arange(len(pools)), self.sizes)

    @classmethod
    def of_names(cls, pools: list[Pool]) -> "Table":
        packed = b"".join([match.evidence for pool in pools for match in pool.matches])
        names = numpy.frombuffer(packed, dtype=numpy.float32).reshape(-1, len(NAME))
        columns = numpy.zeros((len(COLUMNS), len(names)), dtype=numpy.float32)
        columns[: len(NAME)] = names.T
        return cls(pools, columns)

    @classmethod
    def by_document(cls, tables: Sequence["Table"]) -> "Table":
        pools = [pool for table in tables for pool in table.pools]
        documents = numpy.concatenate([t.of_pools(p.document for p in t.pools) for t in tables])
        columns = numpy.concatenate([table.columns for table in tables], 1)
        order = documents.argsort(kind="stable")
        return cls(sorted(pools, key=lambda pool: pool.document), columns.take(order, 1))

    def __getitem__(self, column: str) -> Floats:
        return self.columns[COLUMN[column]]

    def __setitem__(self, column: str, values: ArrayLike) -> None:
        self.columns[COLUMN[column]] = values

    def of_pools(self, values: Iterable[float]) -> NDArray:
        """For each row, its pool's value."""
        return numpy.array(list(values), dtype=float)[self.pool_of]

    def of_ids(self, mappings: Iterable[Mapping[str, float]]) -> NDArray:
        """For each row, its entity's value in its pool's mapping, or 0."""
        values: list[float] = []
        for pool, mapping in zip(self.pools, mappings, strict=True):
            values += map(mapping.get, pool.ids, repeat(0)) if mapping else [0] * len(pool.ids)
        return numpy.array(values, dtype=float)

    def sum(self, values: NDArray) -> NDArray:
        """For each row, the sum over its pool."""
        return numpy.add.reduceat(values, self.starts, dtype=float)[self.pool_of]

    def max(self, values: NDArray) -> NDArray:
        return numpy.maximum.reduceat(values, self.starts)[self.pool_of]

    def scores(self) -> NDArray:
        """The untrained log-odds. Rounding keeps equal candidates equal, whatever their rows."""
        return (WEIGHTS.astype(float) @ self.columns).round(5)

    def chances(self) -> NDArray:
        """The untrained probabilities. What a pool's leave of 1 is NIL's."""
        scores = self.scores()
        top = self.max(scores).clip(min=0)
        odds = numpy.exp(scores - top)
        return odds / (self.sum(odds) + numpy.exp(-top))

    def ranking(self) -> NDArray:
        """The rows, with each pool's best first, and equals in the order of their ids."""
        return numpy.lexsort((-self.scores(), self.pool_of))
