"""Mentions a second of our linker and of its peers, on the same test documents, in one run.

    python benchmarks/speed.py DATA FOLDER [--system default --system spacy] [--scispacy PYTHON]

FOLDER keeps what each system builds once. Each gets a fresh process, and tokenised documents that
it has not seen. The figures are medians of the repeats.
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
PEERS = {"spacy": "builtin.py", "sentences": "sentences.py", "scispacy": "sci.py"}
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS")
HELP = (
    f"A config's name, a saved pipeline, encoded (the default after `encode`), {', '.join(PEERS)}."
)


def main(
    data: Path,
    folder: Path,
    system: Annotated[list[str] | None, typer.Option(help=HELP)] = None,
    scispacy: Annotated[str, typer.Option(help="A Python that has scispacy.")] = sys.executable,
    kb: Annotated[str | None, typer.Option(help="A KB in place of the data's own.")] = None,
    lang: str = "en",
    threads: int = 1,
    repeats: int = 3,
) -> None:
    def run(name: str) -> dict[str, float]:
        kept = folder / data.name / (name if name in (*PEERS, "encoded") else "ours")
        kept.parent.mkdir(parents=True, exist_ok=True)
        env = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
        env["SPACY_ELSR_CACHE"] = str(kept)
        if name in PEERS:
            python = scispacy if name == "scispacy" else sys.executable
            command = [python, SYSTEMS / PEERS[name], data, lang, kept]
        else:
            pipeline = "default" if name == "encoded" else name
            command = [
                sys.executable,
                SYSTEMS / "ours.py",
                data,
                lang,
                pipeline,
                *filter(None, [kb]),
            ]
        if name == "encoded" and not kept.exists():
            encode = ["encode", "--kb", kb or data / "kb.jsonl.gz", "--lang", lang]
            subprocess.check_output([sys.executable, "-m", "spacy_elsr", *encode], env=env)
        return json.loads(subprocess.check_output(command, env=env))

    runs = defaultdict(list)
    for name in (system or ["default", "spacy"]) * repeats:  # In turns, so all share the noise.
        runs[name].append(run(name))
    for name, own in runs.items():
        medians = {figure: median(run[figure] for run in own) for figure in own[0]}
        print(json.dumps({"data": data.name, "system": name, "threads": threads, **medians}))


if __name__ == "__main__":
    typer.run(main)
