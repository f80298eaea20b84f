"""What a store must do. Retrieval policy lives above it, so all stores link alike."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

import msgspec

from ..errors import StoreError
from ..migrations.kb import STEPS, Record, upgrade_record
from .entity import Entity

FORMAT_VERSION = 3  # See migrations/kb.py before you raise it.

EntityField = Literal["keys", "all_words", "alt_ids"]
NameField = Literal["words", "grams"]
ENTITY_FIELDS = ("keys", "all_words", "alt_ids")
NAME_FIELDS = ("words", "grams")

MAX_TERMS = 1000  # A search server takes 1,024 clauses, and returns 10,000 hits.
MAX_LIMIT = 10_000


class Query(NamedTuple):
    """A look-up in one of the fields of `index_terms`. Terms are data, never syntax.

    An entity field finds the entities that have every term, the most prominent first, each with
    a score of 1. A name field finds those with any term, by the BM25 score of their best name,
    and then by prominence.
    """

    field: EntityField | NameField
    terms: tuple[str, ...]
    limit: int


class Hit(NamedTuple):
    id: str
    score: float


class Store(Protocol):
    """Stores can be pickled, forked and shared by threads. Any failure raises `StoreError`."""

    @property
    def location(self) -> str:
        """The folder or URL."""

    def revision(self) -> str:
        """A token that changes with every edit or rebuild, by any process."""

    def __len__(self) -> int: ...

    def get(self, ids: Collection[str]) -> dict[str, Entity]:
        """Those of the entities that exist."""

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        """Each query's distinct entities, best first. A query with no terms finds none."""

    def most_prominent(self, count: int) -> list[str]:
        """The ids of at most `count` entities, the most prominent first."""

    def known_keys(self, keys: Collection[str]) -> set[str]:
        """Those of the name keys that some entity has."""

    def likely_prefixes(self, prefixes: Collection[str]) -> set[str]:
        """Those with which some name key begins, and any others that are costly to rule out."""

    def add(self, entities: Iterable[Entity]) -> None:
        """Insert or replace by id."""

    def remove(self, ids: Collection[str]) -> int:
        """Return how many of the entities existed."""

    def upgrade(self) -> bool:
        """Rebuild a KB of an older format from its own records. Return whether it was one."""


def answer_each(
    queries: Sequence[Query], look_up: Callable[[list[Query]], dict[Query, list[Hit]]]
) -> list[list[Hit]]:
    """Answer the queries with one `look_up` of the distinct ones, cut to every store's limits."""
    bounded = [
        query
        if query.limit <= MAX_LIMIT and len(query.terms) <= MAX_TERMS
        else Query(query.field, query.terms[:MAX_TERMS], min(query.limit, MAX_LIMIT))
        for query in queries
    ]
    found = look_up([query for query in dict.fromkeys(bounded) if query.terms and query.limit > 0])
    return [list(found.get(query, ())) for query in bounded]


def known_format(version: object, what: str) -> int:
    """Return a KB's format version if it is the present one or can be upgraded, or else raise."""
    if isinstance(version, int) and version in STEPS:
        return version
    check_format(version, what)
    return FORMAT_VERSION


def upgraded_entity(record: Record, version: int) -> Entity:
    return msgspec.convert(upgrade_record(record, version), Entity)


def check_format(version: object, what: str, supported: int = FORMAT_VERSION) -> None:
    if version != supported:
        is_older = isinstance(version, int) and version < supported
        advice = "Make it again under a new name" if is_older else "Upgrade spacy_elsr to open it"
        raise StoreError(
            f"{what} has format version {version}, and this spacy_elsr reads version {supported}. "
            f"{advice}."
        )
