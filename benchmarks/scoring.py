"""Scores a pipeline on a data folder."""

from pathlib import Path

from spacy.language import Language

from spacy_elsr.pipeline.training import read_examples


def scores_of(nlp: Language, data: Path, split: str = "test") -> dict[str, float]:
    scores = nlp.evaluate(list(read_examples(nlp, data / f"{split}.jsonl.gz")))
    return {k[4:]: v for k, v in scores.items() if k.startswith("nel_") and v is not None}
