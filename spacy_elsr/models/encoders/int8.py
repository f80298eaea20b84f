"""Runs a BERT's layers in 8-bit integers with ONNX Runtime, for inference on a CPU."""

import hashlib
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from ...hashing import digest
from .wordpieces import Pieces

# ONNX Runtime reports its use to its makers, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnx
import onnxruntime

_STEPS = 64  # With more, AVX2's sums of two products would overflow their 16 bits.
_INPUT, _FUSED = "embeddings", "com.microsoft"
_OPSETS = {"": 18, _FUSED: 1}


class Int8Bert:
    """Encodes each sequence alone: a batch shares one scale, so its members affect each other."""

    def __init__(self, model: Any) -> None:
        graph, states = _Graph(), _INPUT
        for layer in model.encoder.layer:
            states = graph.layer(states, layer)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Its own threads would not survive a fork.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        layers = graph.serialised(states)
        self._session = onnxruntime.InferenceSession(layers, options, ["CPUExecutionProvider"])
        self._embeddings, self._layers_hash = model.embeddings, hashlib.sha256(layers).hexdigest()
        self.width: int = model.config.hidden_size

    def fingerprint(self) -> str:
        """A hash of all the weights."""
        tables = (own.detach().contiguous().numpy() for own in self._embeddings.parameters())
        return digest([self._layers_hash, *map(zlib.crc32, tables)])

    @torch.no_grad()
    def __call__(self, sequences: Sequence[Pieces]) -> dict[Pieces, Tensor]:
        """The last layer's states, computed on as many threads as PyTorch has."""
        by_length: defaultdict[int, list[Pieces]] = defaultdict(list)
        for sequence in sequences:
            by_length[len(sequence)].append(sequence)
        embedded = {
            sequence: rows
            for group in by_length.values()
            for sequence, rows in zip(group, self._embeddings(torch.tensor(group)), strict=True)
        }
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            return dict(zip(embedded, pool.map(self._run, embedded.values()), strict=True))

    def _run(self, embedded: Tensor) -> Tensor:
        (states,) = self._session.run(None, {_INPUT: embedded.numpy()[None]})
        return torch.from_numpy(states[0].copy())  # The result would keep the session's memory.


class _Graph:
    """An ONNX graph under construction. Each method adds nodes, and names their result.

    Exporting the PyTorch model would take seconds in each process.
    """

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._weights: list[onnx.TensorProto] = []
        self._names = map(str, count())

    def layer(self, states: str, layer: Any) -> str:
        own = layer.attention.self
        projections = (self._linear(states, part) for part in (own.query, own.key, own.value))
        heads = own.num_attention_heads
        attended = self._add("MultiHeadAttention", *projections, domain=_FUSED, num_heads=heads)
        states = self._output(attended, states, layer.attention.output)
        hidden = self._add("Gelu", self._linear(states, layer.intermediate.dense), domain=_FUSED)
        return self._output(hidden, states, layer.output)

    def serialised(self, output: str) -> bytes:
        inputs, outputs = (
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)]
            for name in (_INPUT, output)
        )
        graph = onnx.helper.make_graph(self._nodes, "bert", inputs, outputs, self._weights)
        opsets = [onnx.helper.make_opsetid(*pair) for pair in _OPSETS.items()]
        return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def _output(self, hidden: str, residual: str, output: Any) -> str:
        summed, norm = (
            self._add("Add", self._linear(hidden, output.dense), residual),
            output.LayerNorm,
        )
        return self._add("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    def _linear(self, states: str, linear: nn.Linear) -> str:
        sizes = linear.weight.abs().amax(1).clamp(min=1e-12) / _STEPS
        steps = (linear.weight.T / sizes).round().to(torch.int8)
        return self._add(
            "DynamicQuantizeMatMul", states, steps, sizes, "", linear.bias, domain=_FUSED
        )

    def _add(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        self._nodes.append(
            onnx.helper.make_node(operator, names, [next(self._names)], **attributes)
        )
        return self._nodes[-1].output[0]

    def _constant(self, tensor: Tensor) -> str:
        self._weights.append(
            onnx.numpy_helper.from_array(tensor.detach().numpy(), next(self._names))
        )
        return self._weights[-1].name
