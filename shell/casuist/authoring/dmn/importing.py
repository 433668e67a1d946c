"""Creates a domain from a DMN model."""

import re
from dataclasses import replace
from pathlib import Path

from casuist.authoring.creation import Creation
from casuist.authoring.dmn.markup import read_markup
from casuist.authoring.dmn.model import DmnModel
from casuist.authoring.dmn.writing import DomainWriter, Lines
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import PathLike, load
from casuist.i18n import _
from casuist.knowledge_base.knowledge import load_knowledge
from casuist.workspace.directories import WorkspaceRoot
from casuist.workspace.staging import stage_domain


def import_dmn(
    name: str, source: PathLike, workspace: PathLike | WorkspaceRoot | None = None
) -> Creation:
    """Import the decisions of `source` into `workspace` or the current directory."""
    workspace, model = (
        WorkspaceRoot.find(workspace or Path.cwd()),
        DmnModel(read_markup(Path(source))),
    )
    try:
        writer = DomainWriter(model)
        rule_files = _render_rule_files(model, writer)
    except RecursionError:
        raise create_error(_("this is nested too deeply"), model.root.place) from None
    with stage_domain(workspace, name) as directories:
        files = {directories.rules / file_name: lines for file_name, lines in rule_files.items()}
        files[directories.domain_file] = writer.render_domain(name)
        for path, lines in files.items():
            path.write_text("".join(f"{line}\n" for line, _origin in lines), encoding="utf-8")
        try:
            load_knowledge(directories)
        except CasuistError as error:
            problems = (_relocate(problem, files, Path(source)) for problem in error.problems)
            raise CasuistError(*dict.fromkeys(problems)) from None
    return Creation(load(name, workspace), {}, writer.notices)


def _render_rule_files(model: DmnModel, writer: DomainWriter) -> dict[str, Lines]:
    files = {"advice.rules": writer.render_rules()}
    for number, table in enumerate(model.tables, 1):
        stem = "-".join(re.findall(r"\w+", table.name.lower()))[:50]
        files[f"{number}-{stem}.yaml"] = writer.render_table(table)
    if formulas := writer.render_formulas():
        files["formulas.rules"] = formulas
    return files


def _relocate(problem: Problem, files: dict[Path, Lines], source: Path) -> Problem:
    """Relocate `problem` from a generated file, which is deleted, to its source element."""
    location = problem.place or Place(source)
    lines = files.get(location.file, [])
    origin = lines[location.line - 1][1].place if 0 < location.line <= len(lines) else Place(source)
    return replace(problem, place=origin, hint="")
