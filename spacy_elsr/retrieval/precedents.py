"""The training documents that are most like a new one, and what was linked in them."""

import math
from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

import numpy

_TERMS = 150
_NEAREST = 8


class Precedent(NamedTuple):
    """A training document: the hashes of its most frequent words, and the entities it links."""

    terms: list[int]
    ids: list[str]


def main_terms(terms: Counter[int]) -> list[int]:
    return sorted(terms, key=terms.__getitem__, reverse=True)[:_TERMS]


class PrecedentIndex:
    def __init__(self, precedents: dict[str, Precedent]) -> None:
        self._row = {digest: row for row, digest in enumerate(precedents)}
        self._precedents = list(precedents.values())
        holders: defaultdict[int, list[int]] = defaultdict(list)
        for row, precedent in enumerate(self._precedents):
            for term in precedent.terms:
                holders[term].append(row)
        self._holders = {term: numpy.array(rows) for term, rows in holders.items()}
        self._weights = {
            term: math.log((len(precedents) + 1) / len(rows)) ** 2 for term, rows in holders.items()
        }
        self._typical = median(self._weights.values() or [0])
        self._norms = numpy.sqrt(
            [1 + sum(map(self._weights.__getitem__, p.terms)) for p in self._precedents]
        )

    def votes(self, terms: Counter[int], own_digest: str) -> dict[str, float]:
        """The share of the nearest documents that link each entity.

        Nearness is the cosine of their terms, weighted by rarity. None is its own precedent.
        """
        shared = [term for term in main_terms(terms) if term in self._holders] if self._row else []
        if not shared:
            return {}
        holders, weights = [self._holders[t] for t in shared], [self._weights[t] for t in shared]
        unknown = min(len(terms), _TERMS) - len(shared)
        norm = math.sqrt(sum(weights) + unknown * self._typical + 1)
        amounts = numpy.repeat(weights, list(map(len, holders)))
        products = numpy.bincount(numpy.concatenate(holders), amounts, len(self._norms))
        similarities = products / self._norms / norm
        if own_digest in self._row:
            similarities[self._row[own_digest]] = 0
        least = numpy.partition(similarities, -min(_NEAREST, len(similarities)))[-_NEAREST:][0]
        near = numpy.flatnonzero(similarities >= least)
        nearest = near[numpy.argsort(-similarities[near], kind="stable")[:_NEAREST]].tolist()
        shares = similarities[nearest] / (similarities[nearest].sum() + 0.2)
        votes: defaultdict[str, float] = defaultdict(float)
        for row, share in zip(nearest, shares.tolist(), strict=True):
            for id in self._precedents[row].ids if share else ():
                votes[id] += share
        return votes
