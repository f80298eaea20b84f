"""Decides which n-grams of a text are names of the KB's entities."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import regex

from ..cache import BatchCache
from ..concurrency import Lock
from ..kb import KnowledgeBase, Query
from ..kb.names import PREFIX_CHARS, name_key, name_words, prefix_term
from ..kb.variants import spellings, variant_key, without_legal_form
from .passage import Offsets
from .terms import Terms

_CACHED_KEYS, _CACHED_TEXTS, _CACHED_MATCHES, _NAMESAKES = 50_000, 100_000, 200_000, 10
_SHORT = 4  # Up to this length, a name in capitals is taken for an acronym.
_WORD = regex.compile(r"\w+")


class NGram(NamedTuple):
    offsets: Offsets
    text: str
    is_literal: bool  # Whether the KB must spell it so, apart from case.
    opens_sentence: bool


class Spelling(NamedTuple):
    text: str
    is_whole: bool  # False of a name that has been cut or reordered.


class _Found(NamedTuple):
    """What the KB has for an n-gram's text."""

    known: list[tuple[str, set[Spelling]]]  # Its keys that are names, with their spellings.
    can_grow: bool  # Whether a name may begin with it.


_NOTHING = _Found([], can_grow=False)
Run = Iterator[NGram]  # The n-grams that begin at one word, the shortest first.


