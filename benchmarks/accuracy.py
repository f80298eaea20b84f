"""Accuracy on a data folder that holds kb.jsonl.gz and labelled splits such as test.jsonl.gz.

python benchmarks/accuracy.py DATA                       # untrained
python benchmarks/accuracy.py DATA --pipeline DIR        # trained, and with ELSR's score zeroed
python benchmarks/accuracy.py DATA --ner en_core_web_sm  # from raw text, behind a NER
"""

from pathlib import Path
from typing import Annotated

import spacy
import typer
from runs import report, scores_of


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
        report(data, name, **scores)


if __name__ == "__main__":
    typer.run(main)
