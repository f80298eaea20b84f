"""Mentions a second of our pipelines and of the peers, on the same test documents, in one run.

    python benchmarks/speed.py DATA --pipeline DIR --pipeline DIR --peers FOLDER \\
        [--scispacy PYTHON] [--lang de] [--threads 2] [--kb URL] [--repeats 3]

Each system gets a fresh process and tokenised documents that it has not seen. The figures are
medians of the repeats.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

SYSTEMS = Path(__file__).parent / "systems"
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS")


def main(
    data: Path,
    pipeline: Annotated[list[Path] | None, typer.Option(help="Can be repeated.")] = None,
    peers: Annotated[Path | None, typer.Option(help="A folder that keeps their indexes.")] = None,
    scispacy: Annotated[Path | None, typer.Option(help="A Python that has scispacy.")] = None,
    kb: Annotated[str | None, typer.Option(help="A KB in place of the saved one.")] = None,
    lang: str = "en",
    threads: int = 1,
    repeats: int = 3,
) -> None:
    ours = [sys.executable, SYSTEMS / "ours.py", data]
    commands = {
        f"{folder}, {state}": [*ours, folder, state, *filter(None, [kb])]
        for folder in pipeline or ()
        for state in ("prepared", "cold")
    }
    if peers:
        kept = peers / data.name
        kept.mkdir(parents=True, exist_ok=True)
        commands["spacy"] = [sys.executable, SYSTEMS / "builtin.py", data, lang, kept / "spacy"]
        if scispacy:
            commands["scispacy"] = [scispacy, SYSTEMS / "sci.py", data, lang, kept / "scispacy"]
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
    runs = defaultdict(list)
    for system, command in list(commands.items()) * repeats:  # In turns, so all share the noise.
        runs[system].append(json.loads(subprocess.check_output(command, env=environment)))
    for system, own in runs.items():
        medians = {figure: median(run[figure] for run in own) for figure in own[0]}
        print(json.dumps({"data": data.name, "system": system, **medians}))


if __name__ == "__main__":
    typer.run(main)
