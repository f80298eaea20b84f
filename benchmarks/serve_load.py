"""The speed and memory of `serve` under several clients on loopback, beside `nlp.pipe`. For Linux.

    OMP_NUM_THREADS=1 python benchmarks/serve_load.py DATA [--sentences] [--requests 5000]

Each request is one raw text of `train`, numbered so that no cache has seen it. Both sides start
prepared. On a busy machine, compare the rates by CPU seconds.
"""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import cycle, islice, pairwise
from pathlib import Path

import spacy
import typer
from reporting import report

from spacy_elsr.batches import batched
from spacy_elsr.formats import read_corpus
from spacy_elsr.sentences import guess_sentence_starts

ROUNDS = 5


def texts_of(data: Path, count: int, sentences: bool) -> list[str]:
    texts = [document.text for document in read_corpus(data / "train.jsonl.gz")]
    if sentences:
        texts = [t[a:b] for t in texts for a, b in pairwise([*guess_sentence_starts(t), len(t)])]
    return [f"{text} {number}" for number, text in enumerate(islice(cycle(texts), count))]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


def errors_of(address: str, texts: list[str]) -> int:
    """Send the texts in turn over one connection, and count the answers that are not 200."""
    errors = 0
    with closing(http.client.HTTPConnection(address)) as connection:
        for text in texts:
            connection.request("POST", "/link", json.dumps({"text": text}).encode())
            response = connection.getresponse()
            errors += response.status != 200 or json.loads(response.read())["text"] != text
    return errors


def served(kb: Path, texts: list[str], clients: int) -> dict[str, object]:
    command = [sys.executable, "-m", "spacy_elsr", "serve", "--kb", kb, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            urls = (re.search(r"http://(\S+)", line) for line in server.stderr)
            send, errors, memory = partial(errors_of, next(filter(None, urls))[1]), 0, []
            wall, cpu = time.perf_counter(), cpu_seconds(server.pid)
            with ThreadPoolExecutor(clients) as pool:
                for part in batched(texts, len(texts) // ROUNDS):
                    errors += sum(pool.map(send, [part[n::clients] for n in range(clients)]))
                    memory.append(resident_megabytes(server.pid))
            speed = rates(len(texts), time.perf_counter() - wall, cpu_seconds(server.pid) - cpu)
            return {**speed, "errors": errors, "megabytes": memory}
        finally:
            server.terminate()


def piped(kb: Path, texts: list[str]) -> dict[str, float]:
    nlp = spacy.blank("en")
    nlp.add_pipe("elsr_mentions", config={"kb": str(kb)})
    nlp.add_pipe("elsr_linker").prepare()
    wall, cpu = time.perf_counter(), time.process_time()
    count = sum(1 for _ in nlp.pipe(texts))
    return rates(count, time.perf_counter() - wall, time.process_time() - cpu)


def rates(count: int, seconds: float, cpu: float) -> dict[str, float]:
    return {"texts_per_second": count / seconds, "texts_per_cpu_second": count / cpu}


def main(data: Path, requests: int = 5000, clients: int = 8, sentences: bool = False) -> None:
    kb, texts = data / "kb.jsonl.gz", texts_of(data, requests, sentences)
    report(data, "serve", **served(kb, texts, clients))
    report(data, "nlp.pipe", **piped(kb, texts))


if __name__ == "__main__":
    typer.run(main)
