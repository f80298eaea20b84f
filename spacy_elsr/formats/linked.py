"""Linked text, and its writers."""

import csv
import textwrap
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

import msgspec

_CSV_COLUMNS = ("start", "end", "text", "label", "kb_id", "kb_name", "kb_score")
_FORMULA_STARTS = ("=", "+", "-", "@")
_PREVIEW_CHARS = 200


class LinkedMention(msgspec.Struct, frozen=True, omit_defaults=True):
    """A span of the corpus format, with what the linker says of it."""

    start: int
    end: int
    text: str
    label: str
    kb_id: str
    kb_name: str | None
    kb_score: float | None
    kb_candidates: list[dict[str, Any]]
    kb_types: tuple[str, ...] = ()


class LinkedText(NamedTuple):
    id: str | int | None
    text: str
    spans: list[LinkedMention]
    other_fields: dict[str, Any]


def write_json_lines(texts: Iterable[LinkedText], file: IO[str]) -> None:
    for id, text, spans, other_fields in texts:
        own = {"id": id, "text": text, "spans": spans}
        record = own | {key: value for key, value in other_fields.items() if key not in own}
        file.write(msgspec.json.encode(record).decode() + "\n")


def write_csv(texts: Iterable[LinkedText], file: IO[str]) -> None:
    """All text is quoted, so that it stays in one cell where the delimiter is a semicolon."""
    table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["id", *_CSV_COLUMNS])
    for text in texts:
        for span in text.spans:
            table.writerow(map(_inert, [text.id, *(getattr(span, c) for c in _CSV_COLUMNS)]))


def _inert(cell: object) -> object:
    """After an apostrophe, a spreadsheet shows a formula and does not run it."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def write_summary(texts: Iterable[LinkedText], file: IO[str]) -> None:
    """For people: the start of each text, then a line for each mention."""
    for text in texts:
        preview = textwrap.shorten(text.text[: 2 * _PREVIEW_CHARS], _PREVIEW_CHARS)
        lines = [f"{text.id}: {preview}", *map(_describe, text.spans), ""]
        file.writelines(f"{_printable(line)}\n" for line in lines)


def _describe(span: LinkedMention) -> str:
    score = "" if span.kb_score is None else f"{span.kb_score:.2f}"
    return f"  {span.text:<24} {score:>4}  {span.kb_id:<20} {span.kb_name or ''}".rstrip()


def _printable(line: str) -> str:
    """A terminal would obey the control characters in a document."""
    return "".join(character if character.isprintable() else " " for character in line)
