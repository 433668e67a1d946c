"""The settings of the `sensor-log` plug-in, from domain.yaml."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

_Axis = Literal["row", "column", "layer"]


class Settings(BaseModel):
    """Temperatures are in °C. The limits for advice are rules, and are not among these."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    min_reading: float = -45
    max_reading: float = 80
    stuck_scans: int = Field(default=5, ge=2)
    stuck_drift: float = Field(default=2, gt=0)
    rise_days: float = Field(default=7, gt=0)
    min_excess: float = Field(default=1.5, gt=0)
    axis_order: tuple[_Axis, _Axis, _Axis] = ("row", "column", "layer")

    @field_validator("axis_order")
    @classmethod
    def _check_distinct(cls, axes: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(axes)) < len(axes):
            raise ValueError("row, column, layer")
        return axes
