"""The schema of domain.yaml."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from casuist.domain_schema.model_entry import ModelEntry
from casuist.i18n import _
from casuist.identifiers import fold, suggest_name
from casuist.plugins import list_plugins
from casuist.retrieval.measures import MeasureSpec
from casuist.storage.documents import LabelEntry, Schema, Texts, require_format
from casuist.vocabulary.attributes import NO, YES, Kind

DOMAIN_FORMAT = 1
DEFAULT_COMPONENTS = ("linear", "mlp", "text-linear")


def _expand_values(content: Any) -> Any:
    """Expand the shorthands for values: a list of names, a bare label, or an empty entry."""
    if isinstance(content, list) and all(isinstance(name, str) for name in content):
        if duplicates := sorted(name for name, count in Counter(content).items() if count > 1):
            raise ValueError(_("{key} is given twice", key=duplicates[0]))
        return {name: {} for name in content}
    if isinstance(content, dict):
        return {k: {"en": v} if isinstance(v, str) else v or {} for k, v in content.items()}
    return content or {}


def _check_ascending(bounds: tuple[Any, Any]) -> tuple[Any, Any]:
    if None not in bounds and bounds[0] > bounds[1]:
        raise ValueError(_("the lower end must come first"))
    return bounds


def _parse_limit(content: Any) -> Any:
    return None if content in ("any", "不限") else content


Limit = Annotated[float | None, BeforeValidator(_parse_limit)]


class ValueEntry(Schema):
    en: str = ""
    zh: str = ""
    codes: Texts = ()
    aliases: Texts = ()
    parent: str | None = None
    parts: Texts = ()
    combines: Texts = ()


class FieldEntry(Schema):
    """The keys shared by attributes, outcomes and parameters."""

    type: Kind
    label: LabelEntry = Field(default_factory=LabelEntry)
    aliases: Texts = ()
    help: LabelEntry = Field(default_factory=LabelEntry)
    unit: str = ""
    range: Annotated[tuple[Limit, Limit], AfterValidator(_check_ascending)] = (None, None)
    seen: tuple[str, str] | None = None
    """Each end may have a unit, so that it follows a change of `unit`."""
    values: Annotated[dict[str, ValueEntry], BeforeValidator(_expand_values)] = Field(
        default_factory=dict
    )
    values_from: Texts = ()
    open: bool = False
    exact: bool = False


class AttributeEntry(FieldEntry):
    question: LabelEntry = Field(default_factory=LabelEntry)
    ask: bool = True
    assume: str | list[str] | None = None
    cost: float = Field(default=1.0, gt=0)
    max_detection_limit: float | None = Field(default=None, gt=0)
    weight: float | None = Field(default=None, ge=0)
    measure: MeasureSpec | None = None


class TableEntry(Schema):
    label: LabelEntry = Field(default_factory=LabelEntry)
    aliases: Texts = ()
    attributes: dict[str, AttributeEntry]


class PluginEntry(Schema):
    plugin: str
    settings: dict[str, Any] = Field(default_factory=dict)


class ParameterEntry(FieldEntry):
    outcome: str | None = None
    """In a decision of type set, the outcome that the parameter belongs to."""


class DecisionEntry(FieldEntry):
    type: Kind = Kind.CATEGORY
    parameters: dict[str, ParameterEntry] = Field(default_factory=dict)
    compare: Texts | None = None
    proposers: tuple[PluginEntry, ...] = ()
    last_resort: str | None = None
    no_action: Texts = ()
    action_only_flag: str | None = None
    no_action_flag: str | None = None
    rules_override_samples: bool = False
    prerequisites: Texts = ()


def _resolve_components(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return the installed components that `names` lists, or those that yes or no stands for."""
    for answer, components in ((YES, DEFAULT_COMPONENTS), (NO, ())):
        if len(names) == 1 and fold(names[0]) in map(fold, answer.spellings):
            return components
    installed = list_plugins("components")
    for name in (name for name in names if name not in installed):
        message = _("no plug-in named {name} is installed", name=name)
        raise ValueError(f"{message} ({suggest_name(name, installed, installed)})")
    return tuple(dict.fromkeys(names))


class RetrievalEntry(Schema):
    aggregation: Literal["mean", "euclidean"] | None = None
    sub_library: Texts = ()
    neighbours: int | None = Field(default=None, ge=1)
    threshold: float | None = Field(default=None, ge=0, le=1)
    agreement: float = Field(default=2 / 3, gt=0, le=1)
    firm_accuracy: float = Field(default=0.9, ge=0, le=1)
    scores: Annotated[Texts, AfterValidator(_resolve_components)] = DEFAULT_COMPONENTS
    """The components that `learn` trains as scores."""
    strategy: PluginEntry | None = None


class RecordEntry(Schema):
    """Each value names an attribute."""

    key: Texts = Field(min_length=1)
    within: Texts = ()
    date: str
    last_outcome: str | None = None
    last_date: str | None = None


class PlanEntry(Schema):
    size: str | None = None
    priority: str | None = None
    budget: Texts = ()
    """The budgets of a batch run that is given none, such as `rows=50`."""
    unit_costs: dict[str, str] = Field(default_factory=dict)
    """Prices such as `300元/亩`, keyed by outcome."""


class WorkbookEntry(Schema):
    """What the workbook of local tables offers. Without a list, it offers all of that kind."""

    help: LabelEntry = Field(default_factory=LabelEntry)
    settings: Texts | None = None
    tables: Texts | None = None


class DomainFile(Schema):
    format: Annotated[int, require_format(DOMAIN_FORMAT)] = DOMAIN_FORMAT
    title: LabelEntry = Field(default_factory=LabelEntry)
    description: LabelEntry = Field(default_factory=LabelEntry)
    notice: LabelEntry = Field(default_factory=LabelEntry)
    id_column: Texts = ()
    attributes: dict[str, AttributeEntry]
    tables: dict[str, TableEntry] = Field(default_factory=dict)
    decisions: dict[str, DecisionEntry] = Field(default_factory=dict)
    """Empty in a domain for retrieval only."""
    retrieval: RetrievalEntry = Field(default_factory=RetrievalEntry)
    aggregator: PluginEntry | None = None
    checks: tuple[PluginEntry, ...] = ()
    models: dict[str, ModelEntry] = Field(default_factory=dict)
    views: Texts = ()
    record: RecordEntry | None = None
    plan: PlanEntry = Field(default_factory=PlanEntry)
    workbook: WorkbookEntry = Field(default_factory=WorkbookEntry)
