"""Finds the highest values of long columns."""

import torch
from torch import Tensor

_BLOCK_ROWS = 32


def top_of_columns(table: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """As `table.T.topk(count)`, but it sorts only the blocks of rows with the highest maxima."""
    whole = len(table) // _BLOCK_ROWS * _BLOCK_ROWS
    maxima = table[:whole].unflatten(0, (whole // _BLOCK_ROWS, _BLOCK_ROWS)).amax(1)
    blocks = maxima.T.topk(min(count, len(maxima))).indices
    in_blocks = (_BLOCK_ROWS * blocks[..., None] + torch.arange(_BLOCK_ROWS)).flatten(1)
    rows = torch.cat([in_blocks, torch.arange(whole, len(table)).expand(len(blocks), -1)], 1)
    values, places = table.T.gather(1, rows).topk(count)
    return values, rows.gather(1, places)
