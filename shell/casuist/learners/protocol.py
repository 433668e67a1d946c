"""The interface of learned components, both bundled and from plug-ins."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from casuist.storage.documents import Schema
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Floats, IndexArray, expand_ranges

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
"""A component's learned parameters: named arrays of finite numbers."""


@dataclass(frozen=True, eq=False)
class SparseRows:
    """A matrix in CSR layout: row `i` has the entries `starts[i]:starts[i + 1]`."""

    starts: IndexArray
    columns: IndexArray
    values: Floats
    width: int

    @classmethod
    def create_empty(cls, row_count: int) -> "SparseRows":
        return cls(np.zeros(row_count + 1, np.intp), np.zeros(0, np.intp), np.zeros(0), 0)

    def take_rows(self, rows: IndexArray) -> "SparseRows":
        entries = expand_ranges(self.starts, rows)[1]
        starts = np.append(0, np.diff(self.starts)[rows].cumsum())
        return SparseRows(starts, self.columns[entries], self.values[entries], self.width)


@dataclass(frozen=True, eq=False)
class Examples:
    """A row of `inputs` for each case, and its target if the component predicts one."""

    inputs: Floats
    targets: Floats
    kinds: tuple[Kind, ...] = ()
    """The type of each column, for a component that predicts nothing."""
    terms: SparseRows | None = None
    """The TF-IDF weights of each case's free text, for a component that `reads_terms`."""


class Component(Schema):
    """Base class of learned components. Its fields are the settings in domain.yaml.

    If `predicts` is true, inputs and targets are z-score normalized and contain no NaN. Otherwise
    inputs are unscaled, with categories as level indices and NaN for unknown.
    """

    predicts: ClassVar[bool] = True
    classifies: ClassVar[bool] = False
    """Whether it also takes an indicator column for each class, and predicts probabilities."""
    reads_terms: ClassVar[bool] = False
    """Whether, as a learned score, it reads free text. It must also classify."""
    scores: ClassVar[tuple[str, ...]] = ("value",)
    """The columns of `predict`, which only a component that predicts nothing may change."""
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    pca: float | None = Field(default=None, gt=0, le=1)
    """Keep one input for each principal component needed to explain this fraction of variance."""
    keep: int | None = Field(default=None, ge=1)
    """Then keep this many inputs: those most correlated with the target."""
    shrink: bool | None = None
    """Shrink estimates towards the mean, by a factor estimated on held-out cases."""

    @property
    def shrinks(self) -> bool:
        """`shrink`, or by default true with `keep`, since feature selection overfits."""
        return self.keep is not None if self.shrink is None else self.shrink

    @abstractmethod
    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        """Return parameters learned from `examples`. Draw all random numbers from `random`."""

    @abstractmethod
    def predict(self, learned: Arrays, inputs: Floats) -> Floats:
        """Return a number for each row of `inputs`; with several `scores`, a column for each."""

    def predict_with_terms(self, learned: Arrays, inputs: Floats, terms: SparseRows) -> Floats:
        """Like `predict`, for a component that `reads_terms`."""
        raise NotImplementedError
