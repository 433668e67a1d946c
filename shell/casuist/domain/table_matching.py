"""Opening a table in a `MapEditor`, with the maps that the workspace keeps for a domain."""

from casuist.case_base.cases import CASE_ENDING, CASE_ID, CASE_MARK, CASE_NOTE
from casuist.domain.facade import Domain
from casuist.tables.map_editor import MapEditor, TableSource
from casuist.tables.map_store import MapStore


def open_map_editor(
    domain: Domain | None, source: TableSource, *, results: bool = False
) -> MapEditor:
    """Return an editor of the map for `source`. With `results`, the table holds past decisions."""
    if domain is None:
        return MapEditor(source, None)
    store = MapStore(domain.workspace.root / "maps" / domain.name, domain.vocabulary)
    metadata = (CASE_ID, CASE_MARK, CASE_ENDING, CASE_NOTE)
    headers = [*domain.vocabulary.id_columns, *(s for item in metadata for s in item.spellings)]
    return MapEditor(source, store, results=results, metadata_headers=headers if results else ())
