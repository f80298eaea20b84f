"""Each mention's candidates: the result of retrieval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from ..kb import Entity
from .entries import Entries, flattened, ranges
from .evidence import COLUMN, COLUMNS, Floats, priors_of, probabilities
from .pool import Pool
from .study import Study
from .table import Table
from .terms import STOP, Terms

_REACH = 10
_REACH_CHARS = 120


class Candidates(NamedTuple):
    """`evidence` has a row for each entity. `name` has its abbreviations spelt out."""

    name: str
    entities: list[Entity]
    closest_names: list[str]
    evidence: Floats

    @classmethod
    def none(cls, name: str) -> "Candidates":
        return cls(name, [], [], numpy.zeros((0, len(COLUMNS)), dtype=numpy.float32))

    @property
    def probabilities(self) -> Floats:
        return probabilities(self.evidence)

    @property
    def most_frequent(self) -> Entity | None:
        """What a dictionary of names with training counts and priors would answer."""
        priors = priors_of(self.evidence)
        return self.entities[priors.argmax()] if priors.any() else None


def best_candidates(
    table: Table, entries: Entries, studies: Sequence[Study], terms: Terms, k: int
) -> list[list[Candidates]]:
    """Cut each pool to its best `k`, and give each of its mentions a copy of their evidence."""
    ranking = table.ranking()
    number_of = {pool: number for number, pool in enumerate(table.pools)}
    kept = numpy.array([_kept(pool, k) for pool in table.pools])
    mentions = [
        (number_of[pool], study.passage.text, *offsets)
        for study in studies
        for pool, offsets in zip(study.mentioned, study.passage.mentions, strict=True)
        if pool.ids
    ]
    pools = numpy.array([pool for pool, *_ in mentions])
    counts = kept[pools]
    firsts = counts.cumsum() - counts
    rows = ranking[ranges(table.starts[pools], counts)]
    evidence = numpy.ascontiguousarray(table.columns.T)[rows]

    around = [_around(text, start, end, terms) for _, text, start, end in mentions]
    mention, row, values = _local_evidence(entries, pools, around)
    rank = (ranking.argsort() - table.starts[table.pool_of])[row]
    is_kept = rank < counts[mention]
    for column, amounts in values.items():
        places = (firsts[mention] + rank)[is_kept]
        evidence[:, COLUMN[column]] = numpy.bincount(places, amounts[is_kept], len(evidence))

    shortlists = {}
    for pool, start, count in zip(table.pools, table.starts.tolist(), kept.tolist(), strict=True):
        best = [pool.matches[row - start] for row in ranking[start : start + count].tolist()]
        shortlists[pool] = [m.profile.entity for m in best], [m.closest_name for m in best]
    parts = (evidence[a : a + n] for a, n in zip(firsts.tolist(), counts.tolist(), strict=True))
    return [
        [
            Candidates(pool.reference.name, *shortlists[pool], next(parts))
            if pool.ids
            else Candidates.none(pool.reference.name)
            for pool in study.mentioned
        ]
        for study in studies
    ]


def _kept(pool: Pool, k: int) -> int:
    """Given candidates are all kept."""
    return min(len(pool.ids), k) if pool.reference.restriction.given is None else len(pool.ids)


def _around(text: str, start: int, end: int, terms: Terms) -> dict[int, int]:
    """The terms near a mention: 2 if one touches it, 1 if it follows closely, or else 0."""
    before = terms.of(text[max(start - _REACH_CHARS, 0) : start], slice(-_REACH, None))
    after = terms.of(text[end : end + _REACH_CHARS], slice(_REACH))
    closeness = dict.fromkeys([STOP, *before, *after], 0) | dict.fromkeys(after[1:2], 1)
    closeness |= dict.fromkeys(before[-1:] + after[:1], 2)
    del closeness[STOP]
    return closeness


def _local_evidence(
    entries: Entries, pools: NDArray, around: list[dict[int, int]]
) -> tuple[NDArray, NDArray, dict[str, NDArray]]:
    """As in "Paris, Texas": a mention and a row for each term that they share, and its worth."""
    terms, mentions = flattened([list(nearby) for nearby in around])
    held, term, holders = entries.holding(terms, pools[mentions])
    closeness = numpy.array([value for nearby in around for value in nearby.values()])[term]
    weight = holders**-0.25
    values = {
        "nearby_words": weight,
        "next_words": weight * (closeness > 0),
        "completes_name": entries.in_name[held] & (closeness == 2),
    }
    return mentions[term], entries.row[held], values
