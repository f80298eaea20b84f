"""Trains Gupta's model and its variants, and scores the last checkpoint of each.

python benchmarks/gupta_paper.py linking DATA --vectors NAME --train WIKIPEDIA --row C
python benchmarks/gupta_paper.py cold DATA --vectors NAME   # entities that training never saw
python benchmarks/gupta_paper.py typing FIGER --vectors NAME
python benchmarks/gupta_paper.py beside DATA                # the default, without and with it
"""

import json
import tempfile
from collections.abc import Container, Iterator
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer
from msgspec.structs import replace
from reporting import report
from scoring import scores_of
from spacy.language import Language
from torch import Tensor
from training import MODEL, Many, Overrides, Trainer

from spacy_elsr.cli.device import GpuId
from spacy_elsr.kb import NIL
from spacy_elsr.models import Batch
from spacy_elsr.models.combiners import CandidateSoftmaxCombiner, NoisyOrCombiner
from spacy_elsr.pipeline.model_input import MentionInput, make_batch
from spacy_elsr.pipeline.training import read_examples

GUPTA = f"{MODEL}.scorers.gupta"
LITERAL = {f"{GUPTA}.shortcuts": [], f"{GUPTA}.mention_dropout": 0.0, f"{GUPTA}.penalty": 0.0}
ROWS: dict[str, dict[str, Any]] = {
    "C": {f"{GUPTA}.losses": ["text"]},
    "CD": {f"{GUPTA}.losses": ["text", "description"]},
    "CT": {f"{GUPTA}.losses": ["text", "mention_types"]},
    "CDT": {f"{GUPTA}.losses": ["text", "description", "mention_types"]},
    "CDTE": {},
    "literal": LITERAL,
}
# No prior says which entity has the name, so the text must. Popularity is a prior too.
COLD_ROWS: dict[str, dict[str, Any]] = {
    "config": {f"{GUPTA}.shortcuts": ["name", "sentence", "lead"]},
    "literal": LITERAL,
    "fitted-types": LITERAL | {f"{GUPTA}.fit_types": True},
}
COLD_SCHEDULE = {
    "components.elsr_linker.k": 10,
    "training.batcher.mentions": 200,
    "training.max_steps": 60,
}
COMBINERS = {"noisy_or": NoisyOrCombiner({}), "product": CandidateSoftmaxCombiner({"prior": 0.5})}

app = typer.Typer()
Question = tuple[MentionInput, set[str]]  # With its right answers.
Vectors = Annotated[str, typer.Option(help="A pipeline with word vectors.")]


@app.command()
def linking(
    data: Path,
    vectors: Vectors,
    train: Path | None = None,
    kb: str | None = None,
    row: Annotated[list[str] | None, typer.Option(help=", ".join(ROWS))] = None,
    split: Many = None,
    overrides: Overrides = None,
    gpu_id: GpuId = "auto",
) -> None:
    """The accuracy of each way to combine the prior and the text."""
    trainer = Trainer("gupta_paper", data, overrides, gpu_id, kb=kb, train=train)
    for name in row or ["CDTE"]:
        nlp = trainer.train(ROWS[name] | reading(vectors))
        for each in split or ["test"]:
            questions = in_kb_mentions(nlp, data / f"{each}.jsonl.gz")
            batch, scores = scored(nlp, questions)
            combined = {label: combine(scores, batch.mask) for label, combine in COMBINERS.items()}
            combined |= {"prior": scores["prior"], "text": scores["gupta"]}
            figures = {label: accuracy(questions, table) for label, table in combined.items()}
            report(data, name, split=each, **figures)


