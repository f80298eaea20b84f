"""Our linker: python ours.py DATA LANG PIPELINE [KB]. PIPELINE is a folder, or a config's name."""

import json
import sys
from pathlib import Path

import spacy
from timing import documents, rate

from spacy_elsr.configs import CONFIGS, linker_config


def main(data: Path, lang: str, pipeline: str, kb: str | None = None) -> None:
    if pipeline in CONFIGS:
        nlp, settings = (
            spacy.blank(lang),
            linker_config(pipeline, kb=kb or str(data / "kb.jsonl.gz")),
        )
        nlp.add_pipe("elsr_linker", config=settings)
    else:
        nlp = spacy.load(pipeline, config={"components.elsr_linker.kb": kb} if kb else {})
    dev, test = (documents(nlp, data / f"{split}.jsonl.gz") for split in ("dev", "test"))
    print(json.dumps(rate(nlp.get_pipe("elsr_linker").pipe, dev, test)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
