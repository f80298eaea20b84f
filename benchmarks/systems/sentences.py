"""A linker on sentence-transformers: python sentences.py DATA LANG FOLDER. It needs that package.

It looks a name up as `builtin.py` does, and ranks the ten commonest meanings by their priors and by
the cosine of the mention's sentence with their stored vectors. The model is our default's, and
reads as many word pieces. FOLDER gets the vectors at first use: only those that dev and test need.
"""

import json
import math
import sys
from pathlib import Path

import numpy
import spacy
from sentence_transformers import SentenceTransformer
from spacy.tokens import Doc, Span
from timing import documents, meanings_of_names, rate, records, with_sentences

from spacy_elsr.models.encoders.pretrained import ENGLISH, MULTILINGUAL

CANDIDATES, SENTENCE_PIECES, DESCRIPTION_PIECES, PRIOR_WEIGHT = 10, 48, 24, 0.1


def build(data: Path, model: SentenceTransformer, docs: list[Doc], folder: Path) -> None:
    meanings, names = meanings_of_names(data), {ent.text for doc in docs for ent in doc.ents}
    found = {name: meanings.get(name) or meanings.get(name.lower()) for name in names}
    candidates = {name: own.most_common(CANDIDATES) for name, own in found.items() if own}
    wanted = {id for own in candidates.values() for id, _ in own}
    entities = [entity for entity in records(data / "kb.jsonl.gz") if entity["id"] in wanted]
    model.max_seq_length = DESCRIPTION_PIECES
    vectors = model.encode([f"{e['name']}: {e['description']}" for e in entities])
    folder.mkdir(parents=True)
    numpy.save(folder / "vectors.npy", vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True))
    (folder / "names.json").write_text(json.dumps([candidates, [e["id"] for e in entities]]))


def accuracy(docs: list[Doc]) -> float:
    pairs = (pair for doc in docs for pair in zip(doc.ents, doc.user_data["gold"], strict=True))
    right = [ent.kb_id_ in ids for ent, ids in pairs if "NIL" not in ids]
    return round(100 * sum(right) / len(right), 1)


def main(data: Path, lang: str, folder: Path) -> None:
    model = SentenceTransformer(ENGLISH if lang == "en" else MULTILINGUAL, device="cpu")
    dev, test = (
        list(map(with_sentences, documents(spacy.blank(lang), data / f"{split}.jsonl.gz")))
        for split in ("dev", "test")
    )
    if not folder.exists():
        build(data, model, dev[:1] + test, folder)
    model.max_seq_length = SENTENCE_PIECES
    candidates, ids = json.loads((folder / "names.json").read_text())
    vectors = dict(zip(ids, numpy.load(folder / "vectors.npy"), strict=True))

    def best(ent: Span, context: numpy.ndarray) -> str:
        scores = {
            id: vectors[id] @ context + PRIOR_WEIGHT * math.log(uses)
            for id, uses in candidates[ent.text]
        }
        return max(scores, key=scores.get)

    def link(docs: list[Doc]) -> list[Doc]:
        ents = [ent for doc in docs for ent in doc.ents if ent.text in candidates]
        texts = [f"{ent.text}: {ent.sent.text}" for ent in ents]
        for ent, context in zip(ents, model.encode(texts, normalize_embeddings=True), strict=True):
            id = best(ent, context)
            for token in ent:
                token.ent_kb_id_ = id
        return docs

    print(json.dumps(rate(link, dev, test) | {"accuracy": accuracy(test)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
