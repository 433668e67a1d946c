"""The results of an evaluation. Fractions are in [0, 1]; None means not applicable."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from casuist.evaluation.folds import Predictions
from casuist.evaluation.splitting import Method
from casuist.explanation.held_back import HeldBack
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, Floats, IndexArray

FORMAT = 1
EXACT = "exact"
"""The name of the default search."""


@dataclass(frozen=True)
class Score:
    """An undecided case counts as wrong or, for a number, has the constant guess's error."""

    cases: int
    decided: float
    accuracy: float | None = None
    balanced_accuracy: float | None = None
    """The mean recall of the outcomes that occur."""
    mae: float | None = None
    rmse: float | None = None


@dataclass(frozen=True)
class Comparison:
    finding: Literal["better", "no better", "worse"]
    gain: float
    """The accuracy gained, or the mean error saved."""
    p_value: float
    """The one-sided p-value of the gain. Numeric outcomes compare squared errors."""


@dataclass(frozen=True)
class Leakage:
    """The attributes that each give the outcome away, and the result on the same folds without."""

    attributes: tuple[str, ...]
    score: Score
    against_guess: Comparison


@dataclass(frozen=True)
class SubsetScore:
    name: str
    share: float
    score: Score


@dataclass(frozen=True)
class OutcomeScore:
    outcome: str
    cases: int
    advised: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Confusion:
    """One cell of the confusion matrix; `advised` is None for undecided cases."""

    actual: str
    advised: str | None
    cases: int


@dataclass(frozen=True)
class CalibrationBin:
    low: float
    high: float
    cases: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Calibration:
    bands: tuple[CalibrationBin, ...]
    ece: float
    """The expected calibration error: the bands' mean gap between confidence and accuracy."""


@dataclass(frozen=True)
class Coverage:
    cases: int
    intended: float
    covered: float
    mean_width: float


@dataclass(frozen=True)
class SearchMetrics:
    name: str
    score: Score
    recall: float | None
    """The fraction of matchable queries for which the most similar case was found."""
    problems_per_second: float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Per-case results, for plots and for scoring another method on the same cases."""

    rows: IndexArray
    """Row indices into the case base."""
    truth: Column
    guess: Column
    units: IndexArray
    advice: Predictions


@dataclass(frozen=True)
class DecisionMetrics:
    """From `by_status` to `coverage`, it describes the advice of cases and rules together."""

    name: str
    numeric: bool
    has_rules: bool
    both: Score
    cases_only: Score
    rules_only: Score
    guess: Score
    against_guess: Comparison
    by_status: tuple[SubsetScore, ...]
    by_basis: tuple[SubsetScore, ...]
    outcomes: tuple[OutcomeScore, ...]
    confusion: tuple[Confusion, ...]
    calibration: Calibration | None
    coverage: Coverage | None
    searches: tuple[SearchMetrics, ...]
    leakage: Leakage | None = None

    @property
    def is_unmeasurable(self) -> bool:
        """Whether most cases have a unique outcome, and the advice does not beat a guess."""
        case_counts = [metrics.cases for metrics in self.outcomes]
        is_mostly_unique = case_counts.count(1) > sum(case_counts) / 2
        return is_mostly_unique and self.against_guess.finding != "better"


@dataclass(frozen=True)
class RegressionMetrics:
    rmse: float
    mae: float
    r2: float | None


@dataclass(frozen=True)
class ModelResult:
    """A model's scores, with ridge and mean baselines trained on the same cases."""

    name: str
    component: str
    target: str
    model: RegressionMetrics
    ridge: RegressionMetrics
    mean: RegressionMetrics
    beats_mean: bool
    p_value: float
    coverage: Coverage


@dataclass(frozen=True, eq=False)
class Estimates:
    target: Attribute
    truth: Floats
    estimates: Floats

    @property
    def axis_limits(self) -> tuple[float, float]:
        low = float(min(self.truth.min(), self.estimates.min()))
        high = float(max(self.truth.max(), self.estimates.max()))
        return (low, high) if low < high else (low - 1, high + 1)


@dataclass(frozen=True)
class Evaluation:
    domain: str
    method: Method
    folds: int
    group: str | None
    by_time: str | None
    blocks: str | None
    seed: int
    cases: int
    tested: int
    units: int
    """How many independent cases were tested: identical ones, or those of a group, are one."""
    samples: int
    simulated: int
    """With `samples`, how many of the cases are not real."""
    decisions: tuple[DecisionMetrics, ...]
    untested: tuple[str, ...]
    """The decisions that no tested case had."""
    models: tuple[ModelResult, ...] = ()
    untested_models: tuple[str, ...] = ()
    held_back: tuple[HeldBack, ...] = ()
    """The rules that hold back tested cases."""
    held_out: Mapping[str, HeldOut] = field(default_factory=dict, repr=False, compare=False)
    estimates: Mapping[str, Estimates] = field(default_factory=dict, repr=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        content = asdict(replace(self, held_out={}, estimates={}))
        del content["held_out"], content["estimates"]
        return {"format": FORMAT, **content}
