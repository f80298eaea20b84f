"""Features of a difference between two close names that changes the meaning."""

import re
from itertools import product

from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Postfix, Prefix

from ...kb.names import MINUS
from .name_match import NameMatch, abbreviates
from .schema import Scope, feature
from .table import CandidateTable
from .training import is_learned

_NEGATIONS = frozenset({"non", "not", "no", "without"})
_NEGATING_PREFIXES = frozenset({"non", "un", "in", "im", "ir", "a", "an", "anti"})
_OPPOSITES = """
    left:right upper:lower inner:outer anterior:posterior superior:inferior proximal:distal
    north:south east:west northern:southern eastern:western male:female men:women high:low
    major:minor senior:junior acute:chronic benign:malignant primary:secondary dominant:recessive
"""
_OPPOSITE_PAIRS = frozenset(frozenset(pair.split(":")) for pair in _OPPOSITES.split())
_LETTER_NAMES = frozenset({"alpha", "beta", "gamma", "delta", "epsilon", "kappa", "lambda"})
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_ROOT_CHARS, _PREFIX_CHARS, _SAME_WORD = 6, 5, 0.7


def _identifiers(words: set[str]) -> tuple[set[str], set[str], set[str]]:
    """What tells the members of a series apart: their numbers, their letters and their signs."""
    letters = {
        word for word in words if word in _LETTER_NAMES or (len(word) == 1 and word.isalpha())
    }
    text = " ".join(words)
    return set(_NUMBER.findall(text)), letters, {"+", MINUS}.intersection(text)


@feature("name", Scope.NAME)
def other_identifier(match: NameMatch) -> float:
    """Its closest name has another number, letter or sign in place of the mention's."""
    if not (match.own_words and match.other_words):
        return False
    kinds = zip(_identifiers(match.own_words), _identifiers(match.other_words), strict=True)
    return any(own - other and other - own for own, other in kinds)


@feature("name", Scope.NAME)
def opposite(match: NameMatch) -> float:
    """Its closest name lacks or adds a negation, or has a word's opposite."""
    own, other = match.own_words, match.other_words
    if not 0 < len(own) + len(other) <= 4:
        return False
    if _is_negated(own) != _is_negated(other) and (own | other) & _NEGATIONS:
        return True
    # A dictionary word is no misspelling. A proper name may still be transliterated in two ways.
    is_word, proper = match.name.terms.lexicon.is_word, match.name.proper_words
    return any(
        frozenset((mine, theirs)) in _OPPOSITE_PAIRS
        or (
            _differ_in_prefix(mine, theirs)
            and is_word(mine)
            and (mine not in proper or is_word(theirs))
        )
        for mine, theirs in product(own, other)
    )


def _is_negated(words: set[str]) -> bool:
    return any(word in _NEGATIONS or word.startswith("non") for word in words)


def _differ_in_prefix(one: str, other: str) -> bool:
    """True of "stable" and "unstable", and of "hypokalemia" and "hyperkalemia"."""
    if (root := Postfix.similarity(one, other)) < _ROOT_CHARS - 1:
        return False
    short, long = sorted((one[:-root], other[:-root]), key=len)
    if not short:
        return long in _NEGATING_PREFIXES and long + one[-root] != "ae"  # As in "aetiology".
    # "hemangioma" and "haemangioma" differ by an added letter, and are one word.
    is_respelt = Prefix.similarity(short, long) == len(short) == len(long) - 1
    return root >= _ROOT_CHARS and len(long) <= _PREFIX_CHARS and not is_respelt


@feature("name", Scope.NAME)
def other_proper_word(match: NameMatch) -> float:
    """It shares words with the mention, but has an unlike word in place of a capitalised one."""
    own, other = match.own_words, match.other_words
    if not (own and other) or len(own) == len(match.name.variant_words) or match.name.clauses:
        return False
    known = match.candidate.all_words
    return any(
        f" {word}" not in known and not any(_may_stand_for(word, theirs) for theirs in other)
        for word in own & match.name.proper_words
    )


def _may_stand_for(one: str, other: str) -> bool:
    """Whether one word may be the other misspelt, inflected or cut short."""
    is_cut = one.startswith(other) or other.startswith(one) or abbreviates(one, other)
    return is_cut or Indel.normalized_similarity(one, other) >= _SAME_WORD


@feature("name", Scope.GROUP, weight=-7.0)
def near_miss(table: CandidateTable) -> NDArray:
    """It has another identifier or the opposite meaning, and training never gave it the name."""
    return (table[other_identifier] + table[opposite]).clip(max=1) * (table[is_learned] < 1)


@feature("name", Scope.GROUP, weight=-4.0)
def other_proper_name(table: CandidateTable) -> NDArray:
    """It has another proper word, and training never gave it the name."""
    return table[other_proper_word] * (table[is_learned] < 1)
