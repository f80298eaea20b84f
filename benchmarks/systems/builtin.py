"""spaCy's `entity_linker`: python builtin.py DATA LANG FOLDER. It is built in FOLDER at first use.

Its KB has every alias, those of the training set and their lower-case forms, with 30 entities at
most for each. Its speed does not depend on its weights, so they and the entity vectors are random.
"""

import json
import sys
from pathlib import Path

import numpy
import spacy
from spacy.kb import InMemoryLookupKB
from spacy.tokens import Span
from timing import documents, meanings_of_names, rate, records, with_sentences

WIDTH, CANDIDATES = 300, 30


def look_up(kb: InMemoryLookupKB, span: Span) -> list:
    return kb.get_alias_candidates(span.text) or kb.get_alias_candidates(span.text.lower())


def fill(kb: InMemoryLookupKB, data: Path) -> InMemoryLookupKB:
    vector = numpy.random.default_rng(0).standard_normal(WIDTH).tolist()
    for entity in records(data / "kb.jsonl.gz"):
        kb.add_entity(entity["id"], 1, vector)
    for form, counts in meanings_of_names(data).items():
        ids, uses = zip(*counts.most_common(CANDIDATES), strict=True)
        kb.add_alias(form, ids, [n / sum(uses) for n in uses])
    return kb


def build(data: Path, lang: str, folder: Path) -> None:
    nlp = spacy.blank(lang)
    nlp.add_pipe("sentencizer")
    linker = nlp.add_pipe("entity_linker", config={"entity_vector_length": WIDTH})
    linker.set_kb(lambda vocab: fill(InMemoryLookupKB(vocab, WIDTH), data))
    nlp.initialize()
    nlp.to_disk(folder)


def main(data: Path, lang: str, folder: Path) -> None:
    if not folder.exists():
        build(data, lang, folder)
    nlp = spacy.load(folder)
    linker = nlp.get_pipe("entity_linker")
    linker.get_candidates = look_up
    dev, test = (
        list(map(with_sentences, documents(nlp, data / f"{split}.jsonl.gz")))
        for split in ("dev", "test")
    )
    print(json.dumps(rate(linker.pipe, dev, test)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
