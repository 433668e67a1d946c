"""A declared model as a computation in the decision cycle: its scores and warnings."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from statistics import NormalDist

import numpy as np

from casuist.case_base.cases import CaseBase
from casuist.i18n import _, current_language
from casuist.learners.preparation import IMPUTATION_NOISE, Preprocessor, encode_inputs
from casuist.learners.regression import Regression
from casuist.models.declaration import HIGH, LOW, VALUE, ModelSpec
from casuist.models.population import PopulationValues, describe_mixed_cases
from casuist.models.storage import TrainedModel
from casuist.models.validation import COVERAGE
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts, Floats, Mask, get_true_mask
from casuist.vocabulary.display import format_value
from casuist.vocabulary.protocols import Computed

MaskedMessages = Iterator[tuple[Mask, str]]

_CHUNK_ROWS = 8192
_NORMAL_MARGIN = NormalDist().inv_cdf((1 + COVERAGE) / 2)


@dataclass(frozen=True, eq=False)
class Model:
    """A `Computation`. If `trained` is None, it returns unknown scores and a warning."""

    declaration: ModelSpec
    trained: TrainedModel | None
    stale: bool = False
    held_out: Floats | None = None
    """The out-of-fold estimate of each case, used when scoring the cases themselves."""
    population: tuple[PopulationValues, ...] = ()

    @cached_property
    def selected_inputs(self) -> list[int]:
        indices: list[int] = self.trained.arrays["used"].tolist() if self.trained else []
        return indices

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The names of the selected inputs, so that a consultation asks for no others.

        Constant inputs are included, since any other value of one is outside the training data.
        """
        arrays = self.trained.arrays if self.trained else {}
        names = tuple(
            attribute.name
            for index, attribute in enumerate(self.declaration.inputs)
            if index in self.selected_inputs or len(np.unique(arrays.get(f"seen {index}", ()))) == 1
        )
        return (*names, *self.optional_inputs)

    @cached_property
    def optional_inputs(self) -> tuple[str, ...]:
        """The population attributes, which cause warnings but affect no score."""
        names = (values.attribute.name for values in self.population)
        return tuple(name for name in names if name not in self.declaration.entry.inputs)

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        attributes = (*self.declaration.outputs.values(), self.declaration.skill_flag)
        return tuple(attribute.name for attribute in attributes if attribute)

    def bind_cases(self, cases: CaseBase) -> "Model":
        """Return a copy that scores `cases` out of fold, since in-sample scores are optimistic."""
        if self.trained is None or self.trained.skill is None:
            return self
        estimates = dict(zip(self.trained.case_ids, self.trained.arrays["held out"], strict=True))
        return replace(self, held_out=np.array([estimates.get(case, np.nan) for case in cases.ids]))

    def __call__(self, facts: Facts) -> Computed:
        outputs, values = self.declaration.outputs, self.declaration.extract_inputs(facts)
        scores = self.compute_scores(values)
        columns = {
            attribute.name: Column(_clip_to_limits(attribute, scores[score]))
            for score, attribute in outputs.items()
        }
        if flag := self.declaration.skill_flag:
            skill = self.trained.skill if self.trained else None
            answer = None if skill is None else "yes" if skill.beats_mean else "no"
            columns[flag.name] = Column.of(flag, [answer]).repeat(facts.size)
        warnings = [(get_true_mask(facts.size), text) for text in self.list_warnings()]
        if self.trained is None:
            return Computed(columns, warnings)
        has_score = ~np.isnan(next(iter(scores.values())))
        warnings += [(rows & has_score, text) for rows, text in self._iter_warnings(values, scores)]
        warnings += [w for known in self.population for w in known.iter_query_warnings(facts)]
        caveats = list(self._iter_margin_notes(scores)) if self.trained.skill else []
        if self.trained.from_samples:
            caveats.append((has_score, _("sample cases")))
        return Computed(columns, [warning for warning in warnings if warning[0].any()], caveats)

    def compute_scores(self, values: Floats) -> dict[str, Floats]:
        """Return each score for every row; NaN where more than half of the inputs are unknown."""
        component = self.declaration.component
        names = (VALUE, LOW, HIGH) if component.predicts else component.scores
        scores = np.full((len(values), len(names)), np.nan)
        if self.trained is not None:
            missing = np.isnan(values[:, self.selected_inputs])
            rows = np.flatnonzero(2 * missing.sum(axis=1) <= len(self.selected_inputs))
            for start in range(0, len(rows), _CHUNK_ROWS):
                chunk = rows[start : start + _CHUNK_ROWS]
                if component.predicts:
                    held_out = np.nan if self.held_out is None else self.held_out[chunk]
                    scores[chunk] = self._compute_estimates(self.trained, values[chunk], held_out)
                else:
                    predictions = component.predict(self.trained.learned, values[chunk])
                    scores[chunk] = predictions.reshape(len(chunk), -1)
        return dict(zip(names, scores.T, strict=True))

    def list_warnings(self) -> list[str]:
        """Return the warnings that apply to all rows and prevent a `firm` status."""
        name, trained, warnings = self._get_title(), self.trained, []
        if self.stale:
            text = _(
                "model {name} is stale, as its declaration or cases changed: run casuist learn",
                name=name,
            )
            warnings.append(text)
        elif trained is None:
            warnings.append(_("model {name} is not trained: run casuist learn", name=name))
        if trained and trained.skill and not trained.skill.beats_mean:
            warnings.append(_("model {name} is no better than the mean", name=name))
        return [*warnings, *describe_mixed_cases(self.population)]

    def _compute_estimates(
        self, trained: TrainedModel, values: Floats, held_out: Floats | float
    ) -> Floats:
        arrays, declaration = trained.arrays, self.declaration
        preprocessor = Preprocessor(*(arrays[field.name] for field in fields(Preprocessor)))
        regression = Regression(
            declaration.component, preprocessor, trained.learned, *arrays["target"]
        )
        estimates = regression(encode_inputs(values, declaration.inputs)[0])
        estimates = np.where(np.isnan(held_out), estimates, held_out)
        margins = _compute_margins(trained, np.isnan(values[:, self.selected_inputs]))
        return np.column_stack([estimates, estimates - margins, estimates + margins])

    def _get_title(self) -> str:
        """Return the model's name, or in Chinese the label of the first value that it estimates."""
        labels = (attribute.label.zh for attribute in self.declaration.outputs.values())
        label = next(labels, "") if current_language() == "zh" else ""
        return f"“{label}”" if label else self.declaration.name

    def _iter_warnings(self, values: Floats, scores: dict[str, Floats]) -> MaskedMessages:
        assert self.trained is not None
        name = self._get_title()
        for index, attribute in enumerate(self.declaration.inputs):
            column, title = values[:, index], attribute.title
            if (seen := self.trained.arrays.get(f"seen {index}")) is None:
                continue
            if index in self.selected_inputs:
                text = _("model {name} had to do without {input}", name=name, input=title)
                yield np.isnan(column), text
            if not attribute.kind.is_numeric:
                text = _(
                    "model {name} was trained on no case with such a {input}",
                    name=name,
                    input=title,
                )
                yield ~np.isnan(column) & ~np.isin(column, seen), text
            elif attribute.kind is not Kind.ANGLE:
                low, high = (format_value(attribute, float(end)) for end in seen)
                text = _(
                    "{input} is outside the training range of model {name}, {low} to {high}",
                    input=title,
                    name=name,
                    low=low,
                    high=high,
                )
                tolerance = 1e-9 * np.abs(seen).max()
                yield (column < seen[0] - tolerance) | (column > seen[1] + tolerance), text
        for score, attribute in self.declaration.outputs.items():
            if score not in (LOW, HIGH):
                text = _("the estimate of {name} was cut to its limits", name=attribute.title)
                yield _clip_to_limits(attribute, scores[score]) != scores[score], text

    def _iter_margin_notes(self, scores: dict[str, Floats]) -> MaskedMessages:
        target = self.declaration.target
        assert target is not None
        margins = scores[HIGH] - scores[VALUE]
        # Two significant digits limit the number of distinct messages.
        steps = 10 ** (np.floor(np.log10(np.maximum(margins, 1e-9))) - 1)
        margins = np.rint(margins / steps) * steps
        for margin in np.unique(margins[~np.isnan(margins)]).tolist():
            width = format_value(target, margin)
            text = _("estimated {name} (± {margin})", name=target.title, margin=width)
            yield margins == margin, text


def _compute_margins(trained: TrainedModel, missing: Mask) -> Floats:
    """Return interval half-widths, widened by the held-out error of imputing `missing` inputs."""
    assert trained.skill is not None
    products, terms = (
        trained.arrays["error products"],
        np.column_stack([np.ones(len(missing)), missing]),
    )
    added = np.maximum((terms @ products * terms).sum(axis=1) - products[0, 0], 0)
    margins: Floats = np.sqrt(
        trained.skill.margin**2 + _NORMAL_MARGIN**2 * IMPUTATION_NOISE * added
    )
    return margins


def _clip_to_limits(attribute: Attribute, numbers: Floats) -> Floats:
    return np.clip(numbers, attribute.minimum, attribute.maximum)
