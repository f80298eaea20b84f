"""The time and peak memory of `match` on tables of growing size. For Linux.

    OMP_NUM_THREADS=1 python benchmarks/match_rows.py DATA [--rows 100000] [--config fast]

The names are the KB's own, each with a different number after it, so that none is repeated.
"""

import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import spacy
import typer
from reporting import report

from spacy_elsr.configs import linker_config
from spacy_elsr.formats import open_kb
from spacy_elsr.formats.tables.writer import write_table


def main(data: Path, rows: int = 100_000, suffix: str = ".csv", config: str = "default") -> None:
    kb = data / "kb.jsonl.gz"
    store = open_kb(str(kb)).store
    names = [entity.name for entity in store.get(store.most_prominent(rows)).values()]
    with tempfile.TemporaryDirectory() as scratch:
        table, output = Path(scratch, "table.csv"), Path(scratch, f"matched{suffix}")
        nlp, pipeline = spacy.blank("en"), Path(scratch, "pipeline")
        nlp.add_pipe("elsr_linker", config=linker_config(config, kb=str(kb)))
        nlp.to_disk(pipeline)
        for count in (rows // 10, rows):
            numbered = enumerate(islice(cycle(names), count))
            write_table(
                ["name", "note"], ([f"{name} {n}", "x" * 200] for n, name in numbered), table
            )
            options = ["--name-column", "name", "--pipeline", pipeline, "--output", output]
            command = subprocess.Popen(
                [sys.executable, "-m", "spacy_elsr", "match", table, *options]
            )
            _, status, usage = os.wait4(command.pid, 0)
            seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
            report(data, f"{count} rows", status=status, cpu_seconds=seconds, peak_megabytes=peak)


if __name__ == "__main__":
    typer.run(main)
