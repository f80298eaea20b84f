"""Cuts each pool to its best candidates, and gives each mention their features."""

from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from ..kb import Entity
from .candidates.pool import Pool
from .doc_context import DocContext
from .features import COLUMN, FEATURES
from .features.schema import Scope, log_odds, matched_rows, weighted_sum
from .features.table import CandidateTable, MentionTable
from .mention_groups import MentionGroup

_INHERITED = 3


class Candidates(NamedTuple):
    """One mention's candidates. All fields but `name` have a row for each."""

    name: str  # The mention, with its abbreviations spelt out.
    entities: list[Entity]
    closest_names: list[str]
    features: NDArray
    probabilities: NDArray  # By the features' untrained weights.

    @classmethod
    def none(cls, name: str) -> "Candidates":
        return cls(name, [], [], numpy.zeros((0, len(FEATURES)), numpy.float32), numpy.zeros(0))

    @property
    def most_frequent(self) -> Entity | None:
        """What a dictionary of names with training counts and priors would answer."""
        priors = priors_of(self.features)
        return self.entities[priors.argmax()] if priors.any() else None


def priors_of(features: NDArray) -> NDArray:
    """P(entity | name) by the training counts, to which the KB's prior adds one more use."""
    uses = numpy.expm1(features[..., COLUMN["link_count"]]) + features[..., COLUMN["prior"]]
    return uses / uses.sum(-1, keepdims=True).clip(min=1e-9)


def likeliest(table: CandidateTable) -> dict[MentionGroup, list[tuple[str, float]]]:
    """Each group's best few ids by its name alone, with their probabilities."""
    scores = log_odds(table, Scope.GROUP)
    probs, ranking = table.softmax(scores), table.ranking(scores)
    return {
        group: [
            (pool.ids[r - at], probs[r]) for r in ranking[at:][: min(len(pool.ids), _INHERITED)]
        ]
        for group, pool, at in zip(table.groups, table.pools, table.starts.tolist(), strict=True)
    }


def shortlist(table: CandidateTable, docs: list[DocContext], k: int) -> list[list[Candidates]]:
    """Return the best `k` candidates of each mention of each document."""
    ranking = table.ranking(log_odds(table, Scope.COHERENCE))
    kept = numpy.array([_count_kept(pool, k) for pool in table.pools])
    pool_of = {group: number for number, group in enumerate(table.groups)}
    found = [(pool_of[g], n) for d in docs for n, g in enumerate(d.mention_groups) if g in pool_of]
    rows = MentionTable(table, ranking, kept, found)

    columns = numpy.array(
        [rows[f] if f.scope is Scope.MENTION else table[f][rows.table_rows] for f in FEATURES]
    )
    features = numpy.ascontiguousarray(columns.T)
    probs = rows.softmax(weighted_sum(columns, FEATURES))
    parts = (
        slice(a, a + n) for a, n in zip(rows.starts.tolist(), rows.sizes.tolist(), strict=True)
    )
    matched, best = table[matched_rows], {}
    for group, pool, at, n in zip(
        table.groups, table.pools, table.starts.tolist(), kept, strict=True
    ):
        top = ranking[at : at + n].tolist()
        best[group] = [pool.entities[row - at].entity for row in top], [matched[r][0] for r in top]

    def candidates_of(group: MentionGroup) -> Candidates:
        if group not in best:
            return Candidates.none(group.name)
        part = next(parts)
        return Candidates(group.name, *best[group], features[part], probs[part])

    return [list(map(candidates_of, doc.mention_groups)) for doc in docs]


def _count_kept(pool: Pool, k: int) -> int:
    """Candidates that the user gave are all kept."""
    return min(len(pool.ids), k) if pool.lookup.group.restriction.ids is None else len(pool.ids)
