"""The embedded store's search index. It maps terms to rows of the entity table."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

import tantivy

from .entity import Entity
from .names import index_terms
from .scratch import ScratchFolder
from .store import ENTITY_FIELDS, NAME_FIELDS, Query

_Hits = list[tuple[Any, tantivy.DocAddress]]

_WRITER_BYTES = 200_000_000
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

    def search(self, query: Query, count: int) -> dict[int, float]:
        """The best `count` rows, in order, with their scores."""
        by_name = query.field in NAME_FIELDS
        occur = tantivy.Occur.Should if by_name else tantivy.Occur.Must
        terms = [tantivy.Query.term_query(_SCHEMA, query.field, t, "freq") for t in query.terms]
        joined = tantivy.Query.boolean_query([(occur, term) for term in terms])
        return self._best_named(joined, count) if by_name else self._by_prominence(joined, count)

    def most_prominent(self, count: int) -> list[int]:
        # Only one of an entity's documents has its keys.
        return list(self._by_prominence(tantivy.Query.regex_query(_SCHEMA, "keys", ".+"), count))

    def _by_prominence(self, query: tantivy.Query, count: int) -> dict[int, float]:
        hits = self._searcher.search(query, count, count=False, order_by_field="prominence").hits
        return dict.fromkeys(self._values("row", hits), 1.0)

    def _best_named(self, query: tantivy.Query, count: int) -> dict[int, float]:
        """Dig deeper while one entity's many names, or a tie, may hide a better row."""
        depth = count * _NAMES_PER_ROW + _SPARE_NAMES
        while True:
            hits = self._searcher.search(query, depth, count=False).hits
            best = self._leaders(hits, count)
            cuts_a_tie = bool(hits) and min(best.values()) == _rounded(hits[-1][0])
            if len(hits) < depth or (
                len(best) == count and not (cuts_a_tie and depth < _TIE_DEPTH)
            ):
                return best
            depth *= 6

    def _leaders(self, hits: _Hits, count: int) -> dict[int, float]:
        """The first `count` rows, by the score of their best name and then by prominence."""
        scores: dict[int, float] = {}
        firsts, last = [], math.inf
        for row, hit in zip(self._values("row", hits), hits, strict=True):
            if row not in scores:
                if (score := _rounded(hit[0])) < last and len(scores) >= count:
                    break
                scores[row] = last = score
                firsts.append(hit)
        ranked = zip(scores.values(), self._values("prominence", firsts), scores, strict=True)
        return {row: score for score, _, row in sorted(ranked, reverse=True)[:count]}

    def _values(self, field: str, hits: _Hits) -> list[int]:
        addresses = [address for _, address in hits]
        return cast(list[int], self._searcher.fast_field_values(field, addresses))

    def may_have_key(self, key: str) -> bool:
        """A quick test that can still say yes for a removed entity."""
        return self._searcher.doc_freq("keys", key) > 0


def _rounded(score: float) -> float:
    """Equal names can differ in a score's last bits, with the order of its sum."""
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
    """One for each name, and no others: then BM25 counts documents as a search server does."""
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
