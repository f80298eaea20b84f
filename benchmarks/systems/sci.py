"""scispacy's linker: python sci.py DATA LANG FOLDER. It is built in FOLDER at first use.

It needs an environment of its own: pip install scispacy "scipy<1.11". Its KB has the training
set's names too. Its abbreviation detector is not timed.
"""

import contextlib
import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import nmslib
import spacy
from scispacy.linking import EntityLinker
from scispacy.linking_utils import KnowledgeBase
from timing import documents, linked_in_training, rate, records

THREADS = int(os.environ.get("OMP_NUM_THREADS", "1"))
new_index = nmslib.init


class BoundedIndex:
    """scispacy takes every core, and has no setting for it, nor for its slow way to build."""

    def __init__(self, **settings: object) -> None:
        self._index = new_index(**settings)

    def __getattr__(self, name: str) -> object:
        return getattr(self._index, name)

    def createIndex(self, parameters: dict, **_: object) -> None:
        self._index.createIndex(parameters | {"indexThreadQty": THREADS, "efConstruction": 100})

    def knnQueryBatch(self, vectors: object, k: int) -> object:
        return self._index.knnQueryBatch(vectors, k=k, num_threads=THREADS)


def write_entities(data: Path, path: Path) -> None:
    learned = defaultdict(set)
    for name, id in linked_in_training(data):
        learned[id].add(name)
    with path.open("w") as file:
        for entity in records(data / "kb.jsonl.gz"):
            record = {
                "concept_id": entity["id"],
                "canonical_name": entity["name"],
                "aliases": sorted({a["text"] for a in entity["aliases"]} | learned[entity["id"]]),
                "definition": entity["description"] or None,
            }
            print(json.dumps(record), file=file)


def open_linker(folder: Path) -> EntityLinker:
    with contextlib.redirect_stdout(sys.stderr):
        kb = KnowledgeBase(str(folder / "entities.jsonl"))
        return EntityLinker.from_kb(kb, ann_index_out_dir=str(folder))


def main(data: Path, lang: str, folder: Path) -> None:
    nmslib.init = BoundedIndex
    if not folder.exists():
        folder.mkdir(parents=True)
        write_entities(data, folder / "entities.jsonl")
        open_linker(folder)  # Only an index that is read from disk gets scispacy's search depth.
    linker = open_linker(folder)
    linker.threshold, linker.filter_for_definitions = 0.0, False
    dev, test = (documents(spacy.blank(lang), data / f"{s}.jsonl.gz") for s in ("dev", "test"))
    print(json.dumps(rate(lambda docs: map(linker, docs), dev, test)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
