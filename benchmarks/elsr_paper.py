"""Trains ELSR and its variants on a data folder, and scores the last checkpoint of each.

    python benchmarks/elsr_paper.py DATA                                # the installed config
    python benchmarks/elsr_paper.py DATA --size mini --row mean --seed 0 --seed 1

`--size mini` puts MiniLM in place of BERT-base, and `tiny` a BERT of two layers. Both read less, to
suit a CPU. `--help` lists the rows.
"""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import typer
from reporting import report
from scoring import scores_of
from training import MODEL, Many, Overrides, Trainer

from spacy_elsr.cli.device import GpuId
from spacy_elsr.models.encoders.pretrained import ENGLISH
from spacy_elsr.models.scorers.interaction import OPERATIONS

ELSR, ENCODER = f"{MODEL}.scorers.elsr", f"{MODEL}.encoder"
RATE, SCALE = "training.optimizer.learn_rate.initial_rate", f"{ENCODER}.learn_rate_scale"
ON_A_CPU = {
    f"{MODEL}.sentence_length": 48,
    f"{MODEL}.description_length": 20,
    f"{MODEL}.negatives": 7,
    "training.batcher.mentions": 32,
    "training.max_steps": 500,
    RATE: 0.001,
}
SIZES: dict[str, dict[str, Any]] = {
    "full": {},
    "mini": ON_A_CPU
    | {f"{ENCODER}.name": ENGLISH, f"{ENCODER}.layers": [6], f"{ENCODER}.tuned_layers": 4}
    | {SCALE: 0.2},
    "tiny": ON_A_CPU
    | {f"{ENCODER}.name": "google/bert_uncased_L-2_H-128_A-2", f"{ENCODER}.layers": [2]}
    | {f"{ENCODER}.tuned_layers": 2, RATE: 0.002, SCALE: 0.3}
    | {f"{MODEL}.negatives": 4, "training.max_steps": 400},
}


def literal_settings(encoder_rate: float) -> dict[str, dict[str, Any]]:
    """Each way in which a literal reading of the paper differs from the config."""
    return {
        "unmarked": {f"{ELSR}.mention_share": 0.0},
        "first-sentence": {
            f"{MODEL}.first_sentence_only": True,
            f"{MODEL}.description_length": 105,
        },
        "one-rival": {f"{MODEL}.negatives": 1},
        "margin": {
            f"{MODEL}.combiner": {"@architectures": "spacy_elsr.SigmoidCombiner.v1"},
            f"{MODEL}.loss": {"@architectures": "spacy_elsr.MarginLoss.v1"},
        },
        "one-rate": {RATE: encoder_rate, SCALE: 1.0},
        "unscaled": {f"{ELSR}.scale_attention": False},
    }


def rows(size: dict[str, Any]) -> dict[str, dict[str, Any]]:
    literal = literal_settings(size.get(RATE, 0.0005) * size.get(SCALE, 0.1))

    subsets = (chosen for size in (1, 2) for chosen in combinations(OPERATIONS, size))
    return {
        "config": {},
        **literal,
        "literal": {key: value for own in literal.values() for key, value in own.items()},
        **{pooling: {f"{ELSR}.pooling": pooling} for pooling in ("mean", "cls")},
        **{"+".join(chosen): {f"{ELSR}.operations": list(chosen)} for chosen in subsets},
    }


def main(
    data: Path,
    kb: str | None = None,
    size: str = "full",
    row: Annotated[list[str] | None, typer.Option(help=", ".join(rows({})))] = None,
    seed: Annotated[list[int] | None, typer.Option(help="Can be repeated.")] = None,
    split: Many = None,
    overrides: Overrides = None,
    gpu_id: GpuId = "auto",
) -> None:
    trainer = Trainer("elsr_paper", data, overrides, gpu_id, kb=kb)
    for name in row or ["config"]:
        for number in seed or [0]:
            settings = SIZES[size] | rows(SIZES[size])[name] | {"system.seed": number}
            nlp = trainer.train(settings)
            for each in split or ["test"]:
                scores = scores_of(nlp, data, each)
                shown = {key: scores[key] for key in ("accuracy", "baseline", "candidate_recall")}
                report(data, name, seed=number, split=each, **shown)
            del nlp


if __name__ == "__main__":
    typer.run(main)
