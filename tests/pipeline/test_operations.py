import json
import multiprocessing
import os
import pickle
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
import torch

from spacy_elsr.errors import StoreError
from spacy_elsr.kb.embedded import EmbeddedStore
from spacy_elsr.pipeline.training import read_examples
from tests.kb.support import unprivileged
from tests.support import ASSETS, ENTITIES, candidate_ids, link, run_python, write_jsonl

TEXTS = [json.loads(line)["text"] for line in (ASSETS / "test.jsonl").read_text().splitlines()]
LOAD_AND_LINK = """
import json, sys, spacy
docs = spacy.load(sys.argv[1]).pipe(json.loads(sys.argv[2]))
print(json.dumps([[[e.kb_id_, e._.kb_score] for e in doc.ents] for doc in docs]))
"""


@pytest.fixture
def nlp(make_nlp, tiny_encoder, tmp_path):
    """A trained pipeline whose KB file and encoder folder are gone."""
    sources = shutil.copytree(tiny_encoder, tmp_path / "sources")
    nlp = spacy.blank("en")
    nlp.add_pipe("elsr_mentions", config={"kb": str(shutil.copy(ENTITIES, sources))})
    make_nlp(None, nlp=nlp, model={"encoder": {"name": str(sources)}})
    examples = list(read_examples(nlp, ASSETS / "train.jsonl"))
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(3):
        nlp.update(examples, sgd=optimizer)
    shutil.rmtree(sources)
    return nlp


def links(docs):
    return [[[e.kb_id_, pytest.approx(e._.kb_score, abs=2e-3)] for e in doc.ents] for doc in docs]


def plain(docs):
    return [[[e.kb_id_, e._.kb_score] for e in doc.ents] for doc in docs]


def test_a_saved_pipeline_links_alike_in_a_new_process_offline_and_elsewhere(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    moved = shutil.move(tmp_path / "saved", tmp_path / "moved")
    empty = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "SPACY_ELSR_CACHE": str(tmp_path)}
    result = run_python(
        "-c", LOAD_AND_LINK, moved, json.dumps(TEXTS), env=os.environ | empty, cwd="/"
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == links(nlp.pipe(TEXTS))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes_link_as_one_also_after_the_parent_has(nlp, method, monkeypatch):
    torch.set_num_threads(2)
    torch.ones(2000, 2000).sum()  # Starts the threads on which a forked child would hang.
    expected = links(nlp.pipe(TEXTS))
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context(method))
    unseen = [f"{text} " for text in TEXTS]
    assert plain(nlp.pipe(unseen, n_process=2, batch_size=3)) == expected


def test_a_prepared_pipeline_links_alike_and_searches_no_name_from_training(
    nlp, tmp_path, monkeypatch
):
    nlp.to_disk(tmp_path / "saved")
    prepared = spacy.load(tmp_path / "saved")
    prepared.get_pipe("elsr_linker").prepare()
    assert plain(prepared.pipe(TEXTS)) == links(nlp.pipe(TEXTS))

    prepared = spacy.load(tmp_path / "saved", exclude=["elsr_mentions"])
    prepared.get_pipe("elsr_linker").prepare()
    monkeypatch.delattr(EmbeddedStore, "search")
    assert link(prepared, "We flew to [Madrid].") == ["madrid"]


@pytest.mark.parametrize("factory", ["elsr_candidates", "elsr_linker"])
def test_an_edit_outdates_what_was_prepared(factory):
    nlp = spacy.blank("en")
    component = nlp.add_pipe(factory, config={"kb": str(ENTITIES)})
    component.prepare()
    component.kb.add([{"id": "madrid", "name": "Oslo"}])
    assert candidate_ids(nlp, "[Oslo]")[0] == "madrid"


def test_threads_link_as_one(nlp):
    expected = links(pickle.loads(pickle.dumps(nlp)).pipe(TEXTS))
    with ThreadPoolExecutor(4) as pool:
        assert plain(pool.map(nlp, TEXTS)) == expected


def test_a_loaded_pipeline_round_trips_through_pickle_and_bytes(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    loaded = spacy.load(tmp_path / "saved")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(loaded.to_bytes())
    for copy in (pickle.loads(pickle.dumps(loaded)), from_bytes):
        assert plain(copy.pipe(TEXTS)) == links(nlp.pipe(TEXTS))


def test_components_that_share_a_kb_save_it_once_and_share_it_again(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    assert len(list((tmp_path / "saved").rglob("*.sqlite"))) == 1
    loaded = spacy.load(tmp_path / "saved")
    loaded.get_pipe("elsr_linker").kb.add([{"id": "oslo", "name": "Oslo"}])
    assert [ent.kb_id_ for ent in loaded("Off to Oslo.").ents] == ["oslo"]


def test_edits_belong_to_the_pipeline_until_it_is_saved(make_nlp, tmp_path):
    make_nlp().to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    nlp.get_pipe("elsr_linker").kb.add([{"id": "oslo", "name": "Oslo"}])
    others = [make_nlp(), spacy.load(tmp_path)]
    assert [link(each, "[Oslo]") for each in (nlp, *others)] == [["oslo"], ["NIL"], ["NIL"]]
    nlp.to_disk(tmp_path)
    assert link(spacy.load(tmp_path), "[Oslo]") == ["oslo"]


def test_a_saved_pipeline_takes_another_kb(make_nlp, tmp_path):
    make_nlp().to_disk(tmp_path / "saved")
    kb = write_jsonl(tmp_path / "kb.jsonl", [{"id": "oslo", "name": "Oslo"}])
    nlp = spacy.load(tmp_path / "saved", config={"components.elsr_linker.kb": str(kb)})
    assert link(nlp, "[Oslo] and [Madrid]") == ["oslo", "NIL"]


def test_a_bare_linker_follows_the_new_kb_of_the_component_before_it(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    kb = write_jsonl(tmp_path / "kb.jsonl", [{"id": "oslo", "name": "Oslo"}])
    nlp = spacy.load(tmp_path / "saved", config={"components.elsr_mentions.kb": str(kb)})
    assert [ent.kb_id_ for ent in nlp("Oslo and Madrid").ents] == ["oslo", "NIL"]


@pytest.mark.parametrize("name", ["retriever.json", "kb/elsr-kb.json"])
def test_a_newer_format_is_refused_and_left_untouched(make_nlp, tmp_path, name):
    make_nlp().to_disk(tmp_path)
    path = tmp_path / "elsr_linker" / name
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    with pytest.raises(StoreError, match=r"format version 99.*Upgrade"):
        spacy.load(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


def test_a_pipeline_in_a_read_only_folder_links(nlp):
    with tempfile.TemporaryDirectory() as name:  # Only its owner may enter `tmp_path`.
        nlp.to_disk(name)
        expected = links(spacy.load(name).pipe(TEXTS))
        for path in [Path(name), *Path(name).rglob("*")]:
            path.chmod(0o555 if path.is_dir() else path.stat().st_mode & 0o444)
        assert unprivileged(lambda: plain(spacy.load(name).pipe(TEXTS))) == expected
