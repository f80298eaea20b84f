"""Mentions a second of our pipelines and of the peers, on the same test documents, in one run.

    python benchmarks/speed.py DATA --pipeline DIR --pipeline DIR --peers FOLDER \\
        [--scispacy PYTHON] [--lang de] [--threads 2] [--kb URL]

Each system gets a fresh process and tokenised documents that it has not seen.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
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
) -> None:
    commands = {
        str(folder): [sys.executable, SYSTEMS / "ours.py", data, folder, *filter(None, [kb])]
        for folder in pipeline or ()
    }
    if peers:
        kept = peers / data.name
        kept.mkdir(parents=True, exist_ok=True)
        commands["spacy"] = [sys.executable, SYSTEMS / "builtin.py", data, lang, kept / "spacy"]
        if scispacy:
            commands["scispacy"] = [scispacy, SYSTEMS / "sci.py", data, lang, kept / "scispacy"]
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
    for system, command in commands.items():
        figures = json.loads(subprocess.check_output(command, env=environment))
        print(json.dumps({"data": data.name, "system": system, **figures}), flush=True)


if __name__ == "__main__":
    typer.run(main)
