"""Packs a domain into one file."""

import re
import shutil
from dataclasses import dataclass
from datetime import datetime
from importlib import metadata
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from casuist.deployment.packages.archive import check_contents, write_archive
from casuist.deployment.packages.installed_versions import InstalledVersion
from casuist.deployment.packages.manifest import (
    SUFFIX,
    VERSION,
    LogbookUse,
    Manifest,
    hash_file,
    is_data_file,
    list_domain_files,
)
from casuist.deployment.packages.verification import relocate_problems, verify_domain
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import PathLike, load
from casuist.graph.network import Graph
from casuist.graph.sheets import diff_graphs
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.graph_loading import load_graph
from casuist.retention.exporting import replace_case_files
from casuist.storage.files import file_error
from casuist.tables.writing import write_table
from casuist.workspace.directories import PARTS, DomainFolders, WorkspaceRoot


@dataclass(frozen=True)
class PackResult:
    path: Path
    manifest: Manifest
    omitted_files: list[str]
    """The files in the domain's directories that are not data files."""

    @property
    def warning(self) -> str:
        names = listing(self.omitted_files)
        return names and _("Left out, since they are not data: {files}", files=names)


def pack_domain(
    name: str,
    output: PathLike | None = None,
    workspace: PathLike | WorkspaceRoot | None = None,
    *,
    version: str | None = None,
    note: str = "",
    logbook: bool = True,
) -> PackResult:
    """Pack a domain that passes its check and tests. `output` is a file or a directory.

    With `logbook`, all current cases are packed. Without it, only those of the case files are, with
    their revisions and withdrawals.
    """
    source, path = WorkspaceRoot.find(workspace), Path(output or "")
    paths = source.find_domain(name)
    if version is not None and not re.fullmatch(VERSION, version):
        raise create_error(_("a version is one word of letters, digits and dots, such as 2.1"))
    if not path.is_dir() and path.suffix.lower() != SUFFIX:
        message = _("the name of this file must end in {suffix}", suffix=SUFFIX)
        raise create_error(message, Place(path))
    logbook_use: LogbookUse = "none"
    if paths.name in source.logbook.list_domains():
        logbook_use = "included" if logbook else "left out"
    try:
        with TemporaryDirectory(prefix="casuist-") as temporary:
            copy = DomainFolders(Path(temporary), paths.name)
            omitted_files = _copy_files(paths, copy)
            cases = _prepare_copy(copy, paths, source, logbook_use)
            manifest = _create_manifest(copy, version, note, cases, logbook_use)
            origin = InstalledVersion(paths).manifest
            # An unchanged domain keeps its manifest, so that it does not appear newer.
            if origin and origin.files == manifest.files and version is None and not note:
                manifest = origin
            if path.is_dir():
                path /= f"{manifest.name}-{manifest.version}{SUFFIX}"
            sizes = {file: (copy.root / file).stat().st_size for file in manifest.files}
            check_contents(sizes, paths.name, Place(paths.root))
            write_archive(path, manifest, copy.root)
    except OSError as error:
        raise file_error(Path(error.filename or path), error) from None
    return PackResult(path, manifest, omitted_files)


def _create_manifest(
    copy: DomainFolders, version: str | None, note: str, cases: int, logbook: LogbookUse
) -> Manifest:
    now = datetime.now().astimezone()
    return Manifest(
        name=copy.name,
        version=version or f"{now:%Y.%m.%d.%H%M}",
        packed=now,
        casuist=metadata.version("casuist"),
        note=note,
        cases=cases,
        logbook=logbook,
        files={file: hash_file(copy.root / file) for file in list_domain_files(copy)},
    )


def _copy_files(paths: DomainFolders, copy: DomainFolders) -> list[str]:
    names = list(list_domain_files(paths))
    roots = [(paths.root / part / paths.name).resolve() for part in PARTS]
    for name in filter(is_data_file, names):
        if not any(map((paths.root / name).resolve().is_relative_to, roots)):
            message = _("this is a link to a file outside the domain")
            raise create_error(
                message, Place(paths.root / name), _("put a copy of it in its place")
            )
        (copy.root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths.root / name, copy.root / name)
    return [name for name in names if not is_data_file(name)]


def _prepare_copy(
    copy: DomainFolders, paths: DomainFolders, workspace: WorkspaceRoot, logbook_use: LogbookUse
) -> int:
    """Apply the logbook of `workspace` to `copy`, verify it, and return its case count."""
    try:
        if logbook_use != "none":
            domain, is_included = load(paths.name, workspace), logbook_use == "included"
            if is_included:
                _write_facts(load_graph(paths, workspace.logbook), copy)
            projection = domain.cases.projection
            replace_case_files(projection, domain.vocabulary, copy.cases, include_added=is_included)
        verify_domain(copy)
        domain = load(copy.name, copy.root)
    except CasuistError as error:
        summary = Problem(_("{name} was not packed: its check or tests fail", name=copy.name))
        raise CasuistError(
            *relocate_problems(error.problems, copy.root, paths.root), summary
        ) from None
    return len(domain.cases)


def _write_facts(graph: Graph | None, copy: DomainFolders) -> None:
    """Write the entities and facts that were accepted in graph review to `copy`."""
    if graph is None or graph.base_graph is None:
        return
    for stem, frame in diff_graphs(graph.base_graph, graph).items():
        paths = (copy.knowledge / f"{stem}-accepted-{number}.csv" for number in count(1))
        write_table(frame, next(path for path in paths if not path.exists()))
