"""The embedded store's search index. It maps terms to rows of the entity table."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

import tantivy

from ..batches import batched
from .entity import Entity
from .index_locks import drop_inherited_locks
from .index_terms import index_terms
from .scratch import ScratchFolder
from .store import ENTITY_FIELDS, NAME_FIELDS, Query

Scores = dict[int, float]  # By row.
_Hit = tuple[Any, tantivy.DocAddress]
_Hits = list[_Hit]

_WRITER_BYTES = 200_000_000
_QUERIES_AT_ONCE = 200
_LEAST_PREFIX_CHARS = 3
_NAMES_PER_ROW, _SPARE_NAMES = 4, 32
# tantivy can't break ties by prominence itself. Past this many names, we stop doing it.
_TIE_DEPTH = 250


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("row", indexed=True, fast=True)
    builder.add_integer_field("prominence", fast=True)
    for field in ENTITY_FIELDS:
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic")
    for field in NAME_FIELDS:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


_SCHEMA = _schema()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=drop_inherited_locks)


class NameIndex:
    """A read-only view of the index as it was when opened."""

    def __init__(self, folder: Path) -> None:
        if not os.access(folder, os.W_OK):
            # Even a reader writes a lock file, so it gets a folder of links.
            self._links = ScratchFolder()
            for file in folder.iterdir():
                if file.suffix != ".lock":
                    (self._links.path / file.name).symlink_to(file)
            folder = self._links.path
        index = tantivy.Index.open(str(folder))
        index.config_reader(reload_policy="manual")
        self._searcher = index.searcher()

    def search(self, counts: Mapping[Query, int]) -> dict[Query, Scores]:
        """For each query, that count of its best rows, in order, with their scores."""
        found: dict[Query, Scores] = {}
        for group in batched(counts.items(), _QUERIES_AT_ONCE):
            found |= self._having_every_term(
                {q: count for q, count in group if q.field in ENTITY_FIELDS}
            )
            found |= self._best_by_name({q: count for q, count in group if q.field in NAME_FIELDS})
        return found

    def most_prominent(self, count: int) -> list[int]:
        # Only one of an entity's documents has its keys.
        everyone = tantivy.Query.regex_query(_SCHEMA, "keys", ".+")
        return self._values("row", self._by_prominence(everyone, count))

    def _having_every_term(self, counts: dict[Query, int]) -> dict[Query, Scores]:
        hits = [
            self._by_prominence(_boolean_query(query), count) for query, count in counts.items()
        ]
        return {q: dict.fromkeys(r, 1.0) for q, r in zip(counts, self._rows(hits), strict=True)}

    def _by_prominence(self, query: tantivy.Query, count: int) -> _Hits:
        return self._searcher.search(query, count, count=False, order_by_field="prominence").hits

    def _best_by_name(self, counts: dict[Query, int], factor: int = 1) -> dict[Query, Scores]:
        """Rank rows by name. Fetch more hits while many names, or a tie, may hide a better row."""
        depths = {q: (n * _NAMES_PER_ROW + _SPARE_NAMES) * factor for q, n in counts.items()}
        answers = [
            self._searcher.search(_boolean_query(q), depths[q], count=False).hits for q in counts
        ]
        found, unsettled = {}, {}
        for query, hits, rows in zip(counts, answers, self._rows(answers), strict=True):
            found[query] = best = self._top_rows(hits, rows, counts[query])
            if len(hits) == depths[query]:
                cuts_a_tie = min(best.values()) == _rounded(hits[-1][0])
                if len(best) < counts[query] or (cuts_a_tie and len(hits) < _TIE_DEPTH):
                    unsettled[query] = counts[query]
        return found | self._best_by_name(unsettled, factor * 6) if unsettled else found

    def _top_rows(self, hits: _Hits, rows: list[int], count: int) -> Scores:
        """The first `count` rows, by the score of their best name and then by prominence."""
        scores: Scores = {}
        firsts, last = [], math.inf
        for row, hit in zip(rows, hits, strict=True):
            if row not in scores:
                if (score := _rounded(hit[0])) < last and len(scores) >= count:
                    break
                scores[row] = last = score
                firsts.append(hit)
        ranked = zip(scores.values(), self._values("prominence", firsts), scores, strict=True)
        return {row: score for score, _, row in sorted(ranked, reverse=True)[:count]}

    def _rows(self, answers: list[_Hits]) -> list[list[int]]:
        """The row of each hit, all in one read, since the column is slow to open in a large KB."""
        rows = iter(self._values("row", chain.from_iterable(answers)))
        return [list(islice(rows, len(hits))) for hits in answers]

    def _values(self, field: str, hits: Iterable[_Hit]) -> list[int]:
        addresses = [address for _, address in hits]
        return cast(list[int], self._searcher.fast_field_values(field, addresses))

    def may_have_key(self, key: str) -> bool:
        """A quick test that can still say yes for a removed entity."""
        return self._searcher.doc_freq("keys", key) > 0

    def may_have_prefix(self, prefix: str) -> bool:
        """The search reads all the keys that begin so, which a short prefix is not worth."""
        is_short = len(prefix) < _LEAST_PREFIX_CHARS
        return is_short or bool(self._searcher.terms_with_prefix("keys", prefix, limit=1))


def _boolean_query(query: Query) -> tantivy.Query:
    occur = tantivy.Occur.Should if query.field in NAME_FIELDS else tantivy.Occur.Must
    terms = [tantivy.Query.term_query(_SCHEMA, query.field, term, "freq") for term in query.terms]
    return tantivy.Query.boolean_query([(occur, term) for term in terms])


def _rounded(score: float) -> float:
    """Round a score, so that equal names tie whatever the order in which it was summed."""
    return round(score * 1e4) / 1e4 or score


def write_index(
    folder: Path, entities: Iterable[tuple[int, Entity]], *, last_row: int, dead_rows: Iterable[int]
) -> None:
    """Commit new rows, after dropping dead ones and any that a failed edit left past `last_row`."""
    folder.mkdir(exist_ok=True)
    writer = tantivy.Index(_SCHEMA, str(folder)).writer(_WRITER_BYTES, num_threads=1)
    try:
        writer.delete_documents_by_query(
            tantivy.Query.range_query(_SCHEMA, "row", tantivy.FieldType.Integer, last_row + 1)
        )
        for row in dead_rows:
            writer.delete_documents_by_term("row", row)
        for row, entity in entities:
            for document in _documents(row, entity):
                writer.add_document(document)
        writer.commit()
    finally:
        writer.wait_merging_threads()
        # tantivy writes these for their owner alone; the lock file has the usual mode.
        for file in folder.glob("*.json"):
            shutil.copymode(folder / ".tantivy-writer.lock", file)


def _documents(row: int, entity: Entity) -> Iterator[tantivy.Document]:
    """Yield exactly one document for each name, so that BM25 counts as a search server does."""
    terms = index_terms(entity)
    for number, name in enumerate(terms.of_names or [{}]):
        document = tantivy.Document()
        document.add_integer("row", row)
        document.add_integer("prominence", terms.prominence)
        for field, values in name.items():
            document.add_text(field, " ".join(values))
        if number == 0:
            for field, values in terms.of_entity.items():
                for value in values:
                    document.add_text(field, value)
        yield document
