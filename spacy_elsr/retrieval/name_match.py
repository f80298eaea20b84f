"""How well a name matches an entity's names."""

import math
import struct
from collections.abc import Collection
from typing import NamedTuple

import msgspec
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from ..kb.names import STEM_CHARS, name_words, short_forms
from .profile import Profile

_SHORT_CHARS = 5


class NameEvidence(msgspec.Struct, gc=False):
    """Similarities run from 0 to 1, and counts are logarithms."""

    same_text: float
    same_letters: float
    same_key: float
    inflected: float
    derived: float
    shortened: float
    lacks_capitals: float
    part_of_mention: float
    main_name: float
    base_name: float
    common_noun: float
    characters: float
    near_spelling: float
    sorted_words: float
    main_characters: float
    mention_covered: float
    within_any_name: float
    unmatched_proper_name: float
    name_covered: float
    within_main_name: float
    ends_main_name: float
    other_numbers: float
    word_search: float
    gram_search: float
    alias_count: float
    alias_share: float
    fame: float
    name_count: float
    described: float


_pack = struct.Struct(f"{len(NameEvidence.__struct_fields__)}f").pack


class NameMatch(NamedTuple):
    """`evidence` is packed as 32-bit floats, since rows are joined far faster than converted."""

    profile: Profile
    closest_name: str
    evidence: bytes


class NameMatcher:
    def __init__(self, name: str, stop_words: Collection[str]) -> None:
        self.name = name
        self.words = name_words(name)
        self.content = [word for word in self.words if word not in stop_words] or self.words
        self.key = "".join(self.words)
        self._lower, self._is_lower = name.lower(), name.islower()
        self._spelling = " ".join(self.words)
        self.base_keys = [self.key[:-cut] for cut in (1, 2, 3) if len(self.key) >= 2 * cut + 2]
        parts = (self.words[1:], self.words[:-1], self.words[-1:], self.words[-2:])
        self.part_keys = [
            key for key in dict.fromkeys(map("".join, parts)) if key and key != self.key
        ]
        self.may_be_short = len(self.key) <= _SHORT_CHARS and (name.isupper() or "." in name)
        self.may_be_derived = len(self.words) == 1 and len(self.key) > _SHORT_CHARS
        self._numbers = set(filter(str.isdigit, self.words))
        # A long word may end otherwise, and weighs more, as it tends to be rarer.
        total = sum(min(len(word), 10) for word in self.content)
        self._probes = [
            (
                f" {word} " if len(word) <= STEM_CHARS else f" {word[: max(len(word) - 3, 5)]}",
                min(len(word), 10) / total,
            )
            for word in self.content
        ]

    def match(self, profile: Profile, by_words: float = 0, by_grams: float = 0) -> NameMatch:
        key, counts, main_words = self.key, profile.counts, profile.words
        same_key = key in counts
        index, characters, reordered = self._closest(profile)
        words = profile.spellings[index].split()
        names = profile.entity.names if same_key else []
        same_text = self.name in names
        count = counts.get(key, 0.0)
        covered = same_key or _coverage(self.words, words)
        evidence = NameEvidence(
            same_text=same_text,
            same_letters=same_text or self._lower in map(str.lower, names),
            same_key=same_key,
            inflected=not same_key and not counts.keys().isdisjoint(self.base_keys),
            derived=self.may_be_derived and self._is_derived_from(profile),
            shortened=self.may_be_short and key in short_forms(main_words),
            lacks_capitals=self.may_be_short and same_key and not any(map(str.isupper, names)),
            part_of_mention=not same_key and not counts.keys().isdisjoint(self.part_keys),
            main_name=key == profile.key,
            base_name=key == profile.base_key,
            common_noun=self._is_lower and not same_text and self._is_common_noun_in(profile),
            characters=characters / 100,
            near_spelling=max(characters - 80, reordered - 80, 0) / 20,
            sorted_words=reordered / 100,
            main_characters=fuzz.ratio(self._spelling, profile.spellings[0]) / 100,
            mention_covered=covered,
            within_any_name=same_key or sum([w for p, w in self._probes if p in profile.all_words]),
            unmatched_proper_name=0 if self._is_lower else 1 - covered,
            name_covered=same_key or _coverage(words, self.words),
            within_main_name=_coverage(self.words, main_words),
            ends_main_name=main_words[-1:] == self.words[-1:],
            other_numbers=not same_key and self._numbers != set(filter(str.isdigit, words)),
            word_search=same_key or by_words,
            gram_search=same_key or by_grams,
            alias_count=math.log1p(count),
            alias_share=count / (1 + profile.uses),
            fame=profile.fame,
            name_count=math.log(len(counts)),
            described=bool(profile.entity.description),
        )
        return NameMatch(profile, profile.spelt[index], _pack(*msgspec.structs.astuple(evidence)))

    def _closest(self, profile: Profile) -> tuple[int, float, float]:
        """The index of the closest spelling, and the best likeness as written and in any order."""
        if self._spelling in profile.spellings:
            return profile.spellings.index(self._spelling), 100, 100
        _, characters, index = process.extractOne(
            self._spelling, profile.spellings, scorer=fuzz.ratio
        )
        if len(self.words) < 2:
            return index, characters, characters
        _, reordered, other = process.extractOne(
            self._spelling, profile.spellings, scorer=fuzz.token_sort_ratio
        )
        return other if reordered > characters else index, characters, reordered

    def _is_derived_from(self, profile: Profile) -> bool:
        """True of "Canadian" and "Canada"."""
        base = profile.base_key
        if base == self.key or not base.startswith(self.key[:STEM_CHARS]):
            return False
        shared = Prefix.similarity(base, self.key)
        return len(base) - shared <= 1 and len(self.key) - shared <= 4

    def _is_common_noun_in(self, profile: Profile) -> bool:
        """True of "apple" and "Apple Inc."."""
        return (
            self.key in profile.words
            and self.key not in (profile.key, profile.base_key)
            and profile.entity.name[0].isupper()
        )


def _coverage(words: list[str], others: list[str]) -> float:
    """The share of `words` found among `others`. An initial or an inflected form counts in part."""
    total = 0.0
    for word in words:
        if word in others:
            total += 1
            continue
        best, initial = 0.0, word[0]
        for other in others:
            if other[0] == initial and (
                other.startswith(word[:STEM_CHARS]) or word.startswith(other)
            ):
                best = max(best, 0.3 + fuzz.ratio(word, other) / 160)
        total += best
    return total / (len(words) or 1)
