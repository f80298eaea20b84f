"""Learned vectors for the items that training has met."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

SPREAD = 0.05


class Table(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(0, width))
        self.row: dict[str, int] = {}

    def extend_to(self, items: Sequence[str]) -> None:
        """`items` begins with those that are already here."""
        count, width = self.vectors.shape
        added = SPREAD * torch.randn(len(items) - count, width, device=self.vectors.device)
        self.vectors = nn.Parameter(torch.cat([self.vectors.detach(), added]))
        self.row = {item: row for row, item in enumerate(items)}

    def rows_of(self, items: Iterable[str]) -> list[int]:
        """Of those items that have one."""
        return sorted(self.row[item] for item in items if item in self.row)

    def indicators(self, groups: Sequence[Iterable[str]]) -> Tensor:
        """For each group, a 1 in the column of each of its items."""
        cells = [(i, row) for i, group in enumerate(groups) for row in self.rows_of(group)]
        table = torch.zeros(len(groups), len(self.row))
        table[torch.tensor(cells, dtype=torch.long).reshape(-1, 2).unbind(1)] = 1
        return table.to(self.vectors.device)
