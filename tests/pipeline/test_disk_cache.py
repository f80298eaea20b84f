"""What is kept on disk between processes changes no link."""

import pytest
import spacy
from typer.testing import CliRunner

from spacy_elsr import disk_cache
from spacy_elsr.cli import app
from spacy_elsr.configs import linker_config
from spacy_elsr.errors import InputError, StoreError
from spacy_elsr.kb.embedded import EmbeddedStore
from spacy_elsr.models.encoders.int8 import Int8Bert
from spacy_elsr.pipeline.training import read_examples
from spacy_elsr.retrieval.candidates import nearest_names
from tests.support import ASSETS, ENTITIES, candidate_ids, with_mentions

TEXTS = ["[Mercury] is hot.", "We saw [a large snake] there."]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACY_ELSR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def new_nlp(make_nlp, tiny_encoder):
    model = {"decided": 1.0, "encoder": {"name": tiny_encoder}}
    return lambda kb=ENTITIES: make_nlp(kb, model=model)


@pytest.fixture
def computed(monkeypatch):
    """The sequences that go through the layers."""
    sequences, call = [], Int8Bert.__call__
    monkeypatch.setattr(Int8Bert, "__call__", lambda m, new: sequences.extend(new) or call(m, new))
    return sequences


@pytest.fixture(autouse=True)
def small_indexes_are_kept(monkeypatch):
    monkeypatch.setattr(nearest_names, "LEAST_KEPT_NAMES", 1)


def answers(nlp):
    return [nlp(with_mentions(nlp, text)).ents[0]._.kb_candidates for text in TEXTS]


def encode(nlp):
    return nlp.get_pipe("elsr_linker").encode_kb(1000)


def test_after_encoding_only_the_texts_own_words_are_computed(new_nlp, computed, cache):
    expected, before = answers(new_nlp()), len(computed)
    assert not (cache / "encoded-texts").exists()
    assert encode(new_nlp()) == 32
    sizes = {file: file.stat().st_size for file in (cache / "encoded-texts").iterdir()}
    computed.clear()
    assert answers(new_nlp()) == expected
    assert 0 < len(computed) <= 3 * len(TEXTS) < before
    assert {file: file.stat().st_size for file in (cache / "encoded-texts").iterdir()} == sizes
    assert (cache / "encoded-texts").stat().st_mode & 0o077 == 0


def test_encoding_again_computes_only_an_edit(new_nlp, computed):
    nlp = new_nlp()
    encode(nlp)
    computed.clear()
    nlp.get_pipe("elsr_linker").kb.add([{"id": "oslo", "name": "Oslo", "description": "A city"}])
    assert encode(nlp) == 33
    assert len(computed) == 2  # Its name and its description.


def test_a_tuned_encoder_does_not_get_the_earlier_states(new_nlp, tmp_path, monkeypatch):
    nlp = new_nlp()
    encode(nlp)
    examples = list(read_examples(nlp, ASSETS / "train.jsonl"))[:8]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.5
    nlp.update(examples, sgd=optimizer)
    found = answers(nlp)
    nlp.to_disk(tmp_path / "tuned")
    monkeypatch.setenv("SPACY_ELSR_CACHE", str(tmp_path / "empty"))
    assert answers(spacy.load(tmp_path / "tuned")) == found


def test_damaged_states_are_named(new_nlp, cache):
    encode(new_nlp())
    for file in (cache / "encoded-texts").iterdir():
        file.write_bytes(b"damaged" * 100)
    with pytest.raises(StoreError, match=r"encoded-texts.*can be deleted"):
        answers(new_nlp())


def test_the_command_encodes_for_a_saved_pipeline(new_nlp, tmp_path, computed):
    new_nlp().to_disk(tmp_path / "saved")
    arguments = ["encode", "--pipeline", str(tmp_path / "saved"), "--entities", "5"]
    assert CliRunner().invoke(app, arguments).stdout == "5 entities are encoded.\n"
    computed.clear()
    assert new_nlp().get_pipe("elsr_linker").encode_kb(5) == 5
    assert computed == []


def test_a_linker_with_no_transformer_says_so(tiny_encoder):
    nlp, config = spacy.blank("en"), linker_config("fast", kb=str(ENTITIES))
    config["model"]["encoder"]["name"] = tiny_encoder
    nlp.add_pipe("elsr_linker", config=config)
    with pytest.raises(InputError, match="nothing to encode"):
        encode(nlp)


def test_the_name_index_is_not_built_again(new_nlp, monkeypatch):
    expected = answers(new_nlp())
    monkeypatch.delattr(EmbeddedStore, "most_prominent")
    assert answers(new_nlp()) == expected


def test_the_name_index_is_built_again_if_damaged(new_nlp, cache):
    expected = answers(new_nlp())
    (file,) = (cache / "name-indexes").iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:-1] + b"?")
    assert answers(new_nlp()) == expected
    assert file.read_bytes() == whole


def test_the_name_index_follows_an_edit(new_nlp, cache):
    nlp = new_nlp()
    answers(nlp)
    nlp.get_pipe("elsr_linker").kb.add([{"id": "new", "name": "a very large snake"}])
    assert candidate_ids(nlp, TEXTS[1])[0] == "new"
    assert len(list((cache / "name-indexes").iterdir())) == 2


def test_the_name_index_needs_no_writable_cache(new_nlp, cache):
    cache.mkdir()
    (cache / "name-indexes").write_text("No folder can be made here.")
    assert all(answers(new_nlp()))


def test_the_name_index_takes_the_place_of_an_old_one_in_a_full_cache(new_nlp, cache, monkeypatch):
    monkeypatch.setattr(disk_cache, "FOLDER_BYTES", 1)
    disk_cache.write_cached(old := cache / "name-indexes" / "old.msgpack", b"old")
    assert old.exists()
    answers(new_nlp())
    assert [file == old for file in old.parent.iterdir()] == [False]
