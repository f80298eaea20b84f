"""Rounds vectors to 8-bit integers."""

import torch
from torch import Tensor


def quantise_rows(rows: Tensor, steps: int = 127) -> tuple[Tensor, Tensor]:
    """Each row as whole steps, up to that many either way, and a column of the rows' step sizes."""
    sizes = rows.abs().amax(-1, keepdim=True).clamp(min=1e-12) / steps
    return (rows / sizes).round().to(torch.int8), sizes
