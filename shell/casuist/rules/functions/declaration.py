"""The signature of a function that rules can call."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Column


@dataclass(frozen=True)
class Slot:
    """An argument or a result."""

    kind: Kind = Kind.NUMBER
    unit: str = ""
    """An argument is converted to it. Without one, any number is passed as it is."""
    values: tuple[str, ...] = ()
    """For a category or an ordinal, the values that it can take."""


NUMBER = Slot()
DATE = Slot(Kind.DATE)
DEGREES = Slot(unit="°")
ALIKE = Slot(unit="alike")
"""Numbers or dates that are converted to one common unit; as a result, a value in that unit."""


@dataclass(frozen=True)
class Function:
    """The object that an entry point of the group `casuist.functions` refers to."""

    compute: Callable[..., Column]
    """Takes one `Column` for each argument."""
    arguments: tuple[Slot, ...]
    result: Slot = NUMBER
    optional: int = 0
    """How many of the last arguments may be left out."""
    repeats: bool = False
    """Whether the last argument may be given any number of times."""

    def __call__(self, *columns: Column) -> Column:
        """Return the result, which is unknown where it is not finite or an argument is unknown."""
        with np.errstate(all="ignore"):
            result = self.compute(*columns)
        if result.levels is None:
            result = Column(np.asarray(result.data, np.float64))
            result = result.set_unknown(np.isinf(result.data))
        for column in columns:
            if not column.is_complete:
                result = result.set_unknown(~column.known)
        return result
