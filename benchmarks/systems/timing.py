"""Times one system on a data folder. It imports only spaCy, so any environment can run it."""

import gc
import gzip
import json
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc


def records(path: Path) -> Iterator[dict]:
    with gzip.open(path, "rt", encoding="utf8") as lines:
        yield from map(json.loads, lines)


def documents(nlp: Language, path: Path) -> list[Doc]:
    """Tokenised, with the gold spans as entities. Spans that overlap go on further copies."""
    docs = []
    for record in records(path):
        waiting = sorted((span["start"], span["end"]) for span in record["spans"])
        while waiting:
            doc, placed, overlapping = nlp.make_doc(record["text"]), [], []
            for offsets in waiting:
                span = doc.char_span(*offsets, "ENT", alignment_mode="expand")
                if placed and span.start < placed[-1].end:
                    overlapping.append(offsets)
                else:
                    placed.append(span)
            doc.set_ents(placed)
            docs.append(doc)
            waiting = overlapping
    return docs


def rate(link: Callable[[list[Doc]], Iterable[Doc]], warm_up: list[Doc], docs: list[Doc]) -> dict:
    """Mentions a second of wall time, after one document that opens whatever is opened late."""
    list(link(warm_up[:1]))
    gc.collect()
    start = time.perf_counter()
    list(link(docs))
    seconds = time.perf_counter() - start
    return {
        "mentions_per_s": round(sum(len(doc.ents) for doc in docs) / seconds),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def linked_in_training(data: Path) -> Iterator[tuple[str, str]]:
    for record in records(data / "train.jsonl.gz"):
        for span in record["spans"]:
            if span["kb_id"] != "NIL":
                yield record["text"][span["start"] : span["end"]], span["kb_id"]
