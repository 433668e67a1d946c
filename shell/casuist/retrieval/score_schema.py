"""The stored form of one decision's learned scores, a part of learned.yaml."""

import base64
import math
import zlib
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from casuist.i18n import _
from casuist.retrieval.voting import Voting
from casuist.storage.documents import Schema

_MAX_COMPRESSED_VALUES = 50_000_000


class StoredArray(Schema):
    """An array as base64 of its little-endian bytes, which loads far faster than a YAML list."""

    shape: tuple[int, ...]
    type: Literal["f4", "f8", "i8", "i1"]
    """An `i1` array holds quantized weights, and is compressed with zlib."""
    data: str = Field(repr=False)

    @classmethod
    def from_array(cls, array: NDArray[Any]) -> Self:
        code: Any = "f4" if array.dtype == "f4" else "f8" if array.dtype.kind == "f" else "i8"
        if array.dtype == "i1":
            code, content = "i1", zlib.compress(array.tobytes())
        else:
            content = array.astype(f"<{code}").tobytes()
        return cls(shape=array.shape, type=code, data=base64.b64encode(content).decode())

    def to_array(self) -> NDArray[Any]:
        values = np.frombuffer(self._decode_bytes(), f"<{self.type}")
        if self.type == "i1":
            return values.reshape(self.shape)
        return values.astype(np.int64 if self.type == "i8" else np.float64).reshape(self.shape)

    @property
    def _byte_count(self) -> int:
        return math.prod(self.shape) * int(self.type[1])

    def _decode_bytes(self) -> bytes:
        """Return the array's bytes, or none if they cannot be decompressed."""
        content = base64.b64decode(self.data)
        if self.type != "i1":
            return content
        try:
            return zlib.decompressobj().decompress(content, _MAX_COMPRESSED_VALUES)
        except zlib.error:
            return b""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if len(self._decode_bytes()) != self._byte_count or not np.isfinite(self.to_array()).all():
            raise ValueError(_("the stored numbers are damaged: delete this file, and run learn"))
        return self


class ScoreInput(Schema):
    """How one attribute becomes input columns."""

    name: str
    importance: NonNegativeFloat
    """Its share of the similarity's weight, reduced by how often the cases lack it."""
    mean: float = 0.0
    deviation: PositiveFloat = 1.0
    values: tuple[str, ...] = ()
    """The values, or members of a set, that have an indicator column."""
    is_numeric: bool = False
    is_angle: bool = False
    marks_unknown: bool = False
    """Whether a further column says that the number is unknown."""
    terms: str | None = Field(default=None, repr=False)
    """For free text, its terms joined by `|`, which loads far faster than a YAML list."""
    idf: StoredArray | None = None
    """The inverse document frequency of each of `terms`."""

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        expected_shape = self.terms and (self.terms.count("|") + 1,)
        if (expected_shape or None) != (self.idf and self.idf.shape):
            raise ValueError(_("the stored numbers are damaged: delete this file, and run learn"))
        return self


class ScoreFit(Schema):
    """One training run of a component."""

    input_scales: tuple[float, ...]
    learned: tuple[dict[str, StoredArray], ...]


class ScoreMember(Schema):
    """A component, whose prediction is the mean of its `fits`."""

    component: str
    weight: NonNegativeFloat
    """The weight of its prediction itself."""
    difference_weight: NonNegativeFloat = 0.0
    """The weight of the precedents' number plus its predicted difference from them."""
    fits: tuple[ScoreFit, ...] = Field(min_length=1)


class LearnedScores(Schema):
    """Components that reweight a vote or adjust its number. The vote has the remaining weight."""

    voting: Voting
    """Its calibration, interval and reliability are those of the vote with the scores."""
    usual_unknown: float = Field(ge=0, le=1)
    """The share of the inputs' importance that nearly all cases lack at most."""
    classes: tuple[str, ...] = ()
    target_mean: float = 0.0
    target_deviation: PositiveFloat = 1.0
    target_range: tuple[float, float] = (0.0, 0.0)
    inputs: tuple[ScoreInput, ...]
    members: tuple[ScoreMember, ...]

    @property
    def vote_weight(self) -> float:
        return max(1 - sum(m.weight + m.difference_weight for m in self.members), 0.0)
