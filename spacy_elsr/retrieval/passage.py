"""A document as retrieval and the models see it: text and offsets, with no tokens."""

from typing import NamedTuple

from ..kb import Entity

Offsets = tuple[int, int]


class Restriction(NamedTuple):
    """A mention's `given` candidates replace the search. `types` filters whatever is found."""

    given: frozenset[str] | None = None
    types: frozenset[str] | None = None

    def admits(self, entity: Entity) -> bool:
        """Nothing says that an entity with no types is of a wrong one."""
        return self.types is None or not entity.types or not self.types.isdisjoint(entity.types)


class Passage(NamedTuple):
    """`sentence_starts` is empty when the pipeline has set no sentence boundaries.

    `restrictions` has one for each mention, or is empty.
    """

    text: str
    mentions: tuple[Offsets, ...]
    sentence_starts: tuple[int, ...] = ()
    restrictions: tuple[Restriction, ...] = ()

    @classmethod
    def of_name(cls, name: str) -> "Passage":
        return cls(name, ((0, len(name)),))
