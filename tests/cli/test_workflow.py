import json

import spacy
from spacy.cli.train import train as spacy_train

from tests.support import ASSETS, ENTITIES, clone, link, run_workflow, write_config


def test_evaluate_works_straight_from_a_clone(project):
    metrics = json.loads((project / "metrics" / "sample.json").read_text())
    assert metrics["accuracy"] >= 0.85 > metrics["baseline"]
    assert metrics["accuracy_with_nil"] >= 0.8
    assert metrics["candidate_recall"] == 1


def test_the_papers_example(project):
    """One name is two entities in one document, in sentences that were not trained on."""
    nlp = spacy.load(project / "training" / "sample" / "model-best")
    country = "[Spain] lies south of the Pyrenees and has a mild climate."
    team = "This year's Fed Cup finalists, defending champion [Spain] among them, play away."
    assert link(nlp, f"{country} {team}") == ["spain", "spain-fed-cup"]
    assert link(nlp, f"{team} {country}") == ["spain-fed-cup", "spain"]


def test_index_train_and_evaluate_against_a_server(index_url, tiny_encoder, tmp_path):
    folder = tmp_path / "a folder with spaces"
    config = write_config(clone(folder) / "my config.cfg", steps=4, encoder=tiny_encoder)
    run_workflow(folder, "index", kb=index_url)
    run_workflow(folder, "train", kb=index_url, config=config, name="served", gpu_id=-1)
    run_workflow(folder, "evaluate", name="served")
    assert json.loads((folder / "metrics" / "served.json").read_text())["candidate_recall"] == 1
    saved = folder / "training" / "served" / "model-best"
    assert spacy.load(saved).get_pipe("elsr_linker").kb.store.location == index_url


def test_plain_spacy_train(tiny_encoder, tmp_path):
    config = write_config(tmp_path / "config.cfg", steps=4, encoder=tiny_encoder)
    paths = {"kb": ENTITIES, "train": ASSETS / "train.jsonl", "dev": ASSETS / "dev.jsonl"}
    spacy_train(config, tmp_path, overrides={f"paths.{k}": str(v) for k, v in paths.items()})
    assert link(spacy.load(tmp_path / "model-best"), "[Madrid]") == ["madrid"]