class AliasMatcher:
    """`learned` holds the keys of the names that were linked in training."""

    def __init__(self, kb: KnowledgeBase, terms: Terms, learned: set[str]) -> None:
        self.kb, self._stop_words, self._lexicon = kb, terms.stop_words, terms.lexicon
        self._learned = learned | set(map(prefix_term, learned))
        self._learned_prefixes = {key[:n] for key in learned for n in range(1, PREFIX_CHARS + 1)}
        self._found: BatchCache[str, _Found] = BatchCache(_CACHED_TEXTS)
        self._spellings: BatchCache[str, set[Spelling]] = BatchCache(_CACHED_KEYS)
        # Training asks about each of its documents in every epoch.
        self._matches: BatchCache[bytes, list[Offsets]] = BatchCache(_CACHED_MATCHES, _size)
        self._revision, self._lock = "", Lock()

    def match(self, documents: Mapping[bytes, Iterable[Run]]) -> dict[bytes, list[Offsets]]:
        """Find the names among each document's n-grams. Results are cached by its digest."""
        with self._lock:
            if (revision := self.kb.store.revision()) != self._revision:
                self._revision = revision
                self._found.clear()
                self._spellings.clear()
                self._matches.clear()
            return self._matches.fetch(documents, partial(self._match, documents))

    def _match(
        self, documents: Mapping[bytes, Iterable[Run]], digests: list[bytes]
    ) -> dict[bytes, list[Offsets]]:
        """Lengthen all the runs a word at a time, for as long as some name begins like them."""
        matches: dict[bytes, list[Offsets]] = {digest: [] for digest in digests}
        runs = [(digest, run) for digest in digests for run in documents[digest]]
        while steps := [(digest, run, ngram) for digest, run in runs if (ngram := next(run, None))]:
            found = self._found.fetch((ngram.text for *_, ngram in steps), self._look_up)
            runs = []
            for digest, run, ngram in steps:
                known, can_grow = found[ngram.text]
                if known and any(self._is_name(ngram, *pair) for pair in known):
                    matches[digest].append(ngram.offsets)
                if can_grow:
                    runs.append((digest, run))
        return matches

    def _look_up(self, texts: list[str]) -> dict[str, _Found]:
        forms = {text: self._keys(text) for text in texts}
        possible = self._possible(forms)
        # Few keys are known, and asking about the rest is quicker than caching them.
        spelt = self._spellings.fetch(self.kb.store.known_keys(possible), self._spell)
        spelt |= {key: set() for key in (possible & self._learned) - spelt.keys()}
        return {
            text: _NOTHING
            if possible.isdisjoint(keys)
            else _Found([(key, spelt[key]) for key in keys if key in spelt], can_grow=True)
            for text, keys in forms.items()
        }

    def _possible(self, forms: dict[str, set[str]]) -> set[str]:
        """Those of the texts' keys that may be a name or begin one."""
        keys, store = set[str]().union(*forms.values()), self.kb.store
        long = {key: prefix_term(key) for key in keys if len(key) > PREFIX_CHARS}
        known = store.known_keys({*long.values()}) | self._learned.intersection(long.values())
        # A short phrase goes on, since it may end inside a legal form, which no key holds.
        of_words = {key for text, own in forms.items() if " " not in text for key in own}
        doubtful = of_words - long.keys() - self._learned_prefixes
        unknown = {key for key, prefix in long.items() if prefix not in known}
        return keys - unknown - (doubtful - store.likely_prefixes(doubtful))

    def _keys(self, text: str) -> set[str]:
        forms = {text, *self._lexicon.base_forms(text)}
        last = text.rpartition(" ")[2]
        # "Nike limited its sales" and "NIKE AT WORK" have no legal form.
        if last[:1].isupper() and last.lower() not in self._stop_words:
            forms.add(without_legal_form(text))
        return {name_key(text), *map(variant_key, forms)}

    def _spell(self, keys: list[str]) -> dict[str, set[Spelling]]:
        """How the KB spells each key."""
        found = self.kb.store.search([Query("keys", (key,), _NAMESAKES) for key in keys])
        entities = self.kb.store.get({hit.id for hits in found for hit in hits})
        spelt: dict[str, set[Spelling]] = {key: set() for key in keys}
        for name in {name for entity in entities.values() for name in entity.names}:
            for form in spellings(name):
                for key in {name_key(form), variant_key(form)} & spelt.keys():
                    spelt[key].add(Spelling(form, form == name))
        return spelt

    def _is_name(self, ngram: NGram, key: str, spelt: set[Spelling]) -> bool:
        text = ngram.text
        if key.replace(".", "").isdigit():
            return False
        if ngram.is_literal:
            return text.casefold() in (spelling.text.casefold() for spelling in spelt)
        is_stop = all(word in self._stop_words for word in _WORD.findall(text.lower()) or [text])
        if is_stop or (len(key) == 1 and key.isascii()):
            is_listed = Spelling(text, is_whole=True) in spelt
            # "WHO" and "The Who" are names. So are "Go" and "R" inside a sentence, but not "I".
            if any(map(str.isupper, text[1:])):
                return is_listed or key in self._learned
            is_capitalised = text[0].isupper() and not ngram.opens_sentence
            return is_listed and is_capitalised and not (is_stop and len(key) == 1)
        if key in self._learned and (len(key) >= _SHORT or not text.islower()):
            return True
        return any(self._fits(text, spelling) for spelling in spelt)

    def _fits(self, text: str, spelling: Spelling) -> bool:
        words, others = name_words(text), name_words(spelling.text)
        if words != others and (bare := without_legal_form(text)) != text:
            return text[0].isupper() and self._fits(bare, spelling)
        length = sum(map(len, others))
        is_word = len(words) == 1 and self._lexicon.is_word(text.lower())
        if spelling.text.isupper() and length <= _SHORT and not text.isupper():
            # "sql" and "c++" mean the symbol. "ram" is a word of its own.
            return words == others and length > 2 and not is_word and self._lexicon.has_words
        if is_word and text.islower() and spelling.text[0].isupper():
            # "reacted" is not React, and "apple" is not Apple Inc.
            is_same = words == others or (text.endswith("s") and len(others) == 1)
            return is_same and spelling.is_whole
        # Joining short words makes other words: "a men" is not "amen".
        return len(text.split()) <= len(others) or length > 2 * _SHORT


def _size(matches: list[Offsets]) -> int:
    return len(matches) + 1
