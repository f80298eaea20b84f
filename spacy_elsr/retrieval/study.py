"""The work of retrieval on one document, before and after the batch's look-ups."""

from collections import Counter
from collections.abc import Collection

from ..kb import NIL
from ..kb.names import split_words
from .candidates import Candidates, Shortlist
from .counts import CountsView, LinkCounts, Links, digest_of
from .name_search import Found
from .passage import Passage
from .pool import Learned, Pool, gather_pool
from .profile import Profile, content_terms
from .references import Reference, find_references
from .topic import add_document_evidence


def count_terms(text: str, stop_words: Collection[str]) -> Counter[int]:
    return Counter(content_terms(split_words(text), stop_words))


class Study:
    def __init__(
        self, passage: Passage, stop_words: Collection[str], counts: LinkCounts, own: Links
    ) -> None:
        self._passage = passage
        self._references = find_references(passage)
        self._terms = count_terms(passage.text, stop_words)
        own_digest = digest_of(passage.text, own) if own else None
        self._resemblance = counts.precedents.compare(self._terms, own_digest)
        view = CountsView(counts, own)
        self.learned = {ref: Learned(ref, view) for ref in dict.fromkeys(self._references)}

    @property
    def learned_ids(self) -> set[str]:
        """The entities that training suggests, whether or not the KB still holds them."""
        named = (learned.ids for learned in self.learned.values())
        given = (ref.restriction.given or () for ref in self.learned)
        return set(self._resemblance.votes).union(*named, *given) - {NIL}

    def candidates(
        self, found: dict[str, Found], profiles: dict[str, Profile], hidden: frozenset[str], k: int
    ) -> list[Candidates]:
        pools: dict[Reference, Pool] = {}
        # Fuller names go first, since shorter ones inherit their candidates.
        for ref in sorted(self.learned, key=lambda ref: -len(" ".join(ref.words))):
            fuller = [pools[antecedent] for antecedent in ref.antecedents]
            pools[ref] = gather_pool(ref, found, self.learned[ref], profiles, fuller, hidden)
        add_document_evidence(list(pools.values()), self._terms, self._resemblance, profiles)
        shortlists = {ref: Shortlist(pool, k) for ref, pool in pools.items()}
        return [
            shortlists[ref].at(self._passage.text, mention)
            for ref, mention in zip(self._references, self._passage.mentions, strict=True)
        ]
