"""Records that hold many items at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .arrays import Bools, Ints


@dataclass(frozen=True)
class Batch:
    """A dataclass whose arrays each run over the items along their last axis. Its other fields are shared."""

    def __len__(self) -> int:
        return next(int(value.shape[-1]) for value in self._values() if isinstance(value, np.ndarray))

    def keep(self, items: Ints | Bools | slice) -> Self:
        """These items, in this order. They may repeat."""
        if isinstance(items, slice):
            return type(self)(*(v[..., items] if isinstance(v, np.ndarray) else v for v in self._values()))
        chosen = np.flatnonzero(items) if items.dtype == bool else items
        return type(self)(*(v.take(chosen, -1) if isinstance(v, np.ndarray) else v for v in self._values()))

    def put(self, items: Ints, other: Self) -> None:
        """Overwrite these items with the other's."""
        for ours, theirs in zip(self._values(), other._values(), strict=True):
            if isinstance(ours, np.ndarray):
                ours[..., items] = theirs

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The items of one or more batches, end to end."""
        columns = zip(*(part._values() for part in parts), strict=True)
        return cls(*(np.concatenate(c, axis=-1) if isinstance(c[0], np.ndarray) else c[0] for c in columns))

    def _values(self) -> Iterator[Any]:
        return map(vars(self).__getitem__, self.__dataclass_fields__)
