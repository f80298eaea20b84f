"""A store in an index of Elasticsearch or OpenSearch."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

import msgspec

from ...batches import batched
from ...errors import StoreError
from ..entity import Entity
from ..store import MAX_LIMIT, NAME_FIELDS, Hit, Query, answer_each
from . import bulk, generations, queries, search
from .address import Address
from .connection import Connection, Item, Json
from .documents import delete_entity, write_entity
from .upgrade import upgrade

_BATCH_TERMS = MAX_LIMIT  # One search returns a hit or a bucket for each.


class ElasticStore:
    def __init__(self, url: str) -> None:
        self._server = Connection(Address.of_kb(url))

    @classmethod
    def build(
        cls, url: str, entities: Iterable[Entity], shards: int | None, replicas: int | None
    ) -> "ElasticStore":
        """Create the KB or replace it whole."""
        store = cls(url)
        generations.build(store._server, entities, shards, replicas)
        return store

    @property
    def location(self) -> str:
        return str(self._server.kb)

    def revision(self) -> str:
        return search.read_revision(self._server)

    def __len__(self) -> int:
        (answer,) = search.run(self._server, [queries.COUNT])
        return answer["hits"]["total"]["value"]

    def get(self, ids: Collection[str]) -> dict[str, Entity]:
        answers = self._ask_about(ids, queries.entities)
        records = [hit["_source"]["entity"] for answer in answers for hit in search.hits_of(answer)]
        return {entity.id: entity for entity in msgspec.convert(records, list[Entity])}

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        return answer_each(queries, self._look_up)

    def most_prominent(self, count: int) -> list[str]:
        ids: list[str] = []
        after = None
        while limit := min(count - len(ids), MAX_LIMIT):
            (answer,) = search.run(self._server, [queries.most_prominent(limit, after)])
            page = [hit["fields"] for hit in search.hits_of(answer)]
            ids += [fields["id"][0] for fields in page]
            if len(page) < limit:
                break
            after = page[-1]["prominence"][0]
        return ids

    def known_keys(self, keys: Collection[str]) -> set[str]:
        answers = self._ask_about(keys, queries.known_keys)
        return {
            bucket["key"]
            for answer in answers
            for bucket in answer["aggregations"]["known"]["buckets"]
        }

    def likely_prefixes(self, prefixes: Collection[str]) -> set[str]:
        return set(prefixes)  # A server would need a query for each.

    def add(self, entities: Iterable[Entity]) -> None:
        self._edit(map(write_entity, entities))

    def remove(self, ids: Collection[str]) -> int:
        existing = self.get(ids)  # The server's own count is short after a retry.
        self._edit(map(delete_entity, existing))
        return len(existing)

    def upgrade(self) -> bool:
        return upgrade(self._server)

    def _ask_about(self, terms: Iterable[str], ask: Callable[[list[str]], Json]) -> Iterator[Json]:
        for batch in batched(terms, _BATCH_TERMS):
            yield from search.run(self._server, [ask(batch)])

    def _look_up(self, distinct: list[Query]) -> dict[Query, list[Hit]]:
        answers = search.run(self._server, map(queries.lookup, distinct))
        return {
            query: [_hit(query, hit) for hit in search.hits_of(answer)]
            for query, answer in zip(distinct, answers, strict=True)
        }

    def _edit(self, actions: Iterable[Item]) -> None:
        """Write the actions, then move the revision again, since shards refresh one by one."""
        self.revision()  # Refuses a missing, foreign, older or newer index.
        alias = self._server.kb.index
        try:
            bulk.write(self._server, alias, actions, refresh=True)
        except Exception as error:
            with suppress(StoreError):
                bulk.write_state(self._server, alias)
            if isinstance(error, StoreError):
                raise StoreError(f"{error} (The edit may be partly made: repeat it.)") from None
            raise
        bulk.write_state(self._server, alias)


def _hit(query: Query, hit: Json) -> Hit:
    return Hit(hit["fields"]["id"][0], hit["_score"] if query.field in NAME_FIELDS else 1.0)
