"""What one document says for itself, before anything is looked up."""

from collections import Counter
from typing import NamedTuple

from .counts import CountsView, LinkCounts, Links, digest_of
from .paraphrases import Thesaurus
from .passage import Passage
from .pool import Pool
from .references import find_references
from .terms import STOP, Terms


class Request(NamedTuple):
    """In training, a document's own links are not counted, and entities can be hidden.

    `forgetting` is the share of the training set's entities that this document is not told of.
    """

    passage: Passage
    thesaurus: Thesaurus | None = None
    own_links: Links = frozenset()
    hidden: frozenset[str] = frozenset()
    forgetting: float = 0.0


def count_terms(text: str, terms: Terms) -> Counter[int]:
    counts = Counter(terms.of(text))
    del counts[STOP]
    return counts


class Study:
    """`pools` has one for each distinct name, and `mentioned` one for each mention."""

    def __init__(self, request: Request, number: int, terms: Terms, counts: LinkCounts) -> None:
        self.passage, _, own, self.hidden, forgetting = request
        self.terms = count_terms(self.passage.text, terms)
        digest = digest_of(self.passage.text, own) if own else ""
        view = CountsView(counts, own, forgetting, seed=digest)
        self.votes = view.remembered(counts.precedents.votes(self.terms, digest))

        references = find_references(self.passage)
        pools = {ref: Pool(ref, number, view) for ref in dict.fromkeys(references)}
        for reference, pool in pools.items():
            pool.antecedents = [pools[fuller] for fuller in reference.antecedents]
        self.pools, self.mentioned = list(pools.values()), [pools[ref] for ref in references]
        self.name_terms = terms.of(" ".join(reference.name for reference in pools))
        # In a document unlike the training set, a new name is no sign of NIL.
        self.familiarity = sum(bool(pool.links) for pool in self.pools) / (len(pools) + 1)
