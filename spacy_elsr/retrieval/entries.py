"""An inverted index of the terms of a table's candidates."""

from collections.abc import Sequence

import numpy
from numpy.typing import ArrayLike, NDArray

from .profile import term_entries
from .table import Table


def paired(terms: ArrayLike, owners: ArrayLike) -> NDArray:
    """One sortable key for a term in a pool, or in a document."""
    return numpy.asarray(terms, dtype=numpy.int64) << 32 | numpy.asarray(owners, dtype=numpy.int64)


def flattened(groups: Sequence[Sequence[int]]) -> tuple[NDArray, NDArray]:
    """The groups' terms, and the index of each one's group."""
    terms = numpy.array([term for group in groups for term in group], dtype=numpy.int64)
    return terms, numpy.repeat(numpy.arange(len(groups)), list(map(len, groups)))


def ranges(starts: NDArray, lengths: NDArray) -> NDArray:
    """The numbers of each range, end to end."""
    return numpy.repeat(starts - lengths.cumsum() + lengths, lengths) + numpy.arange(lengths.sum())


class Entries:
    """One entry for each term of each row, as parallel arrays, sorted by term and then by pool.

    The table's pools are in the order of their documents, so one sort groups the entries both by
    `pool_term` and by `term`, which is a term in one document.
    """

    def __init__(self, table: Table, own_terms: list[list[int]]) -> None:
        self._rows = len(table.pool_of)
        hashes, rows, in_name = term_entries([m.profile for p in table.pools for m in p.matches])
        keys = paired(hashes, table.pool_of[rows])
        order = keys.argsort()
        self.row, self.in_name = rows[order], in_name[order]
        self._pool_keys, self.pool_term = _runs(keys[order])
        self._holders = numpy.bincount(self.pool_term)

        self.document_of = numpy.array([pool.document for pool in table.pools])
        documents = self.document_of[self._pool_keys & 0xFFFFFFFF]
        self._keys, term_of = _runs(paired(self._pool_keys >> 32, documents))
        self.term = term_of[self.pool_term]

        # A mention's own words say nothing new.
        self._is_new = numpy.ones(len(self._pool_keys), dtype=bool)
        self._is_new[_find(self._pool_keys, paired(*flattened(own_terms)))[0]] = False
        self.is_new = self._is_new[self.pool_term]

        # Rarity among the document's own candidates needs no statistics from the store.
        candidates = numpy.bincount(self.document_of, table.sizes)[self._keys & 0xFFFFFFFF]
        self.rarity = (numpy.log((candidates + 20) / numpy.bincount(self.term)) / 5)[self.term]

    def tally(self, terms: NDArray, documents: NDArray, amounts: NDArray | None = None) -> NDArray:
        """For each `term`, the sum of the amounts that its document has of it."""
        slots, known = _find(self._keys, paired(terms, documents))
        return numpy.bincount(slots, None if amounts is None else amounts[known], len(self._keys))

    def total(self, values: NDArray) -> NDArray:
        """The sum of each row's entries."""
        return numpy.bincount(self.row, values, minlength=self._rows)

    def holding(self, terms: NDArray, pools: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The entries that hold a term in its pool: each with its term's index and their count."""
        slots, known = _find(self._pool_keys, paired(terms, pools))
        counts = self._holders[slots] * self._is_new[slots]
        firsts = (self._holders.cumsum() - self._holders)[slots]
        entries = ranges(firsts, counts)
        return entries, numpy.repeat(known.nonzero()[0], counts), numpy.repeat(counts, counts)


def _runs(keys: NDArray) -> tuple[NDArray, NDArray]:
    """The distinct values of sorted keys, and each key's index among them."""
    is_first = numpy.diff(keys, prepend=-1) != 0
    return keys[is_first], is_first.cumsum() - 1


def _find(keys: NDArray, wanted: NDArray) -> tuple[NDArray, NDArray]:
    """The places of the wanted values that the sorted keys hold, and which those are."""
    slots = keys.searchsorted(wanted)
    known = numpy.append(keys, -1)[slots] == wanted
    return slots[known], known
