"""Which entities each name was linked to in training. They belong to a pipeline, not its KB."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from rapidfuzz import fuzz, process

from ..kb import NIL
from ..kb.names import name_key
from .passage import Passage
from .precedents import Precedent, PrecedentIndex, main_terms
from .references import find_references

V = TypeVar("V")
Links = frozenset[tuple[str, str]]

_FUZZY_KEYS = 20_000
_PRECEDENTS = 20_000
_NEIGHBOURS = 6
_MIN_SIMILARITY = 70


def links_of(passage: Passage, ids: Sequence[str]) -> Links:
    """A document's distinct pairs of name key and id. An empty id is an unlabelled mention."""
    return frozenset(
        (name_key(name), id)
        for reference, id in zip(find_references(passage), ids, strict=True)
        for name in (reference.text, reference.name)
        if id
    )


def digest_of(text: str, links: Links) -> str:
    return hashlib.blake2b(repr((text, sorted(links))).encode(), digest_size=8).hexdigest()


class LinkCounts:
    """Counts documents, not mentions, so that one repetitive text does not set a prior."""

    def __init__(self) -> None:
        self.by_key: dict[str, Counter[str]] = {}
        self.by_entity: Counter[str] = Counter()
        self._documents: dict[str, Precedent] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LinkCounts) and self.by_key == other.by_key

    def __contains__(self, digest: str) -> bool:
        return digest in self._documents

    def add(self, digest: str, terms: Counter[int], links: Links) -> None:
        ids = sorted({id for _, id in links})
        self._documents[digest] = Precedent(main_terms(terms), ids)
        for key, id in sorted(links):
            self.by_key.setdefault(key, Counter())[id] += 1
        self.by_entity.update(ids)
        for derived in ("_frequent_keys", "precedents"):
            self.__dict__.pop(derived, None)

    def similar_keys(self, key: str) -> list[tuple[str, float]]:
        found = process.extract(
            key,
            self._frequent_keys,
            scorer=fuzz.ratio,
            limit=_NEIGHBOURS,
            score_cutoff=_MIN_SIMILARITY,
        )
        return [(other, similarity / 100) for other, similarity, _ in found if other != key]

    @cached_property
    def precedents(self) -> PrecedentIndex:
        return PrecedentIndex(dict(islice(self._documents.items(), _PRECEDENTS)))

    @cached_property
    def _frequent_keys(self) -> list[str]:
        return sorted(self.by_key, key=lambda key: (-self.by_key[key].total(), key))[:_FUZZY_KEYS]

    def to_dict(self) -> dict[str, Any]:
        return {
            "by_key": {key: dict(ids) for key, ids in self.by_key.items()},
            "by_entity": dict(self.by_entity),
            "documents": {digest: list(document) for digest, document in self._documents.items()},
        }

    @classmethod
    def from_dict(cls, state: dict[str, Any]) -> "LinkCounts":
        counts = cls()
        counts.by_key = {key: Counter(ids) for key, ids in state["by_key"].items()}
        counts.by_entity = Counter(state["by_entity"])
        counts._documents = {digest: Precedent(*row) for digest, row in state["documents"].items()}
        return counts


class CountsView:
    """The counts without one document's own links, which would give its answers away.

    It also forgets a share of the entities, which `seed` picks, as if training had never met them.
    """

    def __init__(self, counts: LinkCounts, own: Links, forgetting: float, seed: str) -> None:
        self._counts, self._own, self._own_ids = counts, own, {id for _, id in own}
        self._forgetting, self._seed = forgetting, seed

    def remembered(self, by_id: dict[str, V], key: str = "") -> dict[str, V]:
        """NIL is forgotten name by name."""
        if not self._forgetting:
            return by_id
        return {
            id: value
            for id, value in by_id.items()
            if draw(self._seed, key if id == NIL else id) >= self._forgetting
        }

    def of_key(self, key: str) -> dict[str, int]:
        if (ids := self._counts.by_key.get(key)) is None:
            return {}
        others = {id: left for id, n in ids.items() if (left := n - ((key, id) in self._own))}
        return self.remembered(others, key)

    def of_entities(self, ids: Iterable[str]) -> dict[str, int]:
        counts = self._counts.by_entity
        return self.remembered(
            {id: counts[id] - (id in self._own_ids) for id in counts.keys() & ids}
        )

    def near_key(self, key: str) -> dict[str, float]:
        """For each entity, the similarity of the closest other name that was linked to it."""
        similar = reversed(self._counts.similar_keys(key))
        return {id: similarity for other, similarity in similar for id in self.of_key(other)}


def draw(*seeds: str) -> float:
    """A number from 0 to 1 that looks random, and is always the same for the same seeds."""
    digest = hashlib.blake2b(repr(seeds).encode(), digest_size=4).digest()
    return int.from_bytes(digest) / 2**32
