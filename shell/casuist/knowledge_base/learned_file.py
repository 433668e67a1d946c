"""The schema of learned.yaml."""

from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from casuist.case_base.inventory import InventoryParameters
from casuist.case_base.training_snapshot import TrainingSnapshot
from casuist.retrieval.tuning.parameters import LearnedParameters
from casuist.storage.documents import Schema, require_format

LEARNED_FORMAT = 2


class LearnedFile(Schema):
    format: Annotated[int, require_format(LEARNED_FORMAT)] = LEARNED_FORMAT
    decisions: dict[str, LearnedParameters] = Field(default_factory=dict)
    training: TrainingSnapshot = Field(default_factory=TrainingSnapshot)

    @field_validator("decisions")
    @classmethod
    def _keep_text_measure(
        cls, decisions: dict[str, LearnedParameters], info: ValidationInfo
    ) -> dict[str, LearnedParameters]:
        """Keep the measure of free text under which format 1 learned its threshold and vote."""
        if info.data.get("format") != 1:
            return decisions
        return {n: d.model_copy(update={"uses_bigram_text": True}) for n, d in decisions.items()}

    inventory: InventoryParameters | None = None
