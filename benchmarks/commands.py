"""The seconds and the peak memory of each whole command on a data folder. For Linux.

OMP_NUM_THREADS=1 python benchmarks/commands.py DATA [--lang de] [--keep FOLDER]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer
from reporting import report

LOAD = "import spacy, sys; spacy.load(sys.argv[1])"


def commands(data: Path, lang: str, work: Path) -> dict[str, list[str | Path]]:
    """In an order in which each finds what it needs."""
    entities, train, dev, test = (data / f"{n}.jsonl.gz" for n in ("kb", "train", "dev", "test"))
    kb, pipeline, added = work / "kb", work / "model-best", work / "added.csv"
    added.write_text("id,name\nadded,New Town\n")
    ours = [sys.executable, "-m", "spacy_elsr"]
    link = [*ours, "link", "--output", work / "links.jsonl"]
    link_raw = [*link, train, "--no-spans", "--kb", kb, "--lang", lang]
    corpora = ["--train", train, "--dev", dev, "--lang", lang]
    return {
        "kb build": [*ours, "kb", "build", entities, "--output", kb],
        "kb info": [*ours, "kb", "info", kb],
        "kb search": [*ours, "kb", "search", kb, "New Town"],
        "convert train": [*ours, "convert", train, "--output", work / "train.jsonl"],
        "train": [*ours, "train", "--kb", kb, *corpora, "--output", work],
        "spacy.load": [sys.executable, "-c", LOAD, pipeline],
        "link test": [*link, test, "--pipeline", pipeline],
        "link raw train": [*link_raw, "--processes", "1"],
        "link raw train, two processes": [*link_raw, "--processes", "2"],
        "evaluate test": [*ours, "evaluate", pipeline, test, "--output", work / "scores.json"],
        "kb add": [*ours, "kb", "add", kb, added],
        "kb remove": [*ours, "kb", "remove", kb, "added"],
    }


def main(
    data: Path,
    lang: str = "en",
    keep: Annotated[Path | None, typer.Option(help="A new folder for what they write.")] = None,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if keep:
            keep.mkdir(parents=True)
        for name, command in commands(data, lang, keep or Path(scratch)).items():
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            if status:
                sys.exit(f"{name} failed.")
            report(data, name, seconds=time.perf_counter() - start, peak_mb=usage.ru_maxrss // 1024)


if __name__ == "__main__":
    typer.run(main)
