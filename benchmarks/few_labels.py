"""Accuracy and link F1 on `test` after `spacy-elsr train` on the first documents, with no --dev.

python benchmarks/few_labels.py DATA [--kb KB] [--lang en]
"""

import contextlib
import io
import tempfile
import time
from pathlib import Path

import spacy
import typer
from reporting import report
from scoring import scores_of

from spacy_elsr.cli import app

SIZES = (5, 20, 50)


def train(data: Path, kb: str, lang: str, size: int, output: str) -> None:
    files = ["--kb", kb, "--train", str(data / "train.jsonl.gz"), "--output", output]
    with contextlib.redirect_stdout(io.StringIO()):
        settings = ["--lang", lang, "--corpora.train.limit", str(size)]
        app(["train", *files, *settings], standalone_mode=False)


def main(data: Path, kb: str | None = None, lang: str = "en") -> None:
    kb = kb or str(data / "kb.jsonl.gz")
    untrained = spacy.blank(lang)
    untrained.add_pipe("elsr_linker", config={"kb": kb})
    scores = scores_of(untrained, data)
    report(data, "untrained", accuracy=scores["accuracy"], f1=scores["micro_f"])
    for size in SIZES:
        with tempfile.TemporaryDirectory() as output:
            start = time.process_time()
            train(data, kb, lang, size, output)
            seconds = round(time.process_time() - start)
            scores = scores_of(spacy.load(Path(output, "model-best")), data)
        figures = {"accuracy": scores["accuracy"], "f1": scores["micro_f"], "cpu_s": seconds}
        report(data, f"{size} documents", **figures)


if __name__ == "__main__":
    typer.run(main)
