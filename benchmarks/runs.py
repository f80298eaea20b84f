"""Trains and scores a config in this process, for the benchmarks that compare settings."""

import io
import json
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import load_config

from spacy_elsr.pipeline.training import read_examples

CONFIGS = Path(__file__).parents[1] / "configs"
MODEL = "components.elsr_linker.model"


def train(config: Path, data: Path, kb: str | None, overrides: dict[str, Any]) -> Language:
    """The model after the last step. It sees no dev set."""
    corpus = overrides.get("paths.train", str(data / "train.jsonl.gz"))
    settings = {
        "paths.kb": kb or str(data / "kb.jsonl.gz"),
        "paths.train": corpus,
        "paths.dev": corpus,
        "corpora.dev.limit": 1,
    }
    nlp = init_nlp(load_config(config, settings | overrides))
    return run_training(nlp, stdout=io.StringIO())[0]


def scores_of(nlp: Language, data: Path, split: str = "test") -> dict[str, float]:
    scores = nlp.evaluate(list(read_examples(nlp, data / f"{split}.jsonl.gz")))
    return {k[4:]: v for k, v in scores.items() if k.startswith("nel_") and v is not None}


def report(data: Path, row: str, **figures: Any) -> None:
    rounded = {k: round(v, 4) if isinstance(v, float) else v for k, v in figures.items()}
    print(json.dumps({"data": data.name, "row": row, **rounded}), flush=True)
