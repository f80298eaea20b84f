"""Times one system on a data folder. It imports only spaCy, so any environment can run it."""

import gc
import gzip
import json
import resource
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc


def records(path: Path) -> Iterator[dict]:
    with gzip.open(path, "rt", encoding="utf8") as lines:
        yield from map(json.loads, lines)


def documents(nlp: Language, path: Path) -> list[Doc]:
    """Tokenised, with the gold spans as entities. Spans that overlap go on further copies."""
    docs = []
    for record in records(path):
        waiting = sorted(record["spans"], key=lambda gold: (gold["start"], gold["end"]))
        while waiting:
            doc, placed, overlapping = nlp.make_doc(record["text"]), [], []
            right_ids = doc.user_data["gold"] = []
            for gold in waiting:
                span = doc.char_span(gold["start"], gold["end"], "ENT", alignment_mode="expand")
                if placed and span.start < placed[-1].end:
                    overlapping.append(gold)
                else:
                    placed.append(span)
                    right_ids.append([gold["kb_id"], *gold.get("also", [])])
            doc.set_ents(placed)
            docs.append(doc)
            waiting = overlapping
    return docs


def with_sentences(doc: Doc) -> Doc:
    Sentencizer()(doc)
    for token in (token for ent in doc.ents for token in ent[1:]):
        token.is_sent_start = False
    return doc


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


def meanings_of_names(data: Path) -> dict[str, Counter[str]]:
    """How often the KB and the training set give each name, also in lower case, to each entity."""
    pairs, ids = list(linked_in_training(data)), set()
    for entity in records(data / "kb.jsonl.gz"):
        ids.add(entity["id"])
        names = [entity["name"], *(alias["text"] for alias in entity["aliases"])]
        pairs += [(name, entity["id"]) for name in names]
    meanings = defaultdict(Counter)
    for name, id in pairs:
        for form in {name, name.lower()} if name and id in ids else ():
            meanings[form][id] += 1
    return meanings


def linked_in_training(data: Path) -> Iterator[tuple[str, str]]:
    for record in records(data / "train.jsonl.gz"):
        for span in record["spans"]:
            if span["kb_id"] != "NIL":
                yield record["text"][span["start"] : span["end"]], span["kb_id"]
