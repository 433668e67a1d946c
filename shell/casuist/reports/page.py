"""Renders the Jinja templates of `templates/` in the current language."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from casuist.diagnostics import Place, create_error
from casuist.i18n import _, current_language
from casuist.reports.table import format_amount


def check_report_path(path: Path) -> None:
    """Require an HTML extension, so that a mistyped `path` cannot overwrite a data file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise create_error(_("this report is written as .html"), Place(path))


def render_page(template: str | Path, /, **context: Any) -> str:
    """Render `template`, escaping every value of `context`."""
    if isinstance(template, Path):
        page = _get_environment().from_string(template.read_text("utf-8"))
    else:
        page = _get_environment().get_template(template)
    return page.render({"language": current_language(), **context})


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("casuist.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(_=_, format_amount=format_amount)
    return environment
