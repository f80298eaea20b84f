"""One mention's candidates: the result of retrieval."""

from typing import NamedTuple

import numpy

from ..kb import Entity
from ..kb.names import split_words
from .evidence import COLUMN, WEIGHTS, Floats, priors_of, probabilities
from .passage import Offsets
from .pool import Pool
from .profile import hash_words, term_entries

_REACH = 10
_REACH_CHARS = 120


class Candidates(NamedTuple):
    """`evidence` has a row for each entity. `name` has its abbreviations spelt out."""

    name: str
    entities: list[Entity]
    closest_names: list[str]
    evidence: Floats

    @property
    def probabilities(self) -> Floats:
        return probabilities(self.evidence)

    @property
    def most_frequent(self) -> Entity | None:
        """What a dictionary of names with training counts and priors would answer."""
        priors = priors_of(self.evidence)
        return self.entities[priors.argmax()] if priors.any() else None


class Shortlist:
    """A pool cut to its best `k`, from which each mention of the name gets its candidates."""

    def __init__(self, pool: Pool, k: int) -> None:
        # Rounding keeps equal candidates in the order of their ids, whatever their rows.
        best = numpy.argsort(-(pool.evidence @ WEIGHTS).round(4), kind="stable")
        best = best[:k] if pool.reference.restriction.given is None else best
        matches = [pool.matches[i] for i in best]
        self._candidates = Candidates(
            pool.reference.name,
            [match.profile.entity for match in matches],
            [match.closest_name for match in matches],
            pool.evidence[best],
        )
        self._own_terms = set(hash_words(pool.reference.words))
        self._terms, self._rows, self._in_name = term_entries([m.profile for m in matches])

    def at(self, text: str, mention: Offsets) -> Candidates:
        """Add the evidence of the words around one mention, as in "Paris, Texas"."""
        start, end = mention
        before = hash_words(split_words(text[max(start - _REACH_CHARS, 0) : start])[-_REACH:])
        after = hash_words(split_words(text[end : end + _REACH_CHARS])[:_REACH])
        terms = [term for term in dict.fromkeys(before + after) if term not in self._own_terms]
        evidence = self._candidates.evidence.copy()
        entries, places = (self._terms[:, None] == numpy.array(terms, dtype=int)).nonzero()
        holders = numpy.bincount(places).tolist()
        for entry, place in zip(entries.tolist(), places.tolist(), strict=True):
            row, term, weight = evidence[self._rows[entry]], terms[place], holders[place] ** -0.25
            row[COLUMN["nearby_words"]] += weight
            if term in before[-1:] + after[:2]:
                row[COLUMN["next_words"]] += weight
            if term in before[-1:] + after[:1] and self._in_name[entry]:
                row[COLUMN["completes_name"]] = 1
        return self._candidates._replace(evidence=evidence)
