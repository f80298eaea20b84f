"""Keeps a transformer's states for a KB's texts on disk, so that no process computes them again."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from ...batches import batched
from ...disk_cache import cache_folder, make_private, mark_used, prune_beside
from ...errors import StoreError
from ...hashing import digest
from ..quantisation import quantise_rows
from .wordpieces import Pieces

if TYPE_CHECKING:
    from .int8 import Int8Bert

_FOLDER, _FORMAT = "encoded-texts", 1
_SCHEMA = "CREATE TABLE IF NOT EXISTS states (pieces BLOB PRIMARY KEY, rows BLOB)"
_TEXTS_AT_ONCE, _WAIT_SECONDS = 500, 60


class StoredEncoder:
    """Reads the states that `store` has kept, and computes the others. Linking writes nothing.

    All states are rounded to 8 bits, so it makes no difference which ones were stored.
    """

    def __init__(self, model: "Int8Bert", *, pooled: bool) -> None:
        """With `pooled`, a sequence has one row: the mean of its states."""
        self._model, self._pooled = model, pooled
        self._row = numpy.dtype([("size", "<f4", 1), ("steps", "i1", model.width)])

    def __call__(self, sequences: Sequence[Pieces]) -> dict[Pieces, Tensor]:
        found = self._read(sequences)
        found |= self._compute([sequence for sequence in sequences if sequence not in found])
        return {sequence: self._unpacked(rows) for sequence, rows in found.items()}

    def store(self, sequences: Sequence[Pieces], title: str) -> None:
        """Add those that are not stored yet. An interrupted call keeps what it has done."""
        make_private(self._path.parent)
        distinct = list(dict.fromkeys(sequences))
        for group in batched(tqdm(distinct, title, leave=False, disable=None), _TEXTS_AT_ONCE):
            stored = self._read(group)
            new = self._compute([sequence for sequence in group if sequence not in stored])
            with self._database() as db, db:
                rows = ((_key(sequence), own) for sequence, own in new.items())
                db.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", rows)
        if distinct:
            prune_beside(self._path)

    @cached_property
    def _path(self) -> Path:
        name = digest([_FORMAT, self._model.fingerprint(), self._pooled])
        return cache_folder(_FOLDER) / f"{name}.sqlite"

    def _read(self, sequences: Sequence[Pieces]) -> dict[Pieces, bytes]:
        # The folder comes first, to spare most users the time of a fingerprint.
        if not (os.access(cache_folder(_FOLDER), os.X_OK) and self._path.exists()):
            return {}
        mark_used(self._path)
        with self._database() as db:
            select = "SELECT rows FROM states WHERE pieces = ?"
            return {s: rows for s in sequences for (rows,) in db.execute(select, [_key(s)])}

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """A connection for one use, since none may cross a fork."""
        try:
            with closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS)) as db:
                db.execute(_SCHEMA)
                yield db
        except sqlite3.Error as error:
            raise StoreError(
                f"The cache {self._path} failed: {error}. It can be deleted."
            ) from error

    def _compute(self, sequences: Sequence[Pieces]) -> dict[Pieces, bytes]:
        return {s: self._packed(own) for s, own in self._model(sequences).items()}

    def _packed(self, states: NDArray) -> bytes:
        if self._pooled:
            states = states.mean(0, keepdims=True)
        rows = numpy.empty(len(states), self._row)
        rows["steps"], rows["size"] = map(Tensor.numpy, quantise_rows(torch.from_numpy(states)))
        return rows.tobytes()

    def _unpacked(self, packed: bytes) -> Tensor:
        rows = numpy.frombuffer(packed, self._row)
        return torch.from_numpy(rows["steps"] * rows["size"])


def _key(sequence: Pieces) -> bytes:
    return numpy.array(sequence, "<u4").tobytes()
