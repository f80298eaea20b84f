"""Runs a BERT's layers in 8-bit integers with ONNX Runtime, for inference on a CPU."""

import hashlib
import os
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import torch
from numpy.typing import NDArray

from ...batches import batched_by_length
from ...hashing import digest
from .int8_graph import INPUT, int8_graph
from .wordpieces import Pieces

# ONNX Runtime reports its use to its makers, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

_BATCH_PIECES = 192  # Their states stay in the processor's cache.


class Int8Bert:
    """A sequence gets the same states in any batch."""

    def __init__(self, model: Any) -> None:
        options, graph = onnxruntime.SessionOptions(), int8_graph(model)
        options.intra_op_num_threads = 1  # Its own threads would not survive a fork.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._embeddings, self._graph_hash = model.embeddings, hashlib.sha256(graph).hexdigest()
        self.width: int = model.config.hidden_size

    def fingerprint(self) -> str:
        """A hash of all the weights."""
        tables = (own.detach().contiguous().numpy() for own in self._embeddings.parameters())
        return digest([self._graph_hash, *map(zlib.crc32, tables)])

    @torch.no_grad()
    def __call__(self, sequences: Sequence[Pieces]) -> dict[Pieces, NDArray]:
        """The top states, computed on as many threads as PyTorch has."""
        batches = [batch for _, batch in batched_by_length(sequences, _BATCH_PIECES)]
        embedded = (self._embeddings(torch.tensor(batch)).numpy() for batch in batches)
        with ThreadPoolExecutor(threads := torch.get_num_threads()) as pool:
            states = (pool.map if threads > 1 else map)(self._run, embedded)
            return dict(zip(chain(*batches), chain(*states), strict=True))

    def _run(self, embedded: NDArray) -> NDArray:
        (states,) = self._session.run(None, {INPUT: embedded})
        return states.copy()  # The result itself would hold on to the session's memory.
