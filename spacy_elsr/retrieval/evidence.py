"""The columns of evidence that retrieval gives each candidate, and their untrained weights."""

import numpy
from numpy.typing import NDArray

from .name_match import NameEvidence

Floats = NDArray[numpy.float32]

# The name of the entity against the mention.
NAME = NameEvidence.__struct_fields__
# The candidate against the mention's other candidates.
RIVALRY = (
    "prior",
    "relative_fame",
    "cited",
    "relative_characters",
    "relative_cover",
    "short_form",
)
# The entity has a name of like meaning.
MEANING = ("paraphrase", "paraphrase_likeness", "paraphrase_gap")
# Counts from the training set.
LEARNED = (
    "link_count",
    "link_share",
    "short_form_share",
    "near_link",
    "learned_name",
    "entity_count",
)
PRECEDENT = ("precedent_votes", "precedent_topic")
# The mention, whatever the candidate. These weigh all its candidates against NIL.
MENTION = (
    "bias",
    "namesakes",
    "word_count",
    "length",
    "upper_case",
    "lower_case",
    "expanded",
    "has_antecedent",
    "is_surname",
    "unknown_antecedent",
    "times_linked",
    "nil_share",
    "familiarity",
)
# The rest of the document.
DOCUMENT = (
    "antecedent",
    "surname_of",
    "topic",
    "named_in_description",
    "qualifier_found",
    "qualifier_missing",
    "agreement",
    "relative_agreement",
    "linked_elsewhere",
)
# The words around this very mention.
LOCAL = ("completes_name", "next_words", "nearby_words")

COLUMNS = (*NAME, *MEANING, *RIVALRY, *LEARNED, *PRECEDENT, *MENTION, *DOCUMENT, *LOCAL)
COLUMN = {name: index for index, name in enumerate(COLUMNS)}

# Log-odds against NIL, for each unit of evidence.
_WEIGHTS = {
    "bias": -7.0,
    "same_text": 0.5,
    "same_key": -1.5,  # An exact match also has the top value of every similarity below.
    "inflected": 2.0,
    "derived": 0.5,
    "shortened": 3.0,
    "lacks_capitals": -1.0,
    "part_of_mention": 0.5,
    "common_noun": -4.0,
    "characters": 1.5,
    "near_spelling": 1.0,
    "sorted_words": 1.0,
    "main_characters": 1.75,
    "unmatched_proper_name": -2.5,
    "name_covered": 1.75,
    "within_main_name": 0.75,
    "other_numbers": -2.0,
    "word_search": 0.75,
    "gram_search": 1.0,
    "paraphrase_gap": 8.0,
    "paraphrase_likeness": 4.0,
    "cited": 1.25,
    "name_count": 0.5,
    "prior": 1.0,
    "relative_fame": 4.0,
    "link_share": 5.0,
    "near_link": 1.0,
    "learned_name": 7.5,
    "namesakes": -0.25,
    "nil_share": -7.0,
    "unknown_antecedent": -1.5,
    "surname_of": 2.5,
    "topic": 0.25,
    "qualifier_missing": -0.75,
    "agreement": 0.75,
    "relative_agreement": 1.5,
    "completes_name": 0.75,
    "next_words": 0.75,
    "nearby_words": 0.25,
}
WEIGHTS = numpy.array([_WEIGHTS.get(name, 0) for name in COLUMNS], dtype=numpy.float32)


def probabilities(evidence: Floats) -> Floats:
    """Each candidate's untrained probability. What they leave of 1 is NIL's."""
    scores = evidence @ WEIGHTS
    top = scores.max(initial=0)
    odds = numpy.exp(scores - top)
    return odds / (odds.sum() + numpy.exp(-top))


def priors_of(evidence: Floats) -> Floats:
    """P(entity | name) by the training counts, to which the KB's prior adds one more use."""
    uses = numpy.expm1(evidence[..., COLUMN["link_count"]]) + evidence[..., COLUMN["prior"]]
    return uses / uses.sum(-1, keepdims=True).clip(min=1e-9)
