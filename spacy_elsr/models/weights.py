"""Reads and writes pre-trained weights: the scorers', and a change to the encoder's base model."""

import json
from pathlib import Path
from typing import NamedTuple

import safetensors
import safetensors.torch
from torch import Tensor

from ..errors import InputError
from .quantisation import quantise_rows

INSTALLED = Path(__file__).parents[1] / "weights"
_FALLBACK = INSTALLED / "default-en.safetensors"


class Weights(NamedTuple):
    encoder_id: str  # Of the base model that they were trained with.
    features: list[str]
    scorers: dict[str, Tensor]
    encoder_change: dict[str, Tensor]

    def write(self, path: Path) -> None:
        tensors = {f"scorer/{name}": weights for name, weights in self.scorers.items()}
        for name, change in self.encoder_change.items():
            tensors[f"steps/{name}"], tensors[f"size/{name}"] = quantise_rows(change)
        metadata = {"encoder": self.encoder_id, "features": json.dumps(self.features)}
        path.write_bytes(safetensors.torch.save(tensors, metadata))

    @classmethod
    def read(cls, path: Path) -> "Weights":
        metadata, parts = _metadata(path), {"scorer": {}, "steps": {}, "size": dict[str, Tensor]()}
        for key, tensor in safetensors.torch.load_file(path).items():
            kind, _, name = key.partition("/")
            parts[kind][name] = tensor
        change = {name: steps * parts["size"][name] for name, steps in parts["steps"].items()}
        return cls(metadata["encoder"], json.loads(metadata["features"]), parts["scorer"], change)


def installed_weights(encoder_id: str) -> Weights:
    """Those for this encoder. Failing that, some whose scorers of features suit any encoder."""
    files = sorted(INSTALLED.glob("*.safetensors"))
    return Weights.read(
        next((f for f in files if _metadata(f)["encoder"] == encoder_id), _FALLBACK)
    )


def _metadata(path: Path) -> dict[str, str]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"Could not read the pre-trained weights {path}: {error}") from error
    if metadata.keys() != {"encoder", "features"}:
        raise InputError(f"{path} was not written by `spacy-elsr pretrain`.")
    return metadata
