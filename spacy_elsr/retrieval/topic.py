"""Evidence from the whole document: its words, and the entities that its other names suggest."""

from collections.abc import Mapping, Sequence

import numpy
from numpy.typing import NDArray

from .entries import Entries, flattened
from .profile import Profile, term_entries
from .study import Study
from .table import Table

_ROUNDS = 2


def add_document_evidence(
    table: Table, entries: Entries, studies: Sequence[Study], profiles: Mapping[str, Profile]
) -> None:
    table["familiarity"] = table.of_pools(studies[p.document].familiarity for p in table.pools)
    weights = entries.rarity / numpy.sqrt(1 + entries.total(entries.rarity**2))[entries.row]
    _add_words(table, entries, weights * entries.is_new, studies)
    _add_precedents(table, entries, weights * entries.is_new, studies, profiles)
    for _ in range(_ROUNDS):
        _add_agreement(table, entries, weights)
    _add_same_entity(table)


def _add_words(table: Table, entries: Entries, weights: NDArray, studies: Sequence[Study]) -> None:
    terms, documents = flattened([list(study.terms) for study in studies])
    counts = numpy.array([count for study in studies for count in study.terms.values()])
    in_text = numpy.log1p(entries.tally(terms, documents, counts))[entries.term]
    is_named = entries.tally(*flattened([study.name_terms for study in studies]))[entries.term] > 0
    qualifies = entries.in_name & entries.is_new
    found = entries.total(qualifies & (in_text > 0))
    table["topic"] = numpy.log1p(entries.total(weights * in_text))
    table["named_in_description"] = numpy.log1p(
        entries.total(entries.rarity * (is_named & entries.is_new))
    )
    table["qualifier_found"] = numpy.log1p(found)
    # A name that the KB itself lists needs no further words.
    is_unlisted = 1 - numpy.maximum(table["same_key"], table["base_name"])
    table["qualifier_missing"] = numpy.log1p(entries.total(qualifies) - found) * is_unlisted


def _add_precedents(
    table: Table,
    entries: Entries,
    weights: NDArray,
    studies: Sequence[Study],
    profiles: Mapping[str, Profile],
) -> None:
    """Compare each candidate with the entities of similar training documents."""
    votes = [
        (profiles[id], document, share)
        for document, study in enumerate(studies)
        for id, share in study.votes.items()
        if id in profiles
    ]
    if not votes:
        return
    voted, documents, shares = zip(*votes, strict=True)
    terms, owners, _ = term_entries(list(voted))
    support = entries.tally(terms, numpy.array(documents)[owners], numpy.array(shares)[owners])
    table["precedent_votes"] = table.of_ids(studies[pool.document].votes for pool in table.pools)
    table["precedent_topic"] = numpy.log1p(
        entries.total(weights * numpy.log1p(2 * support)[entries.term])
    )


def _add_agreement(table: Table, entries: Entries, weights: NDArray) -> None:
    """Compare each candidate with the likely entities of the other names."""
    chances = table.chances()
    votes = weights * chances[entries.row]
    from_all = numpy.bincount(entries.term, votes)[entries.term]
    from_others = (from_all - numpy.bincount(entries.pool_term, votes)[entries.pool_term]).clip(0)
    support = weights * numpy.log1p(4 * from_others, dtype=numpy.float32) * entries.is_new
    agreement = numpy.log1p(entries.total(support))
    table["agreement"] = agreement
    table["relative_agreement"] = agreement - table.sum(agreement * chances)


def _add_same_entity(table: Table) -> None:
    numbers: dict[tuple[int, str], int] = {}
    entities = [
        numbers.setdefault((pool.document, id), len(numbers))
        for pool in table.pools
        for id in pool.ids
    ]
    chances = table.chances()
    table["linked_elsewhere"] = (numpy.bincount(entities, chances)[entities] - chances).clip(0, 1)
