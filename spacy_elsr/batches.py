"""Cuts a stream into lists."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sized
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
S = TypeVar("S", bound=Sized)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """As `itertools.batched` does from Python 3.12."""
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def batched_by_size(
    items: Iterable[T], size_of: Callable[[T], int], *, size: int, count: float = math.inf
) -> Iterator[list[T]]:
    """Close each list once its items have that size together, or it has that many."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if total >= size or len(batch) >= count:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def batched_by_length(
    sequences: Iterable[S], size: int, *, step: int = 1
) -> Iterator[tuple[int, list[S]]]:
    """Lists of about that total size, each with its sequences' length, rounded up to the step."""
    by_length: defaultdict[int, list[S]] = defaultdict(list)
    for sequence in sequences:
        by_length[math.ceil(len(sequence) / step) * step].append(sequence)
    for length, own in by_length.items():
        yield from ((length, batch) for batch in batched(own, math.ceil(size / length)))
