"""Reads mentions from a `Doc`, and writes links to it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..formats import Mention
from ..kb import Entity
from ..retrieval import Passage
from ..retrieval.passage import Offsets, Restriction

LabelTypes = Mapping[str, Sequence[str]]


class Link(NamedTuple):
    kb_id: str
    score: float | None
    candidates: list[dict[str, Any]]
    types: list[str]


def spans_of(doc: Doc, spans_key: str | None) -> list[Span]:
    return list(doc.ents if spans_key is None else doc.spans.get(spans_key, ()))


def offsets_of(span: Span) -> Offsets:
    return span.start_char, span.end_char


def mention_of(span: Span) -> Mention:
    given = span.doc.user_data.get(_key("kb_given", span))
    return Mention(*offsets_of(span), label=span.label_, candidates=given)


def passage_of(doc: Doc, mentions: Sequence[Mention], label_types: LabelTypes) -> Passage:
    if not mentions:
        return Passage("", ())
    restrictions = tuple(
        Restriction(_as_set(mention.candidates), _as_set(label_types.get(mention.label)))
        for mention in mentions
    )
    offsets = tuple((mention.start, mention.end) for mention in mentions)
    return Passage(doc.text, offsets, sentence_starts(doc), restrictions)


def _as_set(items: Iterable[str] | None) -> frozenset[str] | None:
    return None if items is None else frozenset(items)


def sentence_starts(doc: Doc) -> tuple[int, ...]:
    if not doc.has_annotation("SENT_START"):
        return ()
    starts, offsets = doc.to_array(["SENT_START", "IDX"]).T
    return (0, *offsets[1:][starts[1:] == 1].tolist())


def ranked(entities: Sequence[Entity], scores: Sequence[float]) -> list[dict[str, Any]]:
    """The value of `kb_candidates`. Rounding keeps arithmetic noise from ordering equal ones."""
    rows = [(-float(f"{s:.4g}"), e.id, e.name) for e, s in zip(entities, scores, strict=False)]
    return [{"id": id, "name": name, "score": -negated} for negated, id, name in sorted(rows)]


def write_link(span: Span, index: int, spans_key: str | None, link: Link) -> None:
    """`index` is the span's place in its group."""
    values = span.doc.user_data  # What `span._` writes to, at a third of the cost.
    values[_key("kb_score", span)] = link.score
    values[_key("kb_candidates", span)] = link.candidates
    if link.types or _key("kb_types", span) in values:
        values[_key("kb_types", span)] = link.types
    if spans_key is None:
        for token in span:
            token.ent_kb_id_ = link.kb_id
    else:
        span.kb_id_ = link.kb_id
        span.doc.spans[spans_key][index] = span


def _key(attribute: str, span: Span) -> Any:
    return "._.", attribute, span.start_char, span.end_char


def _get_list(attribute: str, span: Span) -> list[Any]:
    """A list, also after a `DocBin` has turned it into a tuple."""
    return list(span.doc.user_data.get(_key(attribute, span), ()))


def _set_list(attribute: str, span: Span, values: list[Any]) -> None:
    span.doc.user_data[_key(attribute, span)] = values


Span.set_extension("kb_score", default=None, force=True)
Span.set_extension("kb_given", default=None, force=True)
for _name in ("kb_candidates", "kb_types"):
    _getter, _setter = partial(_get_list, _name), partial(_set_list, _name)
    Span.set_extension(_name, getter=_getter, setter=_setter, force=True)
