import shutil

import pytest
from spacy.util import working_dir

from spacy_elsr.cli import app
from tests.support import ASSETS, write_config


@pytest.fixture(scope="session")
def workplace(tmp_path_factory, tiny_encoder):
    """A folder as the docs assume it: the sample data, and a pipeline that was trained on it."""
    folder = tmp_path_factory.mktemp("workplace")
    shutil.copytree(ASSETS, folder / "assets", ignore=shutil.ignore_patterns("*.gz", "*.zip"))
    write_config(folder / "short.cfg", steps=4, encoder=tiny_encoder)
    command = "train --kb assets/entities.csv --train assets/train.jsonl --config short.cfg"
    with working_dir(folder):
        app([*command.split(), "--output", "training/sample"], standalone_mode=False)
    return folder
