"""The schema of one model in domain.yaml."""

from typing import Any

from pydantic import Field

from casuist.storage.documents import Schema, Texts


class ModelEntry(Schema):
    component: str
    inputs: Texts = Field(min_length=1)
    target: str | None = None
    outputs: dict[str, str] = Field(default_factory=dict)
    """For each score, the attribute whose blanks it fills. By default, the target's own."""
    preset: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    group: str | None = None
    """Cases with the same value of this attribute are held out together."""
    blocks: str | None = None
    """Cases are held out in contiguous ranges of this attribute, such as years."""
    population: Texts = ()
    """Attributes, such as the site, of which all cases and queries should have the same value."""
    skill_flag: str | None = None
    """A yes/no attribute that is set to whether the model beat the mean in cross-validation."""
    seed: int = Field(default=0, ge=0)
