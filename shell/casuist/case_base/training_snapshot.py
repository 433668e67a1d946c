"""A record of the data that `learn` used, to detect later changes of cases and units."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import Field

from casuist.case_base.cases import CaseBase
from casuist.case_base.ids import hash_rows
from casuist.logbook.events import encode_json, hash_bytes
from casuist.retrieval.measures import Measure, Scale
from casuist.retrieval.score_schema import LearnedScores
from casuist.retrieval.tuning.parameters import LearnedParameters
from casuist.retrieval.voting import Voting
from casuist.storage.documents import Schema
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.units import comparable, convert

SAMPLE_SIZE = 32


class TrainingSnapshot(Schema):
    """The `training` section of learned.yaml."""

    units: dict[str, str] = Field(default_factory=dict)
    """The unit of each attribute and decision that had one."""
    vocabulary: str = ""
    """A digest of the names and units on which the fingerprints depend."""
    cases: dict[str, str] = Field(default_factory=dict)
    """The fingerprint of each case of an evenly spaced sample, by case id."""
    case_count: int = 0
    """0 in files of format 1."""

    @classmethod
    def create(cls, cases: CaseBase, vocabulary: Vocabulary) -> Self:
        indices = np.linspace(0, len(cases) - 1, min(SAMPLE_SIZE, len(cases))).astype(np.intp)
        fields = {**vocabulary.attributes, **vocabulary.results}
        return cls(
            units={name: field.unit for name, field in sorted(fields.items()) if field.unit},
            vocabulary=_hash_vocabulary(vocabulary),
            cases=_get_fingerprints(cases.take(indices)),
            case_count=len(cases),
        )

    def is_stale(self, cases: CaseBase, vocabulary: Vocabulary) -> bool:
        """Return whether more than half of the sampled cases were removed or changed."""
        return self.get_changed_share(cases, vocabulary) > 0.5

    def get_changed_share(self, cases: CaseBase, vocabulary: Vocabulary) -> float:
        """Return the fraction of the sampled cases that were removed or changed."""
        indices = [index for index in map(cases.find_index, self.cases) if index is not None]
        unchanged_count = len(indices)
        if indices and self.vocabulary == _hash_vocabulary(vocabulary):
            current = _get_fingerprints(cases.take(np.array(indices)))
            unchanged_count = len(current.items() & self.cases.items())
        return (len(self.cases) - unchanged_count) / max(len(self.cases), 1)

    def convert_tunings(
        self, tunings: Mapping[str, LearnedParameters], vocabulary: Vocabulary
    ) -> dict[str, LearnedParameters]:
        """Return `tunings` with every learned quantity in the current unit of its field."""
        conversions = {}
        for name, unit in self.units.items():
            field = vocabulary.names.get(name)
            if field and field.unit and field.unit != unit and comparable(unit, field.unit):
                conversions[name] = (unit, field.unit)
        converted = dict(tunings)
        for name, tuning in tunings.items() if conversions else ():
            measures = {
                key: _convert_measure(measure, conversions[key]) if key in conversions else measure
                for key, measure in tuning.measures.items()
            }
            scores = tuning.learned_scores
            update = {
                "measures": measures,
                "voting": _convert_voting(tuning.voting, conversions.get(name)),
                "learned_scores": scores and _convert_scores(scores, conversions, name),
            }
            converted[name] = tuning.model_copy(update=update)
        return converted


def _convert_voting(voting: Voting, units: tuple[str, str] | None) -> Voting:
    slack = _convert_difference(voting.interval.slack, units) if units else voting.interval.slack
    interval = voting.interval.model_copy(update={"slack": slack})
    return voting.model_copy(update={"interval": interval})


def _convert_scores(
    scores: LearnedScores, conversions: Mapping[str, tuple[str, str]], decision: str
) -> LearnedScores:
    inputs = list(scores.inputs)
    for index, score_input in enumerate(inputs):
        if units := conversions.get(score_input.name):
            mean = convert(score_input.mean, *units)
            deviation = _convert_difference(score_input.deviation, units)
            inputs[index] = score_input.model_copy(update={"mean": mean, "deviation": deviation})
    update: dict[str, Any] = {"inputs": tuple(inputs)}
    if units := conversions.get(decision):
        update |= {
            "voting": _convert_voting(scores.voting, units),
            "target_mean": convert(scores.target_mean, *units),
            "target_deviation": _convert_difference(scores.target_deviation, units),
            "target_range": tuple(convert(end, *units) for end in scores.target_range),
        }
    return scores.model_copy(update=update)


def _convert_measure(measure: Measure, units: tuple[str, str]) -> Measure:
    update: dict[str, Any]
    if isinstance(measure, Scale):
        update = {"knots": tuple((convert(x, *units), y) for x, y in measure.knots)}
    else:
        update = {
            name: _convert_difference(value, units)
            for name, value in measure
            if name in ("reach", "half", "below", "above") and value is not None
        }
    return measure.model_copy(update=update)


def _convert_difference(difference: float, units: tuple[str, str]) -> float:
    return convert(difference, *units) - convert(0.0, *units)


def _get_fingerprints(cases: CaseBase) -> dict[str, str]:
    values = hash_rows(cases.facts).tolist()
    return {case_id: f"{value:016x}" for case_id, value in zip(cases.ids, values, strict=True)}


def _hash_vocabulary(vocabulary: Vocabulary) -> str:
    groups = [vocabulary.attributes, vocabulary.results]
    groups += [table.attributes for table in vocabulary.tables.values()]
    fields = [[f.name, f.unit, sorted(map(str, f.levels))] for g in groups for f in g.values()]
    return hash_bytes(encode_json([sorted(fields), sorted(vocabulary.tables)]))[:12]
