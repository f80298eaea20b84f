"""Words a second of each step on raw test text, beside a spaCy pipeline's NER.

    OMP_NUM_THREADS=1 python benchmarks/raw_speed.py DATA [--ner en_core_web_sm]

Each repeat has a fresh process. The figures are medians.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import spacy
import typer
from reporting import report
from systems.timing import records


def rates(data: Path, ner: str) -> dict[str, float]:
    nlp, other = spacy.blank("en"), spacy.load(ner, enable="ner")
    finder = nlp.add_pipe("elsr_mentions", config={"kb": str(data / "kb.jsonl.gz")})
    linker = nlp.add_pipe("elsr_linker")
    first = next(records(data / "dev.jsonl.gz"))["text"]
    nlp(first)  # Loads what is loaded late.
    other(first)
    texts, seconds = [record["text"] for record in records(data / "test.jsonl.gz")], {}

    def timed(name: str, step: Callable[[list], Iterable], inputs: list) -> list:
        start = time.perf_counter()
        results = list(step(inputs))
        seconds[name] = time.perf_counter() - start
        return results

    docs = timed("tokenizer", nlp.tokenizer.pipe, texts)
    timed("linker", linker.pipe, timed("finder", finder.pipe, docs))
    seconds["all three"] = sum(seconds.values())
    timed("ner with its tokenizer", other.pipe, texts)
    words = sum(len(text.split()) for text in texts)
    return {name: words / own for name, own in seconds.items()}


def main(data: Path, ner: str = "en_core_web_sm", repeats: int = 3) -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(rates, data, ner).result() for _ in range(repeats)]
    report(data, "words a second", **{k: round(median(run[k] for run in runs)) for k in runs[0]})


if __name__ == "__main__":
    typer.run(main)
