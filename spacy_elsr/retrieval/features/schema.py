"""How a feature is declared. The model, `explain` and saved pipelines all read `FEATURES`."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy
from numpy.typing import NDArray

from ..candidates.lexical import NameHits
from ..entity_features import EntityFeatures
from .name_match import NameMatch
from .table import CandidateTable

T = TypeVar("T")
# A candidate's closest name, and its name features as bytes, which join far faster than lists.
Matched = tuple[str, bytes]


class Scope(IntEnum):
    """What a feature looks at. It may read the features of its own scope and the earlier ones."""

    NAME = auto()  # Takes a NameMatch, and returns a number.
    GROUP = auto()  # Takes a CandidateTable, and looks at one pool at a time.
    DOCUMENT = auto()  # The same, with the rest of the document.
    COHERENCE = auto()  # The same, with the probabilities of the other groups' candidates.
    MENTION = auto()  # Takes a MentionTable, after the cut to the best candidates.


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    meaning: str
    group: str  # The heading under which `explain` shows it.
    scope: Scope
    weight: float  # The untrained log-odds against NIL, for each unit.
    weak_prior: bool  # Whether a handful of labels may move that weight far.
    compute: Callable[[Any], Any]

    def __call__(self, table: Any) -> NDArray:
        if self.scope is Scope.NAME:
            return table[_name_columns][self]
        return numpy.asarray(self.compute(table), dtype=numpy.float32)


FEATURES: list[Feature] = []


def feature(
    group: str, scope: Scope, weight: float = 0, weak_prior: bool = False
) -> Callable[[Callable], Feature]:
    """Declare a function as a feature. Its docstring is the feature's meaning."""

    def declare(compute: Callable) -> Feature:
        name, meaning = compute.__name__, compute.__doc__ or ""
        FEATURES.append(Feature(name, meaning, group, scope, weight, weak_prior, compute))
        return FEATURES[-1]

    return declare


def log_odds(table: CandidateTable, scope: Scope) -> NDArray:
    """The untrained scores, from the features up to this scope."""
    weighted = [f for f in FEATURES if f.weight and f.scope <= scope]
    return weighted_sum(numpy.array([table[f] for f in weighted]), weighted)


def weighted_sum(columns: NDArray, features: list[Feature]) -> NDArray:
    # `@` would wake BLAS's threads, which then spin beside PyTorch's.
    return numpy.einsum("f,fr->r", [f.weight for f in features], columns)


def per_search(compute: Callable[[NameHits], T]) -> Callable[[NameHits], T]:
    """Cache a function of a search's hits for as long as the search itself is cached."""
    results: WeakKeyDictionary[NameHits, T] = WeakKeyDictionary()
    return lambda hits: (
        results[hits] if hits in results else results.setdefault(hits, compute(hits))
    )


@per_search
def match_hits(hits: NameHits) -> dict[str, Matched]:
    return {id: _match(hits, entity) for id, entity in hits.entities.items()}


def matched_rows(table: CandidateTable) -> list[Matched]:
    rows: list[Matched] = []
    for (*_, hits), *_, ids, entities in table.pools:
        known = match_hits(hits)
        rows += [known.get(id) or _match(hits, e) for id, e in zip(ids, entities, strict=True)]
    return rows


@cache
def _name_features() -> tuple[list[Feature], list[Callable], struct.Struct]:
    features = [f for f in FEATURES if f.scope is Scope.NAME]
    return features, [f.compute for f in features], struct.Struct(f"{len(features)}f")


def _match(hits: NameHits, entity: EntityFeatures) -> Matched:
    match, (_, functions, layout) = NameMatch(hits, entity), _name_features()
    return match.closest_name, layout.pack(*[compute(match) for compute in functions])


def _name_columns(table: CandidateTable) -> dict[Feature, NDArray]:
    features, packed = _name_features()[0], b"".join([row for _, row in table[matched_rows]])
    columns = numpy.frombuffer(packed, dtype=numpy.float32).reshape(-1, len(features)).T.copy()
    return dict(zip(features, columns, strict=True))
