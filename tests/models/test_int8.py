import os
import shutil

import pytest
import torch

from spacy_elsr.models.top_k import top_of_columns
from tests.models.support import loaded, save_tiny_model
from tests.support import run_python

SEQUENCES = [(2, 7, 9, 11, 3), (2, 8, 3), (2, *range(10, 50), 3), (2, 9, 3)]
SETTING_AT_IMPORT = """
import os, sys

class Watcher:
    def find_spec(name, *_):
        if name == "onnxruntime":
            sys.exit(os.environ.get("ORT_DISABLE_TELEMETRY", "unset"))

sys.meta_path.insert(0, Watcher)
import spacy_elsr.models.encoders.int8
"""


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder")


@torch.no_grad()
def states(encoder, sequences, *, mixed_precision=True):
    encoder.mixed_precision = mixed_precision
    encoder.forget()
    return encoder.eval()(sequences).vectors


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_the_states_are_close_to_those_in_32_bits(model_type, folder):
    save_tiny_model(folder, model_type)
    encoder = loaded(folder, layers=[3])
    torch.manual_seed(0)
    for weights in encoder.parameters():  # A new model's layers would change next to nothing.
        weights.data += torch.randn(weights.shape) / 8
    exact, quantised = states(encoder, SEQUENCES, mixed_precision=False), states(encoder, SEQUENCES)
    assert 0 < (quantised - exact).norm() / exact.norm() < 0.05


def test_a_sequence_does_not_depend_on_its_batch(folder):
    encoder = loaded(folder)
    alone = torch.cat([states(encoder, [sequence]) for sequence in SEQUENCES])
    assert torch.equal(states(encoder, SEQUENCES), alone)


@pytest.mark.parametrize(("model_type", "layers"), [("distilbert", None), ("bert", [2, 4])])
def test_other_encoders_run_in_pytorch(model_type, layers, folder):
    save_tiny_model(folder, model_type)
    encoder = loaded(folder, layers)
    exact = states(encoder, SEQUENCES, mixed_precision=False)
    torch.testing.assert_close(states(encoder, SEQUENCES), exact, atol=0.05, rtol=0)


def test_telemetry_is_off_before_onnx_runtime_loads():
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    assert run_python("-c", SETTING_AT_IMPORT, env=environment).stderr.splitlines()[-1] == "1"


@pytest.mark.parametrize("rows", [5, 32, 100, 1000])
def test_the_top_of_columns_is_that_of_a_whole_sort(rows):
    table = torch.randn(rows, 7)
    torch.testing.assert_close(top_of_columns(table, 5), tuple(table.T.topk(5)))