@app.command()
def cold(
    data: Path,
    vectors: Vectors,
    row: Annotated[list[str] | None, typer.Option(help=", ".join(COLD_ROWS))] = None,
    split: Many = None,
    overrides: Overrides = None,
    gpu_id: GpuId = "auto",
) -> None:
    """The text alone decides, among the candidates that have no learned vector."""
    trainer = Trainer("gupta_paper", data, overrides, gpu_id)
    for name in row or ["config"]:
        nlp = trainer.train(COLD_SCHEDULE | COLD_ROWS[name] | reading(vectors))
        scorer = nlp.get_pipe("elsr_linker").ranker.scorers["gupta"]
        for each in split or ["test"]:
            mentions = in_kb_mentions(nlp, data / f"{each}.jsonl.gz")
            questions = list(among_new(mentions, scorer.entities.learned.row))
            figures = {"guessing": fmean(1 / len(m.text.entities) for m, _ in questions)}
            for sources in (["description"], ["types"], ["description", "types"]):
                settings = scorer.settings._replace(cold_start=sources)
                scorer.settings = scorer.entities.settings = settings
                scorer.entities.forget()
                figures["+".join(sources)] = accuracy(questions, scored(nlp, questions)[1]["gupta"])
            report(data, name, split=each, mentions=len(questions), **figures)


@app.command()
def typing(figer: Path, vectors: Vectors, gpu_id: GpuId = "auto") -> None:
    """Trains on the distantly labelled mentions, which have types and no entities."""
    with tempfile.TemporaryDirectory() as folder:
        kb = Path(folder) / "kb.jsonl"
        kb.write_text(json.dumps({"id": "none", "name": "none"}))
        corpus = figer / "dev_distant.jsonl.gz"
        trainer = Trainer("gupta_paper", figer, None, gpu_id, kb=str(kb), train=corpus)
        settings = {f"{GUPTA}.losses": ["mention_types"], "training.batcher.mentions": 100}
        scores = scores_of(trainer.train(LITERAL | settings | reading(vectors)), figer)
    report(figer, "typing", **{name: scores[name] for name in scores if name.startswith("types")})


@app.command()
def beside(
    data: Path, split: Many = None, overrides: Overrides = None, gpu_id: GpuId = "auto"
) -> None:
    """What the scorer adds to the default config, and how good its types are."""
    trainer = Trainer("default", data, overrides, gpu_id)
    rows = {"without": {}, "with": {GUPTA: {"@architectures": "spacy_elsr.GuptaScorer.v1"}}}
    for name, settings in rows.items():
        nlp = trainer.train(settings)
        for each in split or ["test"]:
            scores = scores_of(nlp, data, each)
            shown = {k: v for k, v in scores.items() if k == "accuracy" or k.startswith("types")}
            report(data, name, split=each, **shown)


def reading(vectors: str) -> dict[str, Any]:
    return {"paths.vectors": vectors, f"{GUPTA}.words": "vectors"}


def in_kb_mentions(nlp: Language, corpus: Path) -> list[Question]:
    linker = nlp.get_pipe("elsr_linker")
    labelled = linker.training_examples(list(read_examples(nlp, corpus)))
    inputs = linker.inputs([example.passage for example in labelled])
    gold = (mention for example in labelled for mention in example.gold)
    return [(m, {g.kb_id, *g.also}) for m, g in zip(inputs, gold, strict=True) if g.kb_id != NIL]


def among_new(questions: list[Question], seen: Container[str]) -> Iterator[Question]:
    """The mentions of new entities that have new rivals, with their other candidates removed."""
    for mention, answers in questions:
        new = {i: entity for i, entity in enumerate(mention.text.entities) if entity.id not in seen}
        if len(new) > 1 and any(entity.id in answers for entity in new.values()):
            text = replace(mention.text, entities=list(new.values()))
            yield mention._replace(text=text, features=mention.features[list(new)]), answers


def scored(nlp: Language, questions: list[Question]) -> tuple[Batch, dict[str, Tensor]]:
    inputs = [mention for mention, _ in questions]
    scores = nlp.get_pipe("elsr_linker").rank(inputs).scores
    return make_batch(inputs), {name: table.cpu() for name, table in scores.items()}


def accuracy(questions: list[Question], scores: Tensor) -> float:
    """A tie counts as a guess among the tied, so the order of the search gives no help."""
    credits = []
    for (mention, answers), row in zip(questions, scores.tolist(), strict=True):
        by_id = {e.id: score for e, score in zip(mention.text.entities, row, strict=False)}
        best = [id for id, score in by_id.items() if score == max(by_id.values())]
        credits.append(len(answers.intersection(best)) / max(len(best), 1))
    return fmean(credits)


if __name__ == "__main__":
    app()
