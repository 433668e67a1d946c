"""The screen that sets the budgets, unit costs, constants and subtotals of a batch run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.choices import ChoiceDialog
from casuist_tui.screens.dialogs import TextDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.text import MUTED, to_text
from casuist_tui.widgets.basics import set_title
from casuist_tui.widgets.listing import Listing

_ALL_OUTCOMES = "*"


@dataclass(frozen=True)
class _SettingRow:
    group: str
    title: str
    value: str
    default: str
    """Shown if `value` is empty."""
    edit: Callable[[], object]
    clear: Callable[[], object] | None = None


class RunSettingsPage(Page[frontend.RunSettings]):
    """Starts from the settings of the domain's last run, and saves them when a run starts."""

    AUTO_FOCUS = "Listing"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", id="edit"),
        bind_key("delete", "clear"),
        bind_key("f9", "finish"),
    ]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle, source: frontend.TableSource) -> None:
        super().__init__(handle)
        self._source, self._settings = source, frontend.RunSettings()
        self._domain: casuist.Domain | None = None
        self._listing = Listing(previews=True)
        self._rows: list[_SettingRow] = []

    def compose_body(self) -> ComposeResult:
        yield self._listing.add_class("panel")

    def get_heading(self) -> str:
        return _("Plan settings")

    def get_help(self) -> str:
        return _(
            "With a budget, the rows that need work are ranked, and selected while every budget "
            "lasts. A budget of money needs unit costs. A constant fills the blanks of one fact in "
            "every row. The settings are remembered for the next table."
        )

    def get_footer(self) -> str:
        return _("All of these are optional. Without a budget, every row is only advised on.")

    def list_actions(self) -> dict[str, str]:
        if (row := self._get_current_row()) is None:
            return super().list_actions()
        return {
            "edit": _("Change"),
            "clear": _("Clear") if row.value else "",
            "finish": _("Run"),
        } | super().list_actions()

    def on_mount(self) -> None:
        def on_domain(domain: casuist.Domain) -> None:
            self._domain = domain
            self.run_job(partial(frontend.RunSettings.load, domain), on_settings, on_error)

        def on_error(error: casuist.CasuistError) -> None:
            self.load_data()
            self.show_error(error)

        def on_settings(settings: frontend.RunSettings) -> None:
            has_column = settings.group_by in self._source.headers
            self._set_settings(settings if has_column else _with_group(settings, None))

        self.run_job(lambda: self.handle.domain, on_domain)

    def load_data(self) -> None:
        self._rows = list(self._iter_rows(self._domain)) if self._domain else []
        cells = [
            [to_text(row.group, MUTED), row.title, row.value or to_text(row.default, MUTED)]
            for row in self._rows
        ]
        set_title(self._listing, self._source.table.name)
        self._listing.set_rows(cells, cursor=self._listing.cursor or 0, empty=_("Loading..."))
        self.update_bars()

    def on_listing_highlighted(self) -> None:
        self.update_bars()

    def on_listing_chosen(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        if row := self._get_current_row():
            row.edit()

    def action_clear(self) -> None:
        if (row := self._get_current_row()) and row.clear:
            row.clear()

    def action_finish(self) -> None:
        settings = self._settings

        def save_settings() -> None:
            settings.create_run(self._source).validate(self.handle.domain)
            settings.save(self.handle.domain)

        self.run_job(save_settings, lambda _result: self.dismiss(settings))

    def _get_current_row(self) -> _SettingRow | None:
        return None if self._listing.cursor is None else self._rows[self._listing.cursor]

    def _set_settings(self, settings: frontend.RunSettings) -> None:
        self._settings = settings
        self.load_data()

    def _iter_rows(self, domain: casuist.Domain) -> Iterator[_SettingRow]:
        settings, attributes = self._settings, domain.vocabulary.attributes
        usual, others = settings.list_budget_measures(domain)
        titles = {measure.name: measure.title for measure in (*usual, *others)}
        for name in dict.fromkeys([*(measure.name for measure in usual), *settings.budgets]):
            yield self._create_row("budgets", name, titles.get(name, name), _("no limit"))
        add_budget = partial(self._choose_entry, "budgets", titles)
        yield _SettingRow(_("Budget"), _("Add another"), "", "", add_budget)
        yield _SettingRow(
            _("Subtotals"),
            _("By column"),
            settings.group_by or "",
            _("none"),
            self._choose_group,
            lambda: self._set_settings(_with_group(self._settings, None)),
        )
        titles = {name: attribute.title for name, attribute in attributes.items()}
        for name in settings.constants:
            yield self._create_row("constants", name, titles.get(name, name), "")
        add_constant = partial(self._choose_entry, "constants", titles)
        hint = _("a value for the blanks of every row")
        yield _SettingRow(_("Constant"), _("Add another"), "", hint, add_constant)
        titles = {_ALL_OUTCOMES: _("Any work")}
        titles |= {
            value.name: value.title for value in frontend.list_work_outcomes(domain.knowledge)
        }
        defaults = domain.knowledge.file.plan.unit_costs
        for name in dict.fromkeys([*titles, *settings.unit_costs]):
            default = str(defaults.get(name, ""))
            yield self._create_row("unit_costs", name, titles.get(name, name), default)

    def _create_row(self, field: str, name: str, title: str, default: str) -> _SettingRow:
        text = getattr(self._settings, field).get(name, "")
        return _SettingRow(
            _get_group_title(field),
            title,
            dict(self._list_values(field, name)).get(text, text),
            default,
            partial(self._edit_entry, field, name, title),
            lambda: self._set_settings(self._settings.with_entry(field, name, "")),
        )

    def _list_values(self, field: str, name: str) -> list[tuple[str, str]]:
        """Return the name and title of each listed value of a constant."""
        attributes = self._domain.vocabulary.attributes if self._domain else {}
        attribute = attributes.get(name) if field == "constants" else None
        return [(value.name, value.title) for value in attribute.values] if attribute else []

    def _choose_entry(self, field: str, titles: Mapping[str, str]) -> None:
        dialog = ChoiceDialog(_get_group_title(field), list(titles.items()))
        self.open_screen(dialog, lambda name: self._edit_entry(field, name[0], titles[name[0]]))

    def _choose_group(self) -> None:
        choices: list[tuple[str | None, str]] = [(None, _("none"))]
        choices += [(header, header) for header in self._source.headers]
        self.open_screen(
            ChoiceDialog(_("Subtotals"), choices, current=self._settings.group_by),
            lambda header: self._set_settings(_with_group(self._settings, *header)),
        )

    def _edit_entry(self, field: str, name: str, title: str) -> None:
        settings, current = self._settings, getattr(self._settings, field).get(name, "")

        def validate_entry(text: str) -> frontend.RunSettings:
            settings.validate_entry(self.handle.domain, field, name, text)
            return settings.with_entry(field, name, text)

        if choices := self._list_values(field, name):
            self.open_screen(
                ChoiceDialog(title, choices, current=current, parse=str),
                lambda text: self.run_job(partial(validate_entry, *text), self._set_settings),
            )
            return
        hints = {
            "budgets": _("The total that the plan may use. Give it with its unit."),
            "unit_costs": _("The cost of this work for one unit of size. Give it with its unit."),
            "constants": _("This value fills the blanks of every row."),
        }
        dialog = TextDialog(_get_group_title(field), title, validate_entry, hints[field], current)
        self.open_screen(dialog, self._set_settings)


def _get_group_title(field: str) -> str:
    return {"budgets": _("Budget"), "unit_costs": _("Unit cost"), "constants": _("Constant")}[field]


def _with_group(settings: frontend.RunSettings, header: str | None) -> frontend.RunSettings:
    return settings.model_copy(update={"group_by": header})
