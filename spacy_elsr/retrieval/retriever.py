"""Runs retrieval for batches of documents, and keeps its caches in step with the KB."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter

from ..batches import batched, batched_by_size
from ..cache import BatchCache
from ..concurrency import Lock
from ..kb import Entity, KnowledgeBase
from .candidates.lexical import CACHED_ENTITIES, Effort, LexicalSearch, Search
from .candidates.nearest_names import NearestNames
from .candidates.paraphrases import ParaphraseSearch
from .candidates.pool import Pool, Suggestions, make_pool, suggested_ids
from .candidates.sources import SOURCES, Lookup, Searchers, look_up
from .doc_context import DocContext, Request
from .entity_features import EntityFeatures
from .features.schema import match_hits
from .features.table import CandidateTable
from .mention_groups import MentionGroup
from .passage import Passage
from .semantics import BY_SPELLING_ALONE, Semantics
from .shortlist import Candidates, likeliest, shortlist
from .statistics.link_counts import LinkCounts
from .terms import Terms

_CACHED_MENTIONS, _CACHED_IN_TRAINING, _CHARS_PER_MENTION = 10_000, 100_000, 8000
_MENTIONS_AT_ONCE = 300  # So that the arrays of features stay in the processor's cache.
_PREPARED_NAMES, _PREPARED_AT_ONCE = 10_000, 1000
_LEAST_DEPTH, _ATTEMPTS = 3, 2

_Key = tuple[Request, Semantics, int]  # The last is the version of the counts.
_Result = tuple[list[Candidates], int]  # With its size in mentions, counting the key's text too.
_Found = Mapping[MentionGroup, tuple[Lookup, Suggestions]]


class Retriever:
    def __init__(
        self,
        kb: KnowledgeBase,
        *,
        k: int = 30,
        stop_words: Collection[str] = frozenset(),
        lang: str = "",
        counts: LinkCounts | None = None,
    ) -> None:
        self.kb, self.k, self.counts = kb, k, counts or LinkCounts()
        self.terms, self._lock = Terms(stop_words, lang), Lock()
        self._reset("")

    def retrieve(
        self, passages: Sequence[Passage | Request], semantics: Semantics = BY_SPELLING_ALONE
    ) -> list[list[Candidates]]:
        """Return the candidates of each mention."""
        requests = [p if isinstance(p, Request) else Request(p) for p in passages]
        keys = [(r, semantics, self.counts.version if r.counted is None else 0) for r in requests]
        if not (wanted := [key for key in keys if key[0].passage.mentions]):
            return [[] for _ in keys]
        with self._lock:
            self._follow_edits()
            for _ in range(_ATTEMPTS):  # Work that an edit overlapped is done again.
                cache = self._results if requests[0].counted is None else self._training_results
                results = cache.fetch(wanted, partial(self._compute, semantics))
                if not self._follow_edits():
                    break
            return [results[key][0] if key in results else [] for key in keys]

    def prepare(self, semantics: Semantics = BY_SPELLING_ALONE) -> list[Entity]:
        """Fill the caches with what text is likeliest to need, and return the entities in them."""
        with self._lock:
            self._follow_edits()
            names = [name for name, _ in self.counts.names.most_common(_PREPARED_NAMES)]
            ids = [*reversed(self.kb.store.most_prominent(CACHED_ENTITIES)), *self.counts.by_entity]
            for group in batched(ids, _PREPARED_AT_ONCE):
                self._lexical.entities(group)
            for group in batched(reversed(names), _PREPARED_AT_ONCE):
                for hits in self._lexical.find(Search(n, Effort.LIGHT) for n in group).values():
                    match_hits(hits)
            entities = [cached.entity for cached in self._lexical.entity_cache.values()]
            self.index_names(semantics)
            if (thesaurus := semantics.thesaurus) is not None:
                self._paraphrases.prepare([*names, *(e.name for e in entities)], thesaurus)
            return entities

    def index_names(self, semantics: Semantics) -> None:
        """Build the index of the search by meaning, which otherwise waits for the first search."""
        if semantics.name_encoder is not None:
            with self._lock:
                self._follow_edits()
                self._nearest_names.prepare(semantics.name_encoder)

    def _follow_edits(self) -> bool:
        """Empty the caches if the KB has changed, and say whether it has."""
        revision = self.kb.store.revision()
        if changed := revision != self._revision:
            self._reset(revision)
        return changed

    def _reset(self, revision: str) -> None:
        self._revision = revision
        self._lexical = LexicalSearch(self.kb, self.terms, depth=max(self.k // 2, _LEAST_DEPTH))
        self._paraphrases = ParaphraseSearch(self.kb, self.terms.stop_words)
        self._nearest_names = NearestNames(self.kb)
        # With these, a second component and a later epoch compute nothing again.
        self._results = BatchCache[_Key, _Result](_CACHED_MENTIONS, itemgetter(1))
        self._training_results = BatchCache[_Key, _Result](_CACHED_IN_TRAINING, itemgetter(1))

    def _compute(self, semantics: Semantics, keys: list[_Key]) -> dict[_Key, _Result]:
        """Query the store for the whole batch, then compute features a few documents at a time."""
        docs = [DocContext(request, self.terms, self.counts) for request, *_ in keys]
        lookups = look_up(docs, self._lexical)
        searchers = Searchers(
            self._lexical, self._paraphrases, self._nearest_names, semantics, self.counts
        )
        by_source = zip(*(source(lookups, searchers) for source in SOURCES), strict=True)
        found = {
            lookup.group: (lookup, dict(zip(SOURCES, suggestions, strict=True)))
            for lookup, suggestions in zip(lookups, by_source, strict=True)
        }
        wanted = chain((suggested_ids(*pair) for pair in found.values()), (d.votes for d in docs))
        entities = self._lexical.entities(chain.from_iterable(wanted))
        for lookup in lookups:
            entities |= lookup.hits.entities
        parts = batched_by_size(docs, lambda d: len(d.mention_groups), size=_MENTIONS_AT_ONCE)
        results = chain.from_iterable(self._rank(part, found, entities) for part in parts)
        return {
            key: (result, len(result) + len(key[0].passage.text) // _CHARS_PER_MENTION)
            for key, result in zip(keys, results, strict=True)
        }

    def _rank(
        self, docs: list[DocContext], found: _Found, entities: Mapping[str, EntityFeatures]
    ) -> list[list[Candidates]]:
        groups = [group for doc in docs for group in doc.links]
        antecedents = {full for group in groups for full in group.antecedents}
        pools: dict[MentionGroup, Pool] = {}
        best: dict[MentionGroup, list[tuple[str, float]]] = {}
        # Fuller names go first, since shorter ones inherit their likeliest entities.
        while ready := [g for g in groups if g not in pools and pools.keys() >= {*g.antecedents}]:
            for group in ready:
                pairs = (pair for full in group.antecedents for pair in best.get(full, ()))
                inherited = dict(sorted(pairs, key=itemgetter(1)))
                pools[group] = make_pool(*found[group], inherited, entities)
            if fuller := [pools[g] for g in ready if g in antecedents and pools[g].ids]:
                best |= likeliest(CandidateTable(fuller, self.terms, entities))
        if not (filled := [pools[group] for group in groups if pools[group].ids]):
            return [[Candidates.none(group.name) for group in doc.mention_groups] for doc in docs]
        return shortlist(CandidateTable(filled, self.terms, entities), docs, self.k)
