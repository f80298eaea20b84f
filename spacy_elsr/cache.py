"""A bounded cache for work that is done in batches."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


def _one(_: object) -> int:
    return 1


class BatchCache(Generic[K, V]):
    """Keeps the most recently used values, up to a total size. A pickled copy is empty."""

    def __init__(self, capacity: int, size_of: Callable[[V], int] = _one) -> None:
        self._capacity, self._size_of = capacity, size_of
        self.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchCache, (self._capacity, self._size_of)

    def clear(self) -> None:
        self._values: OrderedDict[K, V] = OrderedDict()
        self._size = 0

    def values(self) -> list[V]:
        """The most recently used first."""
        return list(reversed(self._values.values()))

    def fetch(self, keys: Iterable[K], compute: Callable[[list[K]], dict[K, V]]) -> dict[K, V]:
        """The keys' values. Those not held come from one call of `compute`."""
        values, found, missing = self._values, {}, []
        for key in dict.fromkeys(keys):
            if (value := values.get(key)) is None:
                missing.append(key)
            else:
                found[key] = value
                values.move_to_end(key)
        computed = compute(missing) if missing else {}
        values.update(computed)
        self._size += sum(map(self._size_of, computed.values()))
        while self._size > self._capacity:
            self._size -= self._size_of(values.popitem(last=False)[1])
        return found | computed
