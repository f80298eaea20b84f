"""Retrieval by meaning: finds the KB's names whose vectors are nearest to a mention's.

The index is made from the store's entities at the first search, so every store gives one result.
A large one is kept on disk.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Protocol

import msgspec

from ...cache import BatchCache
from ...disk_cache import cache_folder, read_cached, write_cached
from ...hashing import digest
from ...kb import Entity, KnowledgeBase
from ...sentences import first_sentence
from .parsed_name import ParsedName

# For each query, the rows of the nearest names, each with its cosine.
NameIndex = Callable[[Sequence[str]], list[list[tuple[int, float]]]]

_MAX_WORDS, _CACHED_NAMES = 10, 50_000
LEAST_KEPT_NAMES = 10_000  # Fewer are indexed in a moment.
_FORMAT = 1


class NameEncoder(Hashable, Protocol):
    entities: int  # How many of the most prominent entities are searched.

    def fingerprint(self) -> str:
        """A hash of all that `index` depends on, besides the names."""

    def index(self, names: Sequence[str]) -> bytes: ...

    def open(self, index: bytes, names: Sequence[str], owners: Sequence[str]) -> NameIndex:
        """`owners` has the id of each name's entity."""


class NearestNames:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._indexes: BatchCache[NameEncoder, tuple[NameIndex, list[str]]] = BatchCache(1)
        self._found: BatchCache[tuple[str, NameEncoder], dict[str, float]] = BatchCache(
            _CACHED_NAMES
        )

    def find(
        self, names: Iterable[ParsedName], encoder: NameEncoder
    ) -> dict[str, dict[str, float]]:
        """For each name that has a meaning, the entities of the nearest names, with the cosine."""
        keys = ((name.text, encoder) for name in names if _has_meaning(name))
        found = self._found.fetch(keys, partial(self._search, encoder))
        return {name: entities for (name, _), entities in found.items()}

    def prepare(self, encoder: NameEncoder) -> tuple[NameIndex, list[str]]:
        """Return the index of the KB's names, and the entity's id for each of its rows."""
        return self._indexes.fetch([encoder], lambda _: {encoder: self._index(encoder)})[encoder]

    def _index(self, encoder: NameEncoder) -> tuple[NameIndex, list[str]]:
        revision = self._kb.store.revision()
        key = digest([_FORMAT, revision, encoder.entities, encoder.fingerprint()])
        path = cache_folder("name-indexes") / f"{key}.msgpack"
        if (kept := read_cached(path)) is not None:
            index, names, ids = msgspec.msgpack.decode(kept)
        else:
            names, ids = _texts(self._kb, encoder.entities, attrgetter("names"))
            index = encoder.index(names)
            if len(names) >= LEAST_KEPT_NAMES and self._kb.store.revision() == revision:
                write_cached(path, msgspec.msgpack.encode([index, names, ids]))
        return encoder.open(index, names, ids), ids

    def _search(
        self, encoder: NameEncoder, keys: list[tuple[str, NameEncoder]]
    ) -> dict[tuple[str, NameEncoder], dict[str, float]]:
        index, ids = self.prepare(encoder)
        found = index([name for name, _ in keys])
        return {
            key: {ids[row]: cosine for row, cosine in sorted(near, key=lambda pair: pair[1])}
            for key, near in zip(keys, found, strict=True)
        }


def synonyms_of(kb: KnowledgeBase, count: int) -> tuple[list[str], list[str]]:
    """The names and the definitions of that many prominent entities, and the id for each."""
    return _texts(kb, count, lambda entity: [*entity.names, first_sentence(entity.description)])


def _texts(
    kb: KnowledgeBase, count: int, texts_of: Callable[[Entity], list[str]]
) -> tuple[list[str], list[str]]:
    entities = kb.store.get(kb.store.most_prominent(count))
    pairs = [
        (text, id)
        for id in sorted(entities)
        for text in dict.fromkeys(texts_of(entities[id]))
        if text
    ]
    return [text for text, _ in pairs], [id for _, id in pairs]


def _has_meaning(name: ParsedName) -> bool:
    """False of a long span, and of a proper name, such as "Ada Okoye"."""
    if len(name.words) > _MAX_WORDS or (len(name.clauses) > 1 and name.proper_words):
        return False
    return not name.terms.lexicon.is_proper(name.text)
