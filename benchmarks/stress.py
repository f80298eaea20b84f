"""A saved pipeline on the smallest and the largest inputs, made of a data folder's text.

    OMP_NUM_THREADS=1 python benchmarks/stress.py DATA PIPELINE [--documents 100000]

It prints the memory of a long stream, the time of one short document, and the cost of a mention in
a huge one. Reading the memory needs Linux.
"""

import time
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median

import spacy
import typer
from reporting import report
from spacy.language import Language
from spacy.tokens import Doc, Span
from systems.timing import documents, rate

AROUND = 15
MILLION, MANY = 1_000_000, 10_000


def excerpts(docs: list[Doc]) -> Iterator[Span]:
    """About a sentence around every third mention."""
    for doc in docs:
        for ent in doc.ents[::3]:
            yield doc[max(ent.start - AROUND, 0) : ent.end + AROUND]


def short_document(nlp: Language, excerpt: Span, number: int) -> Doc:
    """The number makes it a new text. It comes in digits, as spaCy keeps every new word."""
    doc = nlp.make_doc(" ".join([excerpt.text, *str(number)]))
    offsets = [
        (e.start_char - excerpt.start_char, e.end_char - excerpt.start_char) for e in excerpt.ents
    ]
    doc.ents = list(filter(None, (doc.char_span(*at, "ENT") for at in offsets)))
    return doc


def latency(nlp: Language, dev: list[Doc], test: list[Doc]) -> float:
    list(nlp.pipe(dev))
    times = []
    for excerpt in islice(excerpts(test), 300):
        start = time.perf_counter()
        nlp(short_document(nlp, excerpt, 0))
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def enough_for_a_huge_one(docs: list[Doc]) -> list[Doc]:
    parts, characters, mentions = [], 0, 0
    for doc in cycle(docs):
        if characters >= MILLION and mentions >= MANY:
            break
        parts.append(doc)
        characters, mentions = characters + len(doc.text), mentions + len(doc.ents)
    return parts


def private_megabytes() -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("RssAnon")) // 1024


def main(
    data: Path, pipeline: Path, stream: int = typer.Option(100_000, "--documents", min=0)
) -> None:
    def load(*splits: str) -> tuple[Language, list[Doc], list[Doc]]:
        nlp = spacy.load(pipeline)
        docs = [doc for split in splits for doc in documents(nlp, data / f"{split}.jsonl.gz")]
        return nlp, documents(nlp, data / "dev.jsonl.gz"), docs

    # The stream is first, since memory that other steps had freed would hide its growth.
    nlp, _, test = load("test")
    texts = map(short_document, cycle([nlp]), cycle(excerpts(test)), count())
    for done, _ in enumerate(islice(nlp.pipe(texts), stream), 1):
        if done % 20_000 == 0:
            report(data, "stream", documents=done, megabytes=private_megabytes())

    report(data, "short document", milliseconds=latency(*load("test")))

    nlp, dev, docs = load("test", "train")
    report(data, "usual documents", **rate(nlp.pipe, dev, enough_for_a_huge_one(docs)))
    nlp, dev, docs = load("test", "train")
    huge = Doc.from_docs(enough_for_a_huge_one(docs))
    figures = rate(nlp.pipe, dev, [huge])
    report(data, "the same as one", characters=len(huge.text), mentions=len(huge.ents), **figures)


if __name__ == "__main__":
    typer.run(main)
