import pytest
import spacy
import torch

from spacy_elsr.models.names.bags import BagIndex, Bags
from spacy_elsr.models.names.synonyms import learn_synonyms
from spacy_elsr.pipeline.training import read_examples
from tests.support import ASSETS


def test_the_index_finds_what_a_table_of_all_the_vectors_would():
    table, bags = torch.randn(50, 8), [[1, 2], [], [3], [4, 4, 49], [7, 1, 30]]
    queries = torch.nn.functional.normalize(torch.randn(70, 8))
    expected = (queries @ torch.nn.functional.normalize(Bags.of(bags).vectors(table)).T).topk(3)
    torch.testing.assert_close(
        BagIndex(BagIndex.build(bags, table), table).nearest(queries, 3), tuple(expected)
    )


def test_a_word_learns_its_synonym_from_the_names_of_other_entities():
    """Rows 0 and 1 are synonyms in every name, and so are 2 and 3. The rest name the entities."""
    torch.manual_seed(0)
    pairs = [([kind, own], [kind + 1, own]) for own in range(4, 404) for kind in (0, 2)]
    owners = [str(number) for number in range(len(pairs)) for _ in range(2)]
    table = torch.randn(404, 16) / 4
    rows, vectors = learn_synonyms([bag for pair in pairs for bag in pair], owners, table)
    before, after = (
        torch.nn.functional.normalize(t) for t in (table, table.index_copy(0, rows, vectors))
    )
    assert before[0] @ before[1] < 0.3 and after[0] @ after[1] > 0.7 > after[0] @ after[3]


def test_tuning_the_encoder_leaves_the_names_vectors_alone_also_once_saved(
    make_nlp, tiny_encoder, tmp_path
):
    def nearest(nlp):
        encoder = nlp.get_pipe("elsr_linker").semantics.name_encoder
        names = ["planet", "capital city"]
        return encoder.open(encoder.index(names), names, ["a", "b"])(["city planet"])

    model = {"encoder": {"name": tiny_encoder}}
    expected, nlp = nearest(make_nlp(model=model)), make_nlp(model=model)
    examples = list(read_examples(nlp, ASSETS / "train.jsonl"))[:8]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.5
    nlp.update(examples, sgd=optimizer)
    encoder = nlp.get_pipe("elsr_linker").ranker.encoder
    tuned = dict(encoder.transformer.named_parameters())
    assert any(not tuned[name].equal(own) for name, own in encoder.untuned_weights().items())
    nlp.to_disk(tmp_path)
    assert expected[0]
    assert nearest(nlp) == nearest(spacy.load(tmp_path)) == expected


def test_a_negative_count_is_refused(make_nlp):
    with pytest.raises(ValueError, match="nearest_names"):
        make_nlp(model={"encoder": {"nearest_names": -1}})
