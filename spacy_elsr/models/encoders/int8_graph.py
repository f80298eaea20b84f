"""Writes a BERT's layers as an ONNX graph whose matrix products are in 8-bit integers.

Exporting the PyTorch model would take seconds in each process.
"""

from itertools import count
from typing import Any, NamedTuple

import onnx
import torch
from torch import Tensor, nn

from ..quantisation import quantise_rows

INPUT = "embeddings"

_WEIGHT_STEPS = 64  # With more, AVX2's sums of two products would overflow their 16 bits.
_FUSED = "com.microsoft"
_OPSETS, _IR_VERSION = {"": 18, _FUSED: 1}, 9
_LEAST_GELU = -0.17


class _Quantised(NamedTuple):
    """States in 8 bits. Each piece has its own scale, since a few have far larger values."""

    steps: str
    step_size: Tensor
    zero: Tensor
    scales: str


def int8_graph(model: Any) -> bytes:
    """From the embeddings of sequences of one length to their top states."""
    graph, states = _Graph(), INPUT
    for layer in model.encoder.layer:
        states = graph.layer(states, layer)
    return graph.serialised(states)


class _Graph:
    """A graph under construction. Its methods add nodes, and return the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._weights: list[onnx.TensorProto] = []
        self._names = map(str, count())

    def layer(self, states: str, layer: Any) -> str:
        own, quantised = layer.attention.self, self._signed(states)
        projections = [self._linear(quantised, part) for part in (own.query, own.key, own.value)]
        heads = own.num_attention_heads
        attended = self._add("MultiHeadAttention", *projections, domain=_FUSED, num_heads=heads)
        states = self._output(self._signed(attended), states, layer.attention.output)
        widened = self._linear(self._signed(states), layer.intermediate.dense)
        hidden = self._after_gelu(self._add("Gelu", widened, domain=_FUSED))
        return self._output(hidden, states, layer.output)

    def serialised(self, output: str) -> bytes:
        inputs, outputs = (
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)]
            for name in (INPUT, output)
        )
        graph = onnx.helper.make_graph(self._nodes, "bert", inputs, outputs, self._weights)
        opsets = [onnx.helper.make_opsetid(*pair) for pair in _OPSETS.items()]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return model.SerializeToString()

    def _output(self, hidden: _Quantised, residual: str, output: Any) -> str:
        summed = self._add("Add", self._linear(hidden, output.dense), residual)
        norm = output.LayerNorm
        return self._add("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    def _signed(self, states: str) -> _Quantised:
        return self._quantised(states, self._maxima(self._add("Abs", states), 1e-6), lowest=-1)

    def _after_gelu(self, states: str) -> _Quantised:
        """These are hardly negative, which leaves nearly twice the steps for the rest."""
        return self._quantised(states, self._maxima(states, 1.0), lowest=_LEAST_GELU)

    def _maxima(self, values: str, least: float) -> str:
        maxima = self._add("ReduceMax", values, torch.tensor([-1]))
        return self._add("Max", maxima, torch.tensor(least))

    def _quantised(self, states: str, scales: str, lowest: float) -> _Quantised:
        """Divided by `scales`, the states lie between `lowest` and 1."""
        size = torch.tensor((1 - lowest) / 254)
        zero = (-lowest / size).ceil().to(torch.uint8)
        scaled = self._add("Mul", states, self._add("Reciprocal", scales))
        return _Quantised(self._add("QuantizeLinear", scaled, size, zero), size, zero, scales)

    def _linear(self, states: _Quantised, linear: nn.Linear) -> str:
        steps, sizes = quantise_rows(linear.weight, _WEIGHT_STEPS)
        factors = states.steps, steps.T, states.step_size, sizes.flatten(), states.zero
        product = self._add("MatMulIntegerToFloat", *factors, domain=_FUSED)
        return self._add("Add", self._add("Mul", product, states.scales), linear.bias)

    def _add(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        result = next(self._names)
        self._nodes.append(onnx.helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, tensor: Tensor) -> str:
        name = next(self._names)
        self._weights.append(onnx.numpy_helper.from_array(tensor.detach().numpy(), name))
        return name
