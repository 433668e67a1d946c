"""The options of a batch run that a front end remembers for each domain."""

from pathlib import Path
from typing import Annotated, Self

import yaml

from casuist.batch.unit_costs import COST, OTHER_OUTCOMES, list_numbers
from casuist.diagnostics import create_error
from casuist.domain.facade import Domain
from casuist.i18n import Label, _
from casuist.reports.batch_run import BatchRun
from casuist.storage.documents import Schema, read_yaml, require_format
from casuist.storage.files import write_atomically
from casuist.tables.map_editor import TableSource
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.display import format_unit
from casuist.vocabulary.notation import split_number

_FORMAT = 1
_ROW_COUNT = Attribute(name="rows", label=Label("Number of rows", "记录条数"), kind=Kind.NUMBER)


class RunSettings(Schema):
    """Each mapping is keyed by name, and holds values as they were typed."""

    version: Annotated[int, require_format(_FORMAT)] = _FORMAT
    constants: dict[str, str] = {}  # noqa: RUF012
    budgets: dict[str, str] = {}  # noqa: RUF012
    unit_costs: dict[str, str] = {}  # noqa: RUF012
    group_by: str | None = None

    @classmethod
    def load(cls, domain: Domain) -> Self:
        """Return the settings that were last saved for `domain`, or else the defaults."""
        path = _get_path(domain)
        return read_yaml(path).validate(cls) if path.is_file() else cls()

    @staticmethod
    def list_budget_measures(domain: Domain) -> tuple[list[Attribute], list[Attribute]]:
        """Return what a budget usually adds up (size, cost and rows), and all other numbers."""
        numbers = {number.name: number for number in list_numbers(domain.knowledge)}
        size = numbers.pop(domain.knowledge.file.plan.size or "", None)
        cost = numbers.pop(COST.name, COST)
        return [*filter(None, [size]), cost, _ROW_COUNT], list(numbers.values())

    def save(self, domain: Domain) -> None:
        path = _get_path(domain)
        path.parent.mkdir(parents=True, exist_ok=True)
        content = self.model_dump(exclude_none=True)
        with write_atomically(path) as file:
            file.write_text(yaml.safe_dump(content, allow_unicode=True, sort_keys=False), "utf-8")

    def with_entry(self, field: str, name: str, text: str) -> Self:
        """Return a copy in which the mapping `field` has `text` for `name`. "" removes it."""
        entries = getattr(self, field) | {name: text}
        return self.model_copy(update={field: {k: v for k, v in entries.items() if v}})

    def validate_entry(self, domain: Domain, field: str, name: str, text: str) -> None:
        """Raise `CasuistError` if `with_entry` would add an invalid entry. Others are ignored."""
        numbers = {number.name: number for number in list_numbers(domain.knowledge)}
        unit = numbers[name].unit if name in numbers and field == "budgets" else ""
        if unit and (amount := split_number(text)) and not amount[1]:
            # The table may be in another unit than the domain, so a bare number is ambiguous.
            example = f"{text} {format_unit(unit)}"
            raise create_error(
                _("give the amount with its unit, such as {example}", example=example)
            )
        # A budget of money may be entered before the unit costs that it needs.
        base = RunSettings(unit_costs={OTHER_OUTCOMES: "0/row"} if field == "budgets" else {})
        base.with_entry(field, name, text).create_run(TableSource(Path())).validate(domain)

    def create_run(
        self, source: TableSource, output: Path | None = None, report: Path | None = None
    ) -> BatchRun:
        """Return a run on `source` with these settings."""
        return BatchRun(
            source.table,
            output,
            report=report,
            **source.read_options,
            constants=self.constants,
            budgets=[f"{name}={amount}" for name, amount in self.budgets.items()],
            unit_costs=self.unit_costs,
            group_by=self.group_by,
        )


def _get_path(domain: Domain) -> Path:
    return domain.workspace.root / "plans" / f"{domain.name}.yaml"
