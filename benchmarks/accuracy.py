"""Accuracy on a data folder that holds kb.jsonl.gz and labelled splits such as test.jsonl.gz.

python benchmarks/accuracy.py DATA                       # untrained
python benchmarks/accuracy.py DATA --pipeline DIR        # trained, and with ELSR's score zeroed
python benchmarks/accuracy.py DATA --ner en_core_web_sm  # from raw text, behind a NER
"""

from pathlib import Path
from typing import Annotated

import spacy
import typer
from reporting import report
from scoring import scores_of

from spacy_elsr.pipeline import Linker
from spacy_elsr.pipeline.evaluation.examples import linked_examples
from spacy_elsr.pipeline.evaluation.scoring import outcomes_of, share
from spacy_elsr.pipeline.gold import GoldIds
from spacy_elsr.pipeline.training import read_examples


def untrained_on_unseen(trained: Linker, corpus: Path) -> float | None:
    """What `accuracy_unseen` was before training."""
    nlp = spacy.blank(trained.vocab.lang)
    linker = nlp.add_pipe("elsr_linker", config={"kb": trained.kb.store.location})
    examples = list(read_examples(nlp, corpus))
    linked = linked_examples(examples, GoldIds(examples, None, linker.kb), None, linker.pipe)
    outcomes = (outcome for example in linked for outcome in outcomes_of(example, None))
    seen = trained.provider.retriever.counts.by_entity
    return share([o.rank == 0 for o in outcomes if o.in_kb and o.gold.kb_id not in seen])


def main(
    data: Path,
    pipeline: Path | None = None,
    kb: str | None = None,
    lang: str = "en",
    ner: str | None = None,
    split: Annotated[
        list[str] | None, typer.Option(help="test by default. Can be repeated.")
    ] = None,
) -> None:
    if pipeline:
        nlp = spacy.load(pipeline, config={"components.elsr_linker.kb": kb} if kb else {})
    else:
        nlp = spacy.blank(lang)
        nlp.add_pipe("elsr_linker", config={"kb": kb or str(data / "kb.jsonl.gz")})
    linker = nlp.get_pipe("elsr_linker")
    if ner:
        nlp.add_pipe("ner", source=spacy.load(ner), first=True)
        linker.use_gold_ents = False
        linker.labels_discard = {
            "CARDINAL",
            "DATE",
            "MONEY",
            "ORDINAL",
            "PERCENT",
            "QUANTITY",
            "TIME",
        }
    weights = linker.ranker.combiner.weights

    for name in split or ["test"]:
        scores = scores_of(nlp, data, name)
        if pipeline and not ner:
            weights["elsr"] = 0.0
            scores["accuracy_without_elsr"] = scores_of(nlp, data, name)["accuracy"]
            del weights["elsr"]
            scores["untrained_on_unseen"] = untrained_on_unseen(linker, data / f"{name}.jsonl.gz")
        report(data, name, **scores)


if __name__ == "__main__":
    typer.run(main)
