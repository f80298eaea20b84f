"""The distinct names that a document mentions, and what its own text says of them."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import repeat

from ..kb.names import MAX_NAME_CHARS, name_words, short_forms
from .abbreviations import expand, find_abbreviations
from .passage import Offsets, Passage, Restriction

_MAX_ANTECEDENTS = 3


@dataclass(eq=False)
class Reference:
    """`name` is `text` with abbreviations spelt out. Antecedents are fuller names that hold it."""

    text: str
    name: str
    words: list[str]
    restriction: Restriction
    antecedents: list["Reference"] = field(default_factory=list)
    is_surname: bool = False


Pairs = set[tuple[Reference, Reference]]


def find_references(passage: Passage) -> list[Reference]:
    """One for each mention. Mentions with the same text and restriction share the object."""
    long_forms = find_abbreviations(passage.text)
    texts = [
        " ".join(passage.text[start:end][:MAX_NAME_CHARS].split())
        for start, end in passage.mentions
    ]
    keys = list(zip(texts, passage.restrictions or repeat(Restriction()), strict=False))
    references = {}
    for text, restriction in dict.fromkeys(keys):
        name = expand(text, long_forms) if long_forms else text
        references[text, restriction] = Reference(text, name, name_words(name), restriction)
    mentioned = [references[key] for key in keys]
    _connect(list(references.values()), _nested(mentioned, passage.mentions))
    return mentioned


def _nested(references: list[Reference], mentions: tuple[Offsets, ...]) -> Pairs:
    """A mention inside another, as "Texas" is in "Paris, Texas", is not short for it."""
    pairs: Pairs = set()
    around: list[tuple[int, Reference]] = []
    ordered = sorted(zip(mentions, references, strict=True), key=lambda m: (m[0][0], -m[0][1]))
    for (start, end), inner in ordered:
        around = [(outer_end, outer) for outer_end, outer in around if outer_end > start]
        pairs.update((outer, inner) for _, outer in around)
        around.append((end, inner))
    return pairs


def _connect(references: list[Reference], nested: Pairs) -> None:
    fuller: defaultdict[tuple[str, ...], list[Reference]] = defaultdict(list)
    for reference in references:
        for part in _parts(reference.words):
            fuller[part].append(reference)
    for reference in references:
        holders = fuller.get(tuple(reference.words), [])[:_MAX_ANTECEDENTS]
        reference.antecedents = [full for full in holders if (full, reference) not in nested]
        reference.is_surname = any(_ends_with(full, reference) for full in reference.antecedents)


def _parts(words: list[str]) -> set[tuple[str, ...]]:
    """A name's beginnings, its endings and its initials."""
    cuts = range(1, min(len(words), 8))
    forms = {tuple(words[:cut]) for cut in cuts} | {tuple(words[-cut:]) for cut in cuts}
    if len(words) > 1:
        forms.update((initials,) for initials in short_forms(words))
    return forms | {(word[0],) for word in words[-1:] if len(word) > 1}


def _ends_with(full: Reference, short: Reference) -> bool:
    """True of "John Smith" and "Smith", and false of "Bank of England" and "England"."""
    given = full.name.split()[: -len(short.name.split())]
    return (
        full.words[-len(short.words) :] == short.words
        and short.name[:1].isupper()
        and bool(given)
        and given[-1][0].isupper()
        and not given[-1].endswith(",")
    )
