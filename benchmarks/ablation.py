"""What each group of features is worth: dev accuracy when training goes without it.

    python benchmarks/ablation.py DATA [--kb KB] [--lang en]

Only the evidence scorer is trained, so that a row takes seconds. The candidates stay the same.
"""

import random
from pathlib import Path

import spacy
import torch
import typer
from reporting import report
from scoring import scores_of
from spacy.training import Example

from spacy_elsr.models import Batch, Ranker
from spacy_elsr.pipeline.explanation import KINDS
from spacy_elsr.pipeline.training import create_batcher_v1, read_examples
from spacy_elsr.pipeline.training.batch import make_training_batch
from spacy_elsr.retrieval.features import FEATURES

STEPS = 600


def fit(ranker: Ranker, batches: list[Batch]) -> None:
    spacy.util.fix_random_seed(0)
    ranker.scorers["evidence"].allocate(ranker.setup)
    optimizer = torch.optim.AdamW(ranker.scorers["evidence"].parameters(), 0.008)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, STEPS)
    for batch in random.choices(batches, k=STEPS):
        optimizer.zero_grad()
        ranker.train()(batch).loss.backward()
        optimizer.step()
        schedule.step()


def main(data: Path, kb: str | None = None, lang: str = "en") -> None:
    nlp = spacy.blank(lang)
    model = {"scorers": {"similarity": None, "elsr": None}, "pretrained": False}
    settings = {"kb": kb or str(data / "kb.jsonl.gz"), "model": model}
    linker = nlp.add_pipe("elsr_linker", config=settings)
    examples = list(read_examples(nlp, data / "train.jsonl.gz"))
    nlp.initialize(lambda: examples)
    ranker = linker.ranker

    def batch_of(group: list[Example]) -> Batch | None:
        labelled = linker.training_examples(group)
        return make_training_batch(labelled, linker.provider.retriever, linker.semantics)

    groups = create_batcher_v1(mentions=64, documents=16)(examples)
    batches = list(filter(None, map(batch_of, groups)))
    kept = torch.ones(len(FEATURES))
    ranker.register_forward_pre_hook(
        lambda _, inputs: (inputs[0]._replace(features=inputs[0].features * kept),)
    )
    for kind, columns in {"nothing": [], **KINDS}.items():
        kept.fill_(1)[columns] = 0
        fit(ranker, batches)
        report(data, f"without {kind}", accuracy=scores_of(nlp, data, "dev")["accuracy"])


if __name__ == "__main__":
    typer.run(main)
